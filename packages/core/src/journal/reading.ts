import { type LiabilityRecord, recordOf } from '../authority/liability.js';
import type { AgentEvent } from '../session/events.js';
import type { Entry } from './entry.js';
import { fold } from './fold.js';
import { callOf } from './fold-calls.js';
import type { SessionKey } from './journal.js';
import { newState } from './state.js';

/** Gives the events of a session's entries, which it is handed in order and in any number of parts. */
export function eventReader(key: SessionKey): (entries: readonly Entry[]) => AgentEvent[] {
  const state = newState(key);
  return (entries) => {
    const events: AgentEvent[] = [];
    for (const entry of entries) fold(state, entry, events);
    return events;
  };
}

/** The numbered events that a session's entries stand for: the same that its listeners were given. */
export const eventsOf = (key: SessionKey, entries: readonly Entry[]): AgentEvent[] => eventReader(key)(entries);

/** The liability records in a session's entries. A call that has started and has no result yet is `unknown`. */
export function recordsOf(key: SessionKey, entries: readonly Entry[]): LiabilityRecord[] {
  const state = newState(key);
  const records = new Map<string, LiabilityRecord>();
  for (const entry of entries) {
    fold(state, entry);
    if (entry.type !== 'tool-start' && entry.type !== 'tool-result') continue;
    const thread = state.threads.get(entry.thread ?? '') ?? state.root;
    if (!thread.turn) continue;
    const record = recordOf(key, thread, callOf(thread.turn, entry.callId), entry);
    records.delete(record.id);
    records.set(record.id, record);
  }
  return [...records.values()];
}
