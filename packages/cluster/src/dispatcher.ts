import { BehalfError } from '@behalf/core';
import type { Command, Dispatcher, SessionRef } from '@behalf/server';
import { Cluster } from './cluster.js';
import { RedisServer } from './redis/connect.js';

/** A cancel is answered as soon as it is committed, since no event need follow it. */
async function cancel(cluster: Cluster, session: SessionRef, { ticket }: Command): Promise<void> {
  await cluster.post(session, { type: 'cancel' });
  cluster.workers.publish({ type: 'cancel', session });
  if (ticket) cluster.notices(session).echo({ type: 'answer', ticket, frames: [{ type: 'ack' }] });
}

/**
 * Makes a server hand its turns to workers: `builder.store(postgres).dispatcher(clusterDispatcher(url))`. `queue` is
 * `redis://user:password@host:port/database`. The server's `start()` fails unless both services answer.
 */
export function clusterDispatcher(queue: string): Dispatcher {
  const server = new RedisServer(queue);
  let joined: Cluster | undefined;
  let limit = Infinity;
  const cluster = (): Cluster => {
    if (joined) return joined;
    throw new BehalfError('QUEUE_UNAVAILABLE', 'The server is not running. Call start() first.');
  };
  return {
    async start({ executor, log, queuedTurns }) {
      joined = await Cluster.join(server, executor.journal, log);
      limit = queuedTurns;
      if ((await joined.workerCount().catch(() => undefined)) !== 0) return;
      log('warn', 'no_workers', { message: 'Turns wait until a worker runs with the same store and queue.' });
    },
    async submit(session, command) {
      if (command.type === 'cancel') await cancel(cluster(), session, command);
      else if (command.type === 'recite') cluster().workers.publish({ type: 'recite', session });
      else await cluster().post(session, command, limit);
    },
    publish: (session, notice) => joined?.notices(session).publish(notice),
    subscribe: (session, listener) => cluster().notices(session).subscribe(listener),
    ready: async () => cluster().ready(),
    metrics: async () => cluster().metrics(),
    async stop() {
      await joined?.leave();
      joined = undefined;
    },
  };
}
