import { pathToFileURL } from 'node:url';
import { type Agent, BehalfError, type LLMClient, type MemoryStore } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import type { Flags } from '../program/flags.js';
import { existing } from './paths.js';
import type { Place } from './place.js';

/** What a module's default export is called with, where it is a function. */
export interface AgentContext {
  /** The model that the command chose. */
  readonly model: LLMClient;
  readonly workspace: string;
  readonly store: MemoryStore;
}

/** The user's agents by name, the first being the one to talk to, and where they come from. */
export interface OwnAgents {
  readonly agents: Readonly<Record<string, Agent>>;
  readonly source: string;
  /** False where they bring models of their own. */
  readonly useOurModel: boolean;
}

const isAgent = (value: unknown): value is Agent =>
  typeof value === 'object' && value !== null && 'definition' in value && 'start' in value;

async function importDefault(file: string): Promise<unknown> {
  if (/\.([cm]?ts|[jt]sx)$/.test(file)) {
    // The nearest package.json decides which of the two module systems the file belongs to.
    (await import('tsx/esm/api')).register();
    (await import('tsx/cjs/api')).register();
  }
  const { default: exported }: { readonly default?: unknown } = await import(pathToFileURL(file).href);
  // A module that was compiled to CommonJS holds its default export one level down.
  return Object(exported).default ?? exported;
}

async function fromModule(path: string, { models, workspace, store }: Place): Promise<OwnAgents> {
  const source = existing('file', 'The agent module', path);
  let useOurModel = false;
  const context: AgentContext = {
    workspace,
    store,
    get model() {
      useOurModel = true;
      return models.client;
    },
  };
  let made: unknown;
  try {
    const exported = await importDefault(source);
    made = typeof exported === 'function' ? await exported(context) : exported;
  } catch (cause) {
    const detail = BehalfError.is(cause) ? cause.message : (Object(cause).stack ?? messageOf(cause));
    throw new BehalfError('AGENT_MODULE_FAILED', `The agent module ${source} failed to load: ${detail}`, { cause });
  }
  const named: [string, unknown][] = isAgent(made) ? [[made.name, made]] : Object.entries(made ?? {});
  const agents = named.filter((entry): entry is [string, Agent] => isAgent(entry[1]));
  if (agents.length > 0 && agents.length === named.length)
    return { agents: Object.fromEntries(agents), source, useOurModel };
  throw new BehalfError(
    'AGENT_MODULE_INVALID',
    `The default export of ${source} must be a built agent, an object of agents by name, or a function that gives one of the two.`,
  );
}

async function fromPersona(path: string, { models, store }: Place): Promise<OwnAgents> {
  const source = existing('folder', 'The persona folder', path);
  const { agentFromDir } = await import('@behalf/personas');
  const agent = await agentFromDir(source, { model: models.client, memoryStore: store });
  return { agents: { [agent.name]: agent }, source, useOurModel: true };
}

/** The agents of --agent or --persona, if either is given. */
export async function loadOwnAgents({ agent, persona }: Flags, place: Place): Promise<OwnAgents | undefined> {
  if (persona) return fromPersona(persona, place);
  return agent ? fromModule(agent, place) : undefined;
}

export const stopOwnAgents = (own: OwnAgents | undefined): Promise<unknown> =>
  Promise.all(Object.values(own?.agents ?? {}).map((agent) => agent.stop()));
