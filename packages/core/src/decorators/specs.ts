import type { ToolCallFilter } from '../gate/policy.js';
import type { KnowledgeEntry } from '../knowledge/knowledge.js';
import type { LLMClient, ModelOptions } from '../model/client.js';
import { clientOf, LLMClientFactory, type ModelRef } from '../model/factory.js';
import type { Role } from '../roles/role.js';
import type { Duration } from '../time/duration.js';
import { classMark, marksOf } from './marks.js';

/** A client, `provider:model`, or a provider and a model with the client's options. */
export type LlmSpec = ModelRef | ({ readonly provider: string; readonly model: string } & ModelOptions);

/** How an agent speaks. Each field becomes a line of its instructions. */
export interface Communication {
  readonly tone?: string;
  readonly formality?: string;
  readonly verbosity?: string;
  readonly language?: string;
  readonly guidelines?: readonly string[];
}

/** Where an agent keeps its sessions. `FILE` is SQLite, and `DATABASE` is PostgreSQL. */
export interface MemorySpec {
  readonly persistence: 'IN_MEMORY' | 'FILE' | 'DATABASE' | 'REDIS';
  /** For `FILE`. Default `.behalf/agents.db`. */
  readonly path?: string;
  /** Default `BEHALF_DATABASE_URL` or `BEHALF_REDIS_URL`. */
  readonly url?: string;
}

export interface AgentSpecConfig {
  readonly description?: string;
  readonly version?: string;
  /** Role classes with a constructor that takes nothing, or built roles. They are played unless `getRoles()` gives some. */
  readonly roles?: readonly ((new () => object) | Role)[];
  readonly llm?: LlmSpec;
  readonly knowledge?: readonly KnowledgeEntry[];
  /** A YAML or JSON config file. */
  readonly config?: string | URL;
  readonly memory?: MemorySpec | MemorySpec['persistence'];
  readonly communication?: Communication;
  /** Gives the agent the DID `did:<method>:<domain>:<agentId>`. Without `agentId`, each agent's own id stands there. */
  readonly did?: { readonly method?: string; readonly domain?: string; readonly agentId?: string };
  readonly groups?: readonly string[];
  /** Whether it joins its groups when it starts. Default true. */
  readonly autoJoin?: boolean;
  /** Starts it as soon as it is constructed. */
  readonly autoStart?: boolean;
  readonly idleTimeoutMs?: Duration;
  readonly toolCallFilter?: ToolCallFilter;
  readonly maxContextTokens?: number;
}

export const agentSpecs = marksOf<AgentSpecConfig>('agent');
export const configFiles = marksOf<string | URL>('config');
export const styles = marksOf<Communication>('communication');

const agents = classMark(agentSpecs, 'AgentSpec', 'agentSpec');
const configs = classMark(configFiles, 'Config', 'configFile');
const communications = classMark(styles, 'CommunicationStyle', 'communicationStyle');

/** Describes a subclass of `Agent`. A class without one inherits its nearest ancestor's whole; nothing is merged. */
export const AgentSpec = agents.decorator;
/** `@AgentSpec` as a plain function. */
export const agentSpec = agents.twin;

/** Names the config file of an agent class or a role class. A relative path starts at the current folder. */
export const Config = configs.decorator;
/** `@Config` as a plain function. */
export const configFile = configs.twin;

/** Replaces the communication style that an agent class inherits. */
export const CommunicationStyle = communications.decorator;
/** `@CommunicationStyle` as a plain function. */
export const communicationStyle = communications.twin;

export function modelOf(spec: LlmSpec | undefined): LLMClient | undefined {
  if (spec === undefined) return undefined;
  if (typeof spec === 'string' || 'generate' in spec) return clientOf(spec);
  const { provider, model, ...options } = spec;
  return LLMClientFactory.create(provider, model, options);
}
