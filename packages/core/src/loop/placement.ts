import type { EntryBody } from '../journal/entry.js';
import type { SessionKey } from '../journal/journal.js';
import { openTurn } from '../journal/state.js';
import type { Listener } from '../session/events.js';
import type { Frame } from './frame.js';

/** Names a member's open turn, as plain JSON. */
export interface Posting {
  readonly key: SessionKey;
  readonly thread: string;
}

/** An entry on its way to the session's writer, which numbers it. */
export interface Relayed {
  readonly thread: string;
  readonly body: EntryBody;
}

/** The writer's side of a member that runs in another process. */
export interface Home {
  /** Fires when the member is cancelled. */
  readonly signal: AbortSignal;
  /** Takes the member's deltas. */
  readonly announce: Listener;
  /** Commits the member's entries. False means that it must stop at once, and go on `here`. */
  store(entries: readonly Relayed[]): Promise<boolean>;
  /** Takes the member back for good, and runs what is left of it in this process. */
  here(): Promise<void>;
}

/** Finds a process for a member. It resolves once `runGuest` has given true there, or `home.here()` has resolved. */
export type Placer = (posting: Posting, home: Home) => Promise<void>;

/** Whether any process would judge the member's calls as this one does. */
export function isMovable({ authority, lineage }: Frame): boolean {
  return (
    lineage.every(({ approver }) => !approver) &&
    [...authority.own.accounts, ...authority.delegable.accounts].every(
      ({ limited, shared, revoked, expired }) => (shared || !limited) && !revoked && !expired,
    )
  );
}

function homeOf(frame: Frame, here: () => Promise<unknown>): Home {
  const { host, thread, cancellation } = frame;
  const { log } = host;
  const known = new Set(log.state.unknown);
  let away = true;
  /** What has changed here since the member left, which the gate over there cannot know. */
  const outdated = (): boolean => !isMovable(frame) || log.state.unknown.some((call) => !known.has(call));
  const present = (): boolean => away && !cancellation.reason && log.writing;
  return {
    signal: cancellation.signal,
    announce(delta) {
      if (present()) host.announce(delta);
    },
    async store(entries) {
      if (!present()) return false;
      for (const { thread: id, body } of entries) {
        if ((body.type === 'decision' || body.type === 'tool-start') && outdated()) away = false;
        if (!away) break;
        log.record(id, body);
      }
      await log.commit();
      return present();
    },
    async here() {
      away = false;
      if (openTurn(thread)) await here();
    },
  };
}

/** The frames that run one of their members in this process. */
const occupied = new WeakSet<Frame>();

/** Runs one member of a team at a time here, and offers those that would run beside it to other processes. */
export async function place(placer: Placer, parent: Frame, frame: Frame, here: () => Promise<unknown>): Promise<void> {
  if (!occupied.has(parent)) {
    occupied.add(parent);
    await here().finally(() => occupied.delete(parent));
  } else if (isMovable(frame)) {
    const home = homeOf(frame, here);
    await frame.host.log.commit();
    await placer({ key: frame.host.log.state.key, thread: frame.thread.id }, home);
  } else await here();
}
