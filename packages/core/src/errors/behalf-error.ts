import stringify from 'safe-stable-stringify';

const MARKER: unique symbol = Symbol.for('behalf.error');

/** An error as the journal and the wire hold it. */
export interface Problem {
  readonly code: string;
  readonly message: string;
}

/** Every error that Behalf raises. `code` is stable; `message` says what happened and what to do. */
export class BehalfError extends Error {
  override name = 'BehalfError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, MARKER, { value: true });
  }

  /** Recognises an error from any installed copy of Behalf, optionally of one code. */
  static is(value: unknown, code?: string): value is BehalfError {
    if (typeof value !== 'object' || value === null || !(MARKER in value)) return false;
    return code === undefined || ('code' in value && value.code === code);
  }

  /** Returns a `BehalfError` as it is, and wraps anything else under `code`. */
  static from(cause: unknown, code: string): BehalfError {
    return BehalfError.is(cause) ? cause : new BehalfError(code, messageOf(cause), { cause });
  }

  toJSON(): Problem {
    return { code: this.code, message: this.message };
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown !== 'object' || thrown === null) return String(thrown);
  if ('message' in thrown && thrown.message) return messageOf(thrown.message);
  const speaks = typeof thrown.toString === 'function' && thrown.toString !== Object.prototype.toString;
  return speaks ? String(thrown) : (stringify(thrown) ?? '');
}

/** The code of anything that was thrown, such as `ENOENT`. */
export const codeOf = (thrown: unknown): string | undefined =>
  typeof thrown === 'object' && thrown !== null && 'code' in thrown ? String(thrown.code) : undefined;
