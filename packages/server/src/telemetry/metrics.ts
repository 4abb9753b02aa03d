import type { AgentEvent } from '@behalf/core';
import type { Counter, Histogram } from 'prom-client';
import type { Reading } from '../work/dispatcher.js';

/** A server's Prometheus metrics. No label holds a user, a session or a name that a model chose. */
export interface Metrics {
  readonly firstToken: Histogram;
  readonly runs: Histogram;
  readonly requests: Counter<'route' | 'status'>;
  readonly refusals: Counter<'code'>;
  readonly drops: Counter<'reason'>;
  count(event: AgentEvent): void;
  /** The exposition text, with some figures that are read at the time. */
  text(readings: readonly Reading[]): Promise<string>;
}

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300];

export async function createMetrics(): Promise<Metrics> {
  const { Counter, Gauge, Histogram, Registry } = (await import('prom-client')).default;
  const registry = new Registry();
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `behalf_${name}_total`, help, labelNames, registers: [registry] });
  const histogram = (name: string, help: string): Histogram =>
    new Histogram({ name: `behalf_${name}_seconds`, help, buckets: SECONDS, registers: [registry] });
  const ends = counter('runs', 'Runs that ended or paused', 'status');
  const calls = counter('tool_calls', 'Tool calls, run or refused', 'outcome');
  const approvals = counter('approvals', 'Approvals that were decided', 'decision');
  const tokens = counter('tokens', 'Tokens of the turns that have ended', 'kind');
  const cost = counter('cost_usd', 'Cost of the turns that have ended, where the price is known');

  return {
    firstToken: histogram('first_token', "From a command to its run's first delta"),
    runs: histogram('run', 'From a command to the end of its run'),
    requests: counter('http_requests', 'HTTP requests', 'route', 'status'),
    refusals: counter('frames_refused', 'Frames that were answered with an error', 'code'),
    drops: counter('sockets_dropped', 'Sockets that the server closed', 'reason'),
    count(event) {
      if (event.type === 'tool-call-end') calls.inc({ outcome: event.outcome });
      if (event.type === 'approval-decided') approvals.inc({ decision: event.approved ? 'approved' : 'denied' });
      if (event.type !== 'run-end') return;
      const { status, usage } = event.result;
      ends.inc({ status });
      // A paused turn's figures come again in its end.
      if (status === 'pending') return;
      tokens.inc({ kind: 'input' }, usage.inputTokens);
      tokens.inc({ kind: 'cached_input' }, usage.cachedInputTokens);
      tokens.inc({ kind: 'output' }, usage.outputTokens);
      cost.inc(usage.costUSD ?? 0);
    },
    async text(readings) {
      const now = new Registry();
      for (const { name, help, value } of readings)
        new (name.endsWith('_total') ? Counter : Gauge)({ name, help, registers: [now] }).inc(value);
      return Registry.merge([registry, now]).metrics();
    },
  };
}
