import { startWorker } from '@behalf/cluster';
import { describeModel, noModel } from '../model/model-choice.js';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import type { Flags } from '../program/flags.js';
import { loadOwnAgents, stopOwnAgents } from '../setup/own-agents.js';
import { type Place, withPlace } from '../setup/place.js';
import { needsOurModel, serverBuilder } from '../setup/server-builder.js';
import { onStopSignal, patiently } from '../setup/signals.js';
import { usageError } from '../setup/usage-error.js';
import { oneLine, stdout } from '../terminal/output.js';
import { checkQueue } from './queue.js';

async function workIn(place: Place, flags: Flags, queue: string): Promise<number> {
  const { models, workspace, storeLabel } = place;
  const { concurrency, healthPort: port, host = '127.0.0.1' } = flags;
  const own = await loadOwnAgents(flags, place);
  const builder = await serverBuilder(flags, place, own);
  // Nobody could choose a model here later, and each turn that this worker took would fail.
  if (!models.known && needsOurModel(flags, own)) throw noModel();
  const worker = await startWorker(builder, { queue, concurrency, port, host });
  const asked = new Promise<void>((resolve) => onStopSignal(patiently(resolve)));
  stdout.line(oneLine(`The worker is running in ${workspace}, on ${storeLabel}.`));
  if (models.known) stdout.line(oneLine(`The model is ${describeModel(models.known)}.`));
  if (worker.port !== undefined) stdout.line(oneLine(`Health checks are on port ${worker.port} of ${host}.`));
  await asked;
  await worker.stop();
  await stopOwnAgents(own);
  stdout.line('Stopped.');
  return EXIT.done;
}

export const worker: Action = (flags) => {
  const queue = flags.queue?.trim();
  if (!queue) throw usageError("A worker needs its servers' --queue redis://… and --store postgres://….");
  checkQueue(flags);
  return withPlace(flags, (place) => workIn(place, flags, queue));
};
