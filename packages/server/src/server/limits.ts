/** What a server refuses to go past. */
export interface Limits {
  /** Bytes in a frame. A frame of four times as many also closes its socket. */
  readonly frameBytes: number;
  /** Bytes in the body of an HTTP request. */
  readonly requestBytes: number;
  /** Frames a second on one socket, with bursts of twice as many. Each 16 kB counts as one more, and a first attach as none. */
  readonly framesPerSecond: number;
  /** Bytes that may wait for a socket's reader before it is dropped. */
  readonly unreadBytes: number;
  readonly connections: number;
  /** Turns and verdicts that may wait in one session behind the one that runs. */
  readonly queuedTurns: number;
  /** For each user. */
  readonly sessions: number;
  /** For each session, as are the next three. */
  readonly agents: number;
  readonly documents: number;
  readonly documentCharacters: number;
  readonly folders: number;
  /** For each folder. */
  readonly indexedFiles: number;
}

export const DEFAULT_LIMITS: Limits = {
  frameBytes: 4 * 2 ** 20,
  requestBytes: 4 * 2 ** 20,
  framesPerSecond: 1_000,
  unreadBytes: 8 * 2 ** 20,
  connections: 20_000,
  queuedTurns: 32,
  sessions: 50_000,
  agents: 32,
  documents: 1_000,
  documentCharacters: 20_000_000,
  folders: 32,
  indexedFiles: 100_000,
};
