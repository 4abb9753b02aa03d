import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError } from '@behalf/core';
import type { Log } from '@behalf/server';
import type { Worker, WorkerOptions } from 'bullmq';
import type { Cluster } from '../cluster.js';
import type { Jobs } from '../redis/queues.js';

/** A job's lock lasts as long as a session's lease, so both are free at the same time after a crash. */
const STALLS = { lockDuration: 4_000, stalledInterval: 1_000, runRetryDelay: 500 } as const;

const OPTIONS: Record<keyof Jobs, Partial<WorkerOptions>> = {
  sessions: { maxStalledCount: 10 },
  // The session's writer has taken a stalled member back, and the next sweep comes anyway.
  members: { maxStalledCount: 0 },
  chores: { concurrency: 16 },
};

/** How long Redis is given to note that the last jobs are over. Those that it misses stall, and are run again. */
const FAREWELL_MS = 2_000;

/** `stalled`: another worker had the job, and died or froze. */
type Handlers = { readonly [Name in keyof Jobs]: (data: Jobs[Name], stalled: boolean) => Promise<void> };

/** The taking end of the cluster's BullMQ queues. */
export interface Consumers {
  /** Takes no more jobs. Those under way keep their locks. */
  pause(): void;
  close(): Promise<void>;
}

export async function consume(cluster: Cluster, concurrency: number, log: Log, handlers: Handlers): Promise<Consumers> {
  const bullmq = await import('bullmq');
  const connection = await cluster.server.connect('patient');
  const underWay = new Set<Promise<unknown>>();
  function consumer<Name extends keyof Jobs>(queue: Name): Worker<Jobs[Name]> {
    const options = { connection, prefix: cluster.prefix, concurrency, ...STALLS, ...OPTIONS[queue] };
    return new bullmq.Worker<Jobs[Name]>(queue, (job) => handlers[queue](job.data, job.stalledCounter > 0), options)
      .on('failed', (_job, error) => {
        const { code, message } = BehalfError.from(error, 'JOB_FAILED');
        log(code === 'HANDED_OVER' ? 'debug' : 'warn', 'job_failed', { queue, code, message });
      })
      .on('stalled', () => log('info', 'job_stalled', { queue }))
      .on('error', (error) =>
        log('debug', 'queue_error', { queue, message: cluster.server.unavailable(error).message }),
      );
  }
  const all = [consumer('sessions'), consumer('members'), consumer('chores')];
  await Promise.all(all.map((worker) => worker.waitUntilReady()));
  return {
    pause() {
      for (const worker of all) underWay.add(worker.pause().catch(() => {}));
    },
    async close() {
      await Promise.race([Promise.all(underWay), sleep(FAREWELL_MS, undefined, { ref: false })]);
      await Promise.all(all.map((worker) => worker.close(true)));
    },
  };
}
