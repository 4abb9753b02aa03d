import { type Embedder, type IndexReport, registry } from '@behalf/core';
import { parseModelId } from '../model/model-id.js';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import { workspaceOf } from '../setup/paths.js';
import { oneLine, paint, stderr, stdout } from '../terminal/output.js';
import { printPassage } from '../terminal/passage.js';
import { withProgress } from '../terminal/progress.js';
import { count } from '../terminal/wording.js';

async function embedderOf(id: string): Promise<Embedder> {
  const { provider, name } = parseModelId(id);
  return (await registry.get('embedder', provider))(name);
}

function summary({ files, skipped }: IndexReport): string {
  const left = skipped.length > 0 ? `; ${skipped.length} skipped (--json says which and why)` : '';
  return `Searched ${count(files, 'file')}${left}.`;
}

export const search: Action = async (flags, words) => {
  const workspace = workspaceOf(flags);
  const query = words.join(' ');
  const embedder = flags.embedder === undefined ? undefined : await embedderOf(flags.embedder);
  const index = (await registry.get('retriever')).createIndex({ embedder });
  const report = await withProgress('Finding files', (progress) =>
    index.indexDirectory(workspace, {
      onProgress: ({ done, total }) => progress.show(`Indexing ${done} of ${total} files`),
    }),
  );
  const results = await index.search(query, { topK: flags.top ?? 5 });
  if (flags.json) stdout.json({ results, ...report });
  else {
    for (const passage of results) printPassage(passage, query);
    stderr.line(results.length > 0 ? '' : `Nothing matches "${oneLine(query)}". `, paint('dim', summary(report)));
  }
  return EXIT.done;
};
