import { createInterface, type Key } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { onStopSignal } from '../setup/signals.js';
import { type Piece, stderr, stdout } from './output.js';

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' } as const;
const CTRL_C = '\x03';

/** `interrupt` is Ctrl-C, with the text that it threw away. `end` is Ctrl-D, a closed terminal, or a signal. */
type Answer = { readonly type: 'line' | 'interrupt' | 'end'; readonly text: string };

interface AskOptions {
  /** Earlier answers, newest first, for the arrow keys. The answer is added. */
  readonly history?: string[];
  /** Text that is already typed. */
  readonly draft?: string;
  readonly signal?: AbortSignal;
}

/** Whether a person can be asked. */
export const hasKeyboard = (): boolean => process.stdin.isTTY === true && stderr.isTerminal;

/** Reads one answer. Pasted lines, and lines that end in a backslash, join the next. */
export function ask(prompt: readonly Piece[], { history = [], draft = '', signal }: AskOptions = {}): Promise<Answer> {
  stdout.endLine();
  stderr.endLine();
  stderr.status('');
  const { stdin: input, stderr: output } = process;
  if (input.readableEnded) return Promise.resolve({ type: 'end', text: '' });
  const reader = createInterface({
    input,
    output,
    history,
    signal,
    historySize: 500,
    prompt: stderr.format(...prompt),
  });
  const lines: string[] = [];
  let pasting = false;
  let answer: Answer = { type: 'end', text: '' };

  const onKey = (_: string, { name }: Key): void => {
    if (name === 'paste-start' || name === 'paste-end') pasting = name === 'paste-start';
  };
  const finish = (type: Answer['type'], last: string): void => {
    answer = { type, text: [...lines, last].join('\n') };
    reader.close();
  };
  const unlisten = onStopSignal(() => reader.close());
  input.on('keypress', onKey);
  reader.on('SIGINT', () => finish('interrupt', reader.line));
  reader.on('SIGCONT', () => reader.prompt(true));
  reader.on('line', (line) => {
    if (answer.type !== 'end') return;
    if (!pasting && !line.endsWith('\\')) return finish('line', line);
    lines.push(pasting ? line : line.slice(0, -1));
    reader.setPrompt('  ');
    reader.prompt();
  });
  if (stderr.isLive) output.write(BRACKETED_PASTE.on);
  reader.prompt();
  reader.write(draft);
  return new Promise((resolve) =>
    reader.once('close', () => {
      unlisten();
      input.off('keypress', onKey);
      if (stderr.isLive) output.write(BRACKETED_PASTE.off);
      if (answer.type !== 'line') output.write('\n');
      resolve(answer);
    }),
  );
}

/**
 * Takes the keyboard while an agent works, so that what is typed ahead neither garbles the reply nor answers a request
 * for approval that has not been shown. Returns the function that lets go, which gives the typed text.
 */
export function holdKeyboard(onInterrupt: () => void): () => string {
  if (!hasKeyboard()) return () => '';
  const { stdin } = process;
  let typed = '';
  const onData = (chunk: Buffer): void => {
    const keys = stripVTControlCharacters(chunk.toString());
    for (const key of keys) typed = key === '\x7f' ? typed.slice(0, -1) : typed + key.replace(/\p{Cc}/u, ' ');
    if (!keys.includes(CTRL_C)) return;
    typed = '';
    onInterrupt();
  };
  stdin.setRawMode(true).on('data', onData).resume();
  return () => {
    stdin.off('data', onData).setRawMode(false).pause();
    return typed;
  };
}
