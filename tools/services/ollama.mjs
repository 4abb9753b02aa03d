// Starts a real Ollama server for a test, from `ollama` on PATH, with tiny models made on the spot.
import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, runService, serviceFolder } from './service.mjs';
import { AFTER_TOOL, embeddingModel, randomModel, scriptedModel } from './tiny-gguf.mjs';

/** Ollama offers tools only to a model whose template mentions them. */
const TEMPLATE = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ . }}
{{ end }}<|im_end|>
{{ end }}{{ $last := "" }}{{ range .Messages }}{{ $last = .Role }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
{{ if eq $last "tool" }}${AFTER_TOOL}{{ end }}`;

function weightsOf(spec) {
  if (spec === 'random') return randomModel();
  if (spec === 'embedding') return embeddingModel();
  const words = [spec.text ?? 'Done.'].flat();
  if (!spec.call) return scriptedModel(words);
  const call = JSON.stringify({ name: spec.call.name, arguments: spec.call.input });
  return scriptedModel(['<tool_call>', `\n${call}\n`, '</tool_call>'], words);
}

/**
 * `models` maps each name to what the model does:
 * - `{ text: 'Hello' }` always says that; a list of distinct pieces streams one piece at a time;
 * - `{ call: { name, input }, text }` calls the tool, and says `text` once the last message is a tool result;
 * - `'random'` writes random text, and obeys a JSON Schema;
 * - `'embedding'` gives vectors of 64 dimensions.
 *
 * @returns {Promise<{ url: string, stop(): Promise<void> }>}
 */
export async function startOllama(models = {}) {
  const folder = serviceFolder('ollama');
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    OLLAMA_HOST: url,
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_MAX_LOADED_MODELS: '8',
  };
  const { close } = await runService({
    command: 'ollama',
    args: ['serve'],
    env,
    ready: 'Listening on',
    // Killed outright, it would leave the processes of its models running.
    signals: { stop: 'SIGTERM', crash: 'SIGTERM' },
    folder,
    install: "micromamba create -p DIR -c conda-forge 'ollama=*=cpu*', and put DIR/bin on PATH",
  });
  for (const [name, spec] of Object.entries(models)) {
    await writeFile(join(folder, 'model.gguf'), weightsOf(spec));
    await writeFile(
      join(folder, 'Modelfile'),
      `FROM ./model.gguf\nPARAMETER num_thread 1\nTEMPLATE """${TEMPLATE}"""\n`,
    );
    await promisify(execFile)('ollama', ['create', name, '-f', 'Modelfile'], { env, cwd: folder });
  }
  return { url, stop: close };
}
