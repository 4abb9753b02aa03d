import type { Session } from '@behalf/core';
import { afterEvent } from '../client/mirror.js';
import type { SessionEvent } from '../protocol/events.js';
import type { SessionState, SessionSummary } from '../protocol/shapes.js';
import type { Services } from '../server/services.js';
import type { SessionRecord } from './directory.js';
import { withoutVersions } from './documents.js';
import { journalAgentOf, journalKeyOf, type Owner, type SessionRef } from './session-ref.js';

/** The stored session, to read from. */
export const stored = ({ settings }: Services, ref: SessionRef): Session => settings.store.session(journalKeyOf(ref));

export const foldersOf = ({ index }: Services, record: SessionRecord): string[] => index?.foldersOf(record) ?? [];

/** The events of the last turn that began among the first `count`. Nothing of earlier turns can still be open. */
export function lastTurnOf(events: readonly SessionEvent[], count: number = events.length): SessionEvent[] {
  const had = events.slice(0, count);
  const start = had.findLastIndex((event) => event.type === 'run-start' && !event.resumed);
  return had.slice(Math.max(start, 0));
}

/** Where a session stands after `events`, which are all of its events. */
export async function stateOf(
  services: Services,
  ref: SessionRef,
  events: readonly SessionEvent[],
): Promise<SessionState> {
  const [record, documents] = await Promise.all([services.directory.get(ref), services.documents.list(ref)]);
  const { id, title, workspace, createdAt, autonomy } = record;
  const state: SessionState = {
    ...{ id, title, workspace, createdAt, autonomy },
    ...services.roster.of(record),
    status: 'idle',
    pending: [],
    seq: events.length,
    updatedAt: events.at(-1)?.at ?? createdAt,
    documents: withoutVersions(documents),
    folders: foldersOf(services, record),
  };
  return lastTurnOf(events).reduce(afterEvent, state);
}

/** A user's sessions, the latest first. */
export async function summariesOf({ directory, settings }: Services, owner: Owner): Promise<SessionSummary[]> {
  const [records, infos] = await Promise.all([
    directory.list(owner),
    settings.store.sessions({ tenant: owner.tenant, agent: journalAgentOf(owner) }),
  ]);
  const byId = new Map(infos.map((info) => [info.id, info]));
  return records
    .map(({ id, title, workspace, createdAt }): SessionSummary => {
      const { status = 'idle', updatedAt = createdAt } = byId.get(id) ?? {};
      return { id, title, workspace, createdAt, updatedAt, status: status === 'undelivered' ? 'idle' : status };
    })
    .sort((a, b) => b.updatedAt - a.updatedAt);
}
