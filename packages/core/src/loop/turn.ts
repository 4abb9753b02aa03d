import { randomUUID } from 'node:crypto';
import type { AgentDefinition } from '../agent/definition.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { InputEntry } from '../journal/entry.js';
import type { Log } from '../journal/log.js';
import { type Call, openTurn, type Thread } from '../journal/state.js';
import { type Input, type InputMessage, parseInput, parseMessages } from '../messages/input.js';
import type { Message } from '../messages/message.js';
import { wellPaired } from '../messages/pairing.js';
import type { CallOutcome } from '../session/result.js';

/** A turn's input and the history that is given with it, checked and copied. */
export interface TurnInput {
  readonly messages: readonly Message[];
  readonly history: readonly Message[];
}

export const readInput = (input: Input, history: readonly InputMessage[] = []): TurnInput => ({
  messages: parseInput(input),
  history: history.length > 0 ? parseMessages(history) : [],
});

/** The entry that opens a turn of `agent`. Throws `INVALID_INPUT` if the input holds nothing to answer. */
export function inputEntry(
  log: Log,
  agent: AgentDefinition,
  tenant: string | undefined,
  input?: TurnInput,
): InputEntry {
  const messages = input ? wellPaired([...input.history, ...input.messages], log.state.callIds) : [];
  const said = input?.messages.some(({ content }) => typeof content !== 'string' || content.trim() !== '');
  if (input && (!said || messages.length === 0 || messages.at(-1)?.role === 'assistant')) {
    throw new BehalfError(
      'INVALID_INPUT',
      'The input holds nothing to answer. End it with a message from the user that is not blank.',
    );
  }
  const { id: principal, fingerprint } = agent.principal;
  return {
    type: 'input',
    runId: randomUUID(),
    actor: { agentId: agent.id, name: agent.name, principal, fingerprint, tenant },
    messages,
    audited: agent.sink && true,
  };
}

/** What the model is told of a call that started and has no result. */
export const outcomeUnknown = (why: string): string =>
  `Outcome unknown: ${why}. The call may or may not have taken effect. Check before you try it again; a repeat needs a person's approval.`;

function verdictOn(call: Call, why: string, paused: boolean): { outcome: CallOutcome; content: string } {
  // In a pause, a started call can only be waiting for its child, and an idempotent one has nothing else in doubt.
  if (call.started?.idempotent && paused) return { outcome: 'failed', content: `Stopped before it finished: ${why}.` };
  if (call.started && !call.starting) return { outcome: 'unknown', content: outcomeUnknown(why) };
  if (call.answer?.approved === false) return { outcome: 'denied', content: `Denied: ${call.answer.reason ?? why}.` };
  return { outcome: 'not-run', content: `Not run: ${why}.` };
}

/** Gives each open call of a thread and of its children its one result, so that the next turn works. */
export function closeCalls(log: Log, thread: Thread, why: string, paused = false): void {
  closeChildren(log, thread, why, undefined, paused);
  for (const call of openTurn(thread)?.calls ?? []) {
    if (!call.result)
      log.record(thread.id, { type: 'tool-result', callId: call.part.id, ...verdictOn(call, why, paused) });
  }
}

/** Ends the unfinished children of a thread, or those that one call or step spawned. */
export function closeChildren(log: Log, thread: Thread, why: string, owner?: string, paused = false): void {
  if (!thread.children) return;
  const children = owner === undefined ? [...thread.children.values()].flat() : (thread.children.get(owner) ?? []);
  for (const child of children) {
    if (!openTurn(child)) continue;
    closeCalls(log, child, why, paused);
    log.record(child.id, { type: 'outcome', status: 'interrupted' });
  }
}
