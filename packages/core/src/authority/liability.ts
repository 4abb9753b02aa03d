import type { Rule, Stamp } from '../journal/entry.js';
import type { SessionKey } from '../journal/journal.js';
import type { Call, Thread } from '../journal/state.js';
import type { CallOutcome } from '../session/result.js';
import type { Risk } from '../tools/risk.js';
import type { Awaitable } from '../tools/tool.js';

/** Who did what, on whose say, and how it ended. There is one for every call, run or refused. */
export interface LiabilityRecord {
  /** The call's idempotency key. A record that is delivered twice has the same id. */
  readonly id: string;
  readonly sessionId: string;
  /** The journal entry that it was read from. */
  readonly seq: number;
  readonly agentId: string;
  /** The id of the principal that acted. */
  readonly principal: string;
  readonly fingerprint?: string;
  /** The principals from the root agent down to the one that acted. */
  readonly delegationChain: readonly string[];
  /** The names of the children down to the one that acted. */
  readonly path?: readonly string[];
  readonly tenant?: string;
  readonly action: string;
  readonly input: unknown;
  readonly targets?: readonly string[];
  readonly risk?: Risk;
  /** `deny` also covers a call that never reached a verdict, such as one with invalid input. */
  readonly decision: 'allow' | 'deny';
  readonly rule?: Rule;
  readonly reason?: string;
  readonly approver?: string;
  readonly outcome: CallOutcome;
  /** ISO 8601. */
  readonly time: string;
}

/** Gets a copy of each record, in order and at least once. If it throws, the record is offered again. */
export interface LiabilitySink {
  record(record: LiabilityRecord): Awaitable<void>;
}

/** A sink that keeps its records in an array, each once. */
export class RecordingLiabilitySink implements LiabilitySink {
  readonly records: LiabilityRecord[] = [];
  readonly #ids = new Set<string>();

  record(record: LiabilityRecord): void {
    if (this.#ids.has(record.id)) return;
    this.#ids.add(record.id);
    this.records.push(record);
  }
}

const chainOf = (thread: Thread | undefined): string[] =>
  thread?.turn ? [...chainOf(thread.parent), thread.turn.input.actor.principal] : [];

export function recordOf(key: SessionKey, thread: Thread, call: Call, { seq, at }: Stamp): LiabilityRecord {
  const { decision, answer, result } = call;
  const actor = thread.turn?.input.actor;
  const refused = answer?.approved === false;
  const unjudged = !decision && typeof result?.content === 'string' ? result.content : undefined;
  return {
    id: call.key,
    sessionId: key.id,
    seq,
    agentId: actor?.agentId ?? key.agent,
    principal: actor?.principal ?? '',
    fingerprint: actor?.fingerprint,
    delegationChain: chainOf(thread),
    path: thread.path,
    tenant: actor?.tenant,
    action: call.part.name,
    input: call.input,
    targets: decision?.targets,
    risk: decision?.risk,
    decision: decision?.verdict === 'allow' ? 'allow' : 'deny',
    rule: refused ? 'approval' : decision?.rule,
    reason: (refused ? answer.reason : (decision?.reason ?? answer?.reason)) ?? unjudged,
    approver: answer?.approver ?? decision?.approver,
    outcome: result?.outcome ?? 'unknown',
    time: new Date(at).toISOString(),
  };
}
