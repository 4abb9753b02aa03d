import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Chosen } from '../model/model-choice.js';
import { demoModel, NOTES_FILE } from './script.js';

const NOTES = `# Launch notes

- [x] Freeze the API
- [x] Load-test the checkout service
- [ ] Rotate the staging certificates
- [ ] Write the upgrade guide
- [ ] Tell support about the new refund limit
`;

const NOTICE =
  'This is a demo. The model is scripted and ignores what you say; the tools, the approval and the record are real. It all happens in a temporary folder, which is deleted at exit.';

interface Demo {
  readonly workspace: string;
  readonly dataDir: string;
  readonly model: Chosen;
  readonly notice: string;
}

/** Makes a temporary workspace and data folder, which last as long as the process. */
export function createDemo(): Demo {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'behalf-demo-')));
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  const workspace = join(root, 'launch');
  mkdirSync(workspace);
  writeFileSync(join(workspace, NOTES_FILE), NOTES);
  const model: Chosen = { id: 'demo', why: 'scripted', client: demoModel };
  return { workspace, dataDir: join(root, 'data'), model, notice: NOTICE };
}
