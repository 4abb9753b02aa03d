import type { AgentDefinition } from '../agent/definition.js';
import { carryOver } from '../authority/carry-over.js';
import { outboxOf } from '../authority/outbox.js';
import { TenantContext } from '../authority/tenant.js';
import { BehalfError } from '../errors/behalf-error.js';
import { openTurn, resultOf, type Turn, UNUSED } from '../journal/state.js';
import type { Input } from '../messages/input.js';
import type { RunResult } from '../session/result.js';
import type { SpawnOptions } from './activity.js';
import { Cancellation } from './cancellation.js';
import { Frame } from './frame.js';
import { place } from './placement.js';
import { inputEntry, readInput } from './turn.js';

const MAX_DEPTH = 10;

interface Child {
  /** Its thread. The same child has the same id in every process. */
  readonly id: string;
  readonly owner: string;
  /** The name of the tool that spawns it, or `''` for a strategy. */
  readonly tool: string;
  readonly definition: AgentDefinition;
  readonly input: Input;
  readonly options: SpawnOptions;
}

function open(parent: Frame, { id, owner, definition, input, options }: Child, agent: AgentDefinition): void {
  if (parent.lineage.length > MAX_DEPTH) {
    throw new BehalfError(
      'SPAWN_DEPTH',
      `Agents may be nested ${MAX_DEPTH} deep, and "${agent.name}" would be deeper. Do the work without another agent.`,
    );
  }
  const { tenant = definition.tenantId } = parent.turn.input.actor;
  if (definition.tenantId !== undefined && definition.tenantId !== tenant) {
    throw new BehalfError(
      'TENANT_MISMATCH',
      `Agent "${agent.name}" belongs to another tenant than its parent. Build it without a tenantId, or with the same one.`,
    );
  }
  const { log } = parent.host;
  const entry = inputEntry(log, agent, tenant, readInput(input, options.history));
  log.record(id, { ...entry, parent: { thread: parent.thread.id, owner } });
}

/**
 * Whose budget a child's own scope is. One that was made during the run is that child's alone. Any other serves each
 * child that the same tool spawns under the same name.
 */
function holderOf({ host, thread }: Frame, { tool, definition }: Child): string {
  if (thread.tally) return thread.tally.holder;
  if (definition.scope.madeAt > host.startedAt) return thread.id;
  return JSON.stringify([tool, ...(thread.path ?? [])]);
}

async function deliver({ sink }: AgentDefinition, { records = [] }: Turn): Promise<void> {
  if (!sink) return;
  for (const record of records) outboxOf(sink).post(record);
  await outboxOf(sink).flush();
}

/** Advances a child until it ends or pauses. One that has ended before gives its recorded result. */
export async function runChild(parent: Frame, child: Child, brood: Cancellation): Promise<RunResult> {
  const { definition, options } = child;
  const { host } = parent;
  parent.assertLive();
  if (brood.reason) throw brood.reason;
  const known = host.log.state.threads.get(child.id);
  let scope = definition.scope.keepIn(host);
  if (options.scope && known?.turn) {
    scope = await scope.narrowAgain(options.scope, known.turn.input.at, known.used ?? UNUSED);
  } else if (options.scope) scope = scope.narrow(options.scope);
  const sink = parent.lineage.some((above) => above.sink === definition.sink) ? undefined : definition.sink;
  const agent: AgentDefinition = { ...definition, name: options.name ?? definition.name, scope, sink };
  if (!known) open(parent, child, agent);
  const thread = host.log.state.threads.get(child.id);
  const turn = thread?.turn;
  if (!thread || !turn) throw new BehalfError('JOURNAL_DAMAGED', `The child "${agent.name}" has no turn.`);

  if (openTurn(thread)) {
    const cancellation = new Cancellation();
    const unfollow = [
      cancellation.follow(brood),
      options.signal && cancellation.follow(options.signal),
      definition.onStop?.((reason) => cancellation.cancel(reason)),
    ];
    const frame = new Frame(host, agent, thread, turn, cancellation, parent);
    frame.onWait = options.onWait;
    try {
      if (definition.scope.unstored.length > 0) await carryOver(frame, definition.scope, holderOf(frame, child));
      const here = (): Promise<RunResult> => TenantContext.run(turn.input.actor.tenant ?? '', () => host.run(frame));
      const isMember = !parent.parent && !options.scope && parent.prepared?.step.strategy?.member;
      await (host.placer && isMember ? place(host.placer, parent, frame, here) : here());
    } finally {
      for (const stop of unfollow) stop?.();
    }
    await host.log.commit();
  }
  await deliver(agent, turn);
  return resultOf(host.log.state, thread, turn);
}
