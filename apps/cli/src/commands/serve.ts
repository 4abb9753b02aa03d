import { toMillis } from '@behalf/core/spi';
import type { AgentServer, AgentServerBuilder } from '@behalf/server';
import { checkQueue, withQueue } from '../cluster/queue.js';
import { askForModel } from '../model/ask-model.js';
import { describeModel, type ModelChoice } from '../model/model-choice.js';
import { connectAdvice } from '../model/offers.js';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import type { Flags } from '../program/flags.js';
import { DataFolder } from '../setup/data-folder.js';
import { consoleFolder } from '../setup/installed.js';
import { loadOwnAgents, type OwnAgents, stopOwnAgents } from '../setup/own-agents.js';
import { type Place, withPlace } from '../setup/place.js';
import { needsOurModel, serverBuilder } from '../setup/server-builder.js';
import { onStopSignal, patiently } from '../setup/signals.js';
import { atMostOne, usageError } from '../setup/usage-error.js';
import { oneLine, paint, stderr, stdout } from '../terminal/output.js';

const LOOK_AGAIN_MS = 2000;

/** The interval of a persona's heartbeat, as typed. A cluster has none unless it is asked for, since each server would beat. */
function heartbeatOf({ persona, queue, heartbeat }: Flags): string | undefined {
  const every = heartbeat ?? (queue ? '0' : '30m');
  const millis = toMillis(every);
  if (!persona || millis === 0) return undefined;
  if (millis >= toMillis('1s') && millis <= toMillis('24d')) return every;
  throw usageError(`--heartbeat must be from 1s to 24d, such as 30m, or 0 for none. "${every}" is not.`);
}

/** The kept token is for this machine alone. The demo leaves it to the server to make one, and keeps nothing. */
function tokenOf(flags: Flags): string | false | undefined {
  atMostOne({ '--token': flags.token, '--disable-auth': flags.disableAuth });
  if (flags.allowPublic && !flags.token) {
    throw usageError(
      '--allow-public needs a token of your own. Set BEHALF_TOKEN, for example from `openssl rand -hex 32`.',
    );
  }
  if (flags.disableAuth) return false;
  return flags.token ?? (flags.demo ? undefined : new DataFolder(flags).token());
}

function addListener(
  builder: AgentServerBuilder,
  flags: Flags,
  { models }: Place,
  own: OwnAgents | undefined,
): AgentServerBuilder {
  const { port, host, allowPublic = false, idleTimeout = 0, allowedOrigins = [], allowedHosts = [] } = flags;
  const folder = consoleFolder();
  builder.token(tokenOf(flags)).allowPublic(allowPublic).idleTimeout(idleTimeout);
  builder.allowedOrigins(allowedOrigins).allowedHosts(allowedHosts);
  if (port !== undefined) builder.port(port);
  if (host) builder.host(host);
  if (folder) builder.staticFolder(folder);
  if (flags.model || flags.demo || flags.queue || !needsOurModel(flags, own)) return builder;
  return builder.modelPicker({ offers: () => models.offers(), choose: async (id) => void (await models.accept(id)) });
}

const label = (name: string): string => `  ${name.padEnd(11)}`;

function printBanner(server: AgentServer, flags: Flags, place: Place, own: OwnAgents | undefined): void {
  const { workspace, storeLabel, models, demo } = place;
  const row = (name: string, value: string): void => stdout.line(paint('dim', label(name)), oneLine(value));
  const heartbeat = heartbeatOf(flags);
  const link = new URL(server.url);
  // A log is no place for a token that its owner has anyway.
  if (server.token && (stdout.isTerminal || !flags.token)) link.hash = `token=${encodeURIComponent(server.token)}`;
  stdout.line(paint('bold', 'Behalf is running.\n'));
  stdout.reveal(label('Console'), link);
  row('Workspace', workspace);
  if (own) row('Agents', `${Object.keys(own.agents).join(', ')} (from ${own.source})`);
  if (flags.queue) row('Turns', 'run by `behalf worker`');
  else if (needsOurModel(flags, own))
    row('Model', models.known ? describeModel(models.known) : 'none yet; search works without one');
  if (heartbeat) row('Heartbeat', `every ${heartbeat}, while HEARTBEAT.md has a task`);
  row('Store', storeLabel);
  stdout.line();
  if (demo) stdout.line(paint('yellow', demo));
  if (!consoleFolder())
    stderr.line(
      paint('yellow', 'warning: '),
      'The console is not built, so only the API is served. Run `npm run build`.',
    );
}

/** Says how to connect a model, and waits for one: from the terminal, the console, `behalf model` or a starting Ollama. */
async function awaitModel(models: ModelChoice, stop: () => void, stopped: AbortSignal): Promise<void> {
  const found = new AbortController();
  stdout.line(connectAdvice());
  const timer = setInterval(async () => {
    // A fault in the remembered choice is reported by the command that reads it first.
    const chosen = await models.current().catch(() => undefined);
    if (!chosen || found.signal.aborted) return;
    clearInterval(timer);
    found.abort();
    stdout.line(`The model is now ${describeModel(chosen)}.`);
  }, LOOK_AGAIN_MS);
  if ((await askForModel(models, AbortSignal.any([found.signal, stopped]))) === 'interrupt') stop();
}

async function serveIn(place: Place, flags: Flags): Promise<number> {
  const heartbeat = heartbeatOf(flags);
  const own = await loadOwnAgents(flags, place);
  const builder = await withQueue(await serverBuilder(flags, place, own), flags);
  const server = addListener(builder, flags, place, own).build();
  await server.start();
  const asked = new AbortController();
  const ended = new AbortController();
  const stopped = AbortSignal.any([asked.signal, ended.signal]);
  const stop = patiently(() => {
    asked.abort();
    void server.stop();
  });
  onStopSignal(stop);
  printBanner(server, flags, place, own);
  const needsModel = !flags.queue && !place.models.known && needsOurModel(flags, own);
  await Promise.all([
    server.stopped.then(() => ended.abort()),
    needsModel && awaitModel(place.models, stop, stopped),
    own &&
      heartbeat &&
      (await import('../persona/heartbeat.js')).keepBeating(server, own.source, toMillis(heartbeat), stopped),
  ]);
  await stopOwnAgents(own);
  stdout.line(asked.signal.aborted ? 'Stopped.' : 'Stopped, since it was idle.');
  return EXIT.done;
}

export const serve: Action = (flags) => {
  checkQueue(flags);
  return withPlace(flags, (place) => serveIn(place, flags));
};
