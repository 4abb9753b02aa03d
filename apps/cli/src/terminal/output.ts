import { styleText } from 'node:util';
import { EXIT } from '../program/exit-status.js';
import { masked, undecidedFrom } from './secrets.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** A piece of a line. Its text is never trusted, and its style is the only way to a terminal's escape codes. */
export type Piece = string | { readonly style: Style; readonly text: string };

export const paint = (style: Style, text: string): Piece => ({ style, text });

/** Control characters but for tab and newline, and the characters that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const CLEAR_LINE = '\r\x1b[2K';

const spelledOut = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text with no secret and nothing that a terminal obeys. JSON stays valid, and keeps its values. */
const harmless = (text: string): string => masked(text).replaceAll('\r\n', '\n').replace(UNSAFE, spelledOut);

/** Text for one line, cut to `width` if that is given. It is masked first, since a cut secret is not recognised. */
export function oneLine(text: string, width: number = Infinity): string {
  const flat = masked(text).replace(/\s+/g, ' ').trim();
  return flat.length > width ? `${flat.slice(0, Math.max(1, width - 1)).toWellFormed()}…` : flat;
}

/** Standard output or error. All that the command prints goes through one of the two. */
class Output {
  readonly #stream: NodeJS.WriteStream;
  #held = '';
  #midLine = false;
  #transient = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    // A reader such as `head` may leave early, and a terminal may close. The work still ends in good order.
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE' || error.code === 'EIO') return;
      if (stream !== process.stderr) process.stderr.write(`error: The output is incomplete. ${error.message}\n`);
      process.exit(EXIT.error);
    });
  }

  get isTerminal(): boolean {
    return this.#stream.isTTY === true;
  }

  /** Whether a line can be drawn again. */
  get isLive(): boolean {
    return this.isTerminal && process.env.TERM !== 'dumb';
  }

  /** The width to fit lines to. */
  get columns(): number {
    return (this.isTerminal && this.#stream.columns) || 160;
  }

  /** The pieces as they would be written. */
  format(...pieces: readonly Piece[]): string {
    const coloured = this.isTerminal && this.#stream.hasColors();
    const shown = pieces.map((piece) => {
      if (typeof piece === 'string') return harmless(piece);
      return coloured ? styleText(piece.style, harmless(piece.text), { validateStream: false }) : harmless(piece.text);
    });
    return shown.join('');
  }

  write(text: string): void {
    this.#put(harmless(text));
  }

  /** Writes a line of its own. */
  line(...pieces: readonly Piece[]): void {
    this.endLine();
    this.#put(`${this.format(...pieces)}\n`);
  }

  json(value: unknown): void {
    this.line(JSON.stringify(value));
  }

  /** Writes the one line that may hold a secret: the console link. */
  reveal(label: string, link: URL): void {
    this.endLine();
    this.#put(`${this.format(paint('dim', label))}${link.href}\n`);
  }

  /** Writes text that arrives in pieces. A secret or a CRLF that is split between two of them is still recognised. */
  stream(delta: string): void {
    const text = masked(this.#held + delta);
    const upTo = Math.min(undecidedFrom(text), text.endsWith('\r') ? text.length - 1 : text.length);
    this.#held = text.slice(upTo);
    this.write(text.slice(0, upTo));
  }

  /** Ends streamed text, so that what comes next starts on a line of its own. */
  endLine(): void {
    this.write(this.#held);
    this.#held = '';
    if (this.#midLine) this.#put('\n');
  }

  /** Shows a line that the next output replaces, where the terminal allows it. Blank text removes it. */
  status(text: string): void {
    if (!this.isLive || this.#midLine || (!text && !this.#transient)) return;
    const line = this.format(paint('dim', oneLine(harmless(text), this.columns - 1)));
    // Wrapping is off meanwhile, since wide characters would push the line onto a second row.
    this.#stream.write(`${CLEAR_LINE}\x1b[?7l${line}\x1b[?7h`);
    this.#transient = text !== '';
  }

  /** Resolves once the reader has taken all that was written. */
  flush(): Promise<void> {
    this.status('');
    this.endLine();
    return new Promise((resolve) => this.#stream.write('', () => resolve()));
  }

  #put(text: string): void {
    if (text === '') return;
    stderr.status('');
    this.#stream.write(text);
    this.#midLine = !text.endsWith('\n');
  }
}

export const stdout: Output = new Output(process.stdout);
export const stderr: Output = new Output(process.stderr);
