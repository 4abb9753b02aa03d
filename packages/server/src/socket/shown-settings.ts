import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { SessionState } from '../protocol/shapes.js';

type Frame = Body<ServerFrame>;

const framesOf = ({ autonomy, agents, activeAgentId, documents, title, folders }: SessionState): Frame[] => [
  { type: 'autonomy_changed', level: autonomy },
  { type: 'agents', agents, activeAgentId },
  { type: 'documents', documents },
  { type: 'session_changed', title, folders },
];

const textOf = (frame: Frame | undefined): string => JSON.stringify({ ...frame, ref: undefined });

/** What an attached reader has been told of a session's settings. They are in no journal, so a gap is mended by comparing. */
export class ShownSettings {
  readonly #frames = new Map<Frame['type'], Frame>();

  constructor(state: SessionState) {
    for (const frame of framesOf(state)) this.#frames.set(frame.type, frame);
  }

  note(frame: Frame): void {
    if (this.#frames.has(frame.type)) this.#frames.set(frame.type, frame);
  }

  /** The frames that bring the reader to `state`. */
  missed(state: SessionState): Frame[] {
    return framesOf(state).filter((frame) => textOf(frame) !== textOf(this.#frames.get(frame.type)));
  }
}
