import { registry } from '@behalf/core';
import type { Placer } from '@behalf/core/spi';
import { lastingIdentities } from '../agents/identities.js';
import { Roster } from '../agents/roster.js';
import { readHooks } from '../hooks/hook-file.js';
import { Hooks } from '../hooks/hooks.js';
import { SessionIndex } from '../search/session-index.js';
import { Directory } from '../sessions/directory.js';
import { Documents } from '../sessions/documents.js';
import { Histories } from '../sessions/histories.js';
import { createMetrics } from '../telemetry/metrics.js';
import type { Office } from '../work/desk.js';
import type { Dispatcher, Publish } from '../work/dispatcher.js';
import { RetryFloor } from '../work/retry-floor.js';
import { SessionExecutor } from '../work/session-executor.js';
import type { Settings } from './settings.js';

/** What a server and a worker both have. */
export interface Services extends Office {
  readonly documents: Documents;
  readonly histories: Histories;
  readonly executor: SessionExecutor;
}

/** What the listener's routes and sockets work with. */
export interface Front extends Services {
  readonly dispatcher: Dispatcher;
  /** Set once `stop()` has been called. */
  stopping: boolean;
}

/** Opens the store and loads all that a turn needs, so that a fault shows at the start. */
export async function openServices(settings: Settings, publish: Publish, placer?: Placer): Promise<Services> {
  const { journal } = settings.store;
  const { ledger } = journal;
  const [hookFile, metrics, identities, retriever] = await Promise.all([
    readHooks(settings.hooks),
    createMetrics(),
    lastingIdentities(ledger),
    registry.optional('retriever'),
    ...Object.values(settings.agents).map(
      (agent) => 'start' in agent && typeof agent.start === 'function' && agent.start(),
    ),
  ]);
  const documents = new Documents(ledger, settings.limits);
  const office: Office = {
    settings,
    publish,
    placer,
    floor: new RetryFloor(),
    metrics,
    hooks: new Hooks(hookFile, settings),
    roster: new Roster(settings, settings.principalProvider ?? identities),
    directory: new Directory(settings, documents),
    index: retriever && new SessionIndex(retriever, settings, documents),
  };
  return { ...office, documents, histories: new Histories(journal), executor: new SessionExecutor(office) };
}
