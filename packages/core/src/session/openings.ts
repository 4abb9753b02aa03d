import type { AgentDefinition } from '../agent/definition.js';
import { BehalfError } from '../errors/behalf-error.js';
import { answerEntry, hasExpired, type Verdict } from '../gate/approval.js';
import type { InputEntry } from '../journal/entry.js';
import type { Log } from '../journal/log.js';
import { openTurn } from '../journal/state.js';
import { closeCalls, inputEntry, type TurnInput } from '../loop/turn.js';
import type { Awaitable } from '../tools/tool.js';

/** Gives the agent of a turn. `agentId` is the one that the turn was sent to, if one was named or recorded. */
export type AgentLookup = (agentId: string | undefined) => Awaitable<AgentDefinition>;

/** Records how a run begins and gives the agent to advance, or nothing when there is no work for one. */
export type Opening = (log: Log, agentFor: AgentLookup) => Promise<AgentDefinition | undefined>;

function denyWaiting(log: Log, reason: string, only: 'expired' | 'all'): void {
  for (const { thread, request } of [...log.state.waiting.values()]) {
    if (only === 'all' || hasExpired(request)) log.record(thread.id, answerEntry(request, { approve: false, reason }));
  }
}

/** Closes a turn that is paused, or that a crash left open, without running any more of it. Counts the calls closed. */
export function abandon(log: Log, why: string): number {
  const turn = openTurn(log.state.root);
  if (!turn) return 0;
  const paused = turn.outcome !== undefined;
  const settled = turn.receipt.length;
  denyWaiting(log, why, 'all');
  closeCalls(log, log.state.root, paused ? why : 'the process stopped', paused);
  return turn.receipt.length - settled;
}

type TurnOptions = Pick<InputEntry, 'requestId' | 'useTools' | 'action'> & { readonly agentId?: string };

export const newTurn =
  (input: TurnInput | undefined, { agentId, ...options }: TurnOptions): Opening =>
  async (log, agentFor) => {
    if (options.requestId !== undefined && log.state.requestIds.has(options.requestId)) {
      throw new BehalfError(
        'DUPLICATE_REQUEST',
        `The request "${options.requestId}" was already taken by this session, so the repeat is ignored.`,
      );
    }
    const agent = await agentFor(agentId);
    const entry = inputEntry(log, agent, log.state.key.tenant || undefined, input);
    const unfinished = openTurn(log.state.root);
    const closed = abandon(log, 'a new message was sent instead') || undefined;
    // A run that paused has had its end. One that crashed has not.
    if (unfinished && !unfinished.outcome) log.record('', { type: 'outcome', status: 'interrupted' });
    log.record('', Object.assign(entry, options, { closed }));
    return agent;
  };

export const decision =
  (approvalId: string, verdict: Verdict): Opening =>
  async (log, agentFor) => {
    const waiting = log.state.waiting.get(approvalId);
    if (!waiting) {
      throw new BehalfError(
        'UNKNOWN_APPROVAL',
        `No approval "${approvalId}" waits in this session. It was already decided, or belongs to another.`,
      );
    }
    const agent = await agentFor(log.state.root.turn?.input.actor.agentId);
    const entry = answerEntry(waiting.request, verdict);
    log.record('', { type: 'resume' });
    log.record(waiting.thread.id, entry);
    denyWaiting(log, '', 'expired');
    return agent;
  };

export const resumption: Opening = async (log, agentFor) => {
  const turn = openTurn(log.state.root);
  const overdue = [...log.state.waiting.values()].some(({ request }) => hasExpired(request));
  if (!turn || (turn.outcome && !overdue)) return undefined;
  const agent = await agentFor(turn.input.actor.agentId);
  log.record('', { type: 'resume' });
  denyWaiting(log, '', 'expired');
  return agent;
};
