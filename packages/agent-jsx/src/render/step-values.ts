import { BehalfError, type RenderState } from '@behalf/core';

/** The session value that holds what the step under way has overwritten. */
const UNDO = '_jsx:undo';

/** The session value that holds the sections for the user. */
export const SECTIONS = 'sections';

/** Refuses a name that a knob or a piece of state cannot have. */
export function checkName(name: string): void {
  if (typeof name === 'string' && name !== '' && name !== SECTIONS && !name.startsWith('_')) return;
  throw new BehalfError(
    'INVALID_NAME',
    `"${name}" cannot name a knob or session state. Give a string that is not "${SECTIONS}" and does not begin with "_".`,
  );
}

function isJson(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return !['function', 'symbol', 'bigint'].includes(typeof value);
  return Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null;
}

/** Refuses a value that would come back from the journal as something else. */
export function checkJson(name: string, value: unknown): void {
  const refuse = (what: string): never => {
    throw new BehalfError(
      'INVALID_VALUE',
      `"${name}" is kept as JSON, which cannot hold ${what}. Use plain objects, arrays, strings, numbers, booleans and null.`,
    );
  };
  if (value === undefined) refuse('undefined');
  JSON.stringify(value, function (this: Record<string, unknown>, key: string): unknown {
    const each = this[key];
    return isJson(each)
      ? each
      : refuse(typeof each === 'number' ? String(each) : `a ${Object(each).constructor?.name}`);
  });
}

/**
 * The session's values for one step. What its tools and hooks change takes effect at the next step, so the old values
 * are stored with the change: a step that is rendered again after a pause or a restart comes out as it was.
 */
export class StepValues {
  readonly #changed: string[] = [];
  #rendered = false;
  readonly #state: RenderState;

  constructor(state: RenderState) {
    this.#state = state;
  }

  /** A value as the step's render sees it. */
  read(name: string): unknown {
    const undo = this.#state.fresh ? undefined : this.#undo();
    return undo && Object.hasOwn(undo, name) ? undo[name]?.[0] : this.latest(name);
  }

  latest(name: string): unknown {
    return this.#state.values.get(name);
  }

  /** Changes all the values or none. */
  write(changes: Readonly<Record<string, unknown>>, momentary?: readonly string[]): void {
    const { values, fresh } = this.#state;
    const names = Object.keys(changes);
    // What a render sets was stored when the step was first rendered.
    if (!fresh && !this.#rendered) return;
    if (names.every((name) => JSON.stringify(values.get(name)) === JSON.stringify(changes[name]))) return;
    this.#changed.push(...names);
    const before = names.map((name) => [name, values.get(name) === undefined ? [] : [values.get(name)]]);
    const undo = { step: this.#id, before: { ...Object.fromEntries(before), ...this.#undo() } };
    values.set(this.#rendered ? { ...changes, [UNDO]: undo } : changes, { momentary });
  }

  /** The names that were changed since this was last asked. */
  takeChanges(): string[] {
    return this.#changed.splice(0);
  }

  /** From now on, changes belong to the next step. */
  seal(): void {
    this.#rendered = true;
  }

  get #id(): string {
    return `${this.#state.runId}/${this.#state.step}`;
  }

  /** By name: a list of the old value, which is empty if there was none. */
  #undo(): Readonly<Record<string, readonly unknown[]>> | undefined {
    const { step, before } = Object(this.#state.values.get(UNDO));
    return step === this.#id ? before : undefined;
  }
}
