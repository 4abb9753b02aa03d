import {
  type AgentDefinition,
  BehalfError,
  type LLMClient,
  type PrincipalProvider,
  registry,
  type Tool,
} from '@behalf/core';
import { definitionOf, flattenTools } from '@behalf/core/spi';
import { invalid, notFound, overLimit } from '../protocol/refusals.js';
import type { AgentInfo, NewAgent, SessionState } from '../protocol/shapes.js';
import type { Settings } from '../server/settings.js';
import type { SessionRecord } from '../sessions/directory.js';
import { AgentFactory, modelIdOf } from './agent-factory.js';
import { ROLE_NAMES, TEAM_AGENT } from './roles.js';

/** Which agents a session has, and what each of them is. */
export class Roster {
  /** Counts the changes of the server's model. An agent that was built before the last one is out of date. */
  edition = 0;
  readonly #settings: Settings;
  readonly #factory: AgentFactory;
  readonly #served: ReadonlyMap<string, AgentDefinition>;

  constructor(settings: Settings, principalProvider: PrincipalProvider) {
    this.#settings = settings;
    this.#factory = new AgentFactory(() => this.model(), settings.workspace, { principalProvider });
    this.#served = new Map(Object.entries(settings.agents).map(([id, agent]) => [id, definitionOf(agent)]));
  }

  /** The roles that `agent_add` knows. */
  get roles(): string[] {
    return [...new Set([...this.#served.keys(), ...(this.#settings.builtInAgents ? ROLE_NAMES : [])])];
  }

  get hasTeams(): boolean {
    return this.#settings.builtInAgents && registry.names('planner').length > 0;
  }

  /** A client from the supplier. */
  model(): LLMClient {
    const client = this.#settings.supplier?.();
    if (typeof client?.generate === 'function') return client;
    throw new BehalfError('NO_MODEL', "The server's llmClientSupplier gave no model client. Have it return one.");
  }

  of(record: SessionRecord): Pick<SessionState, 'agents' | 'activeAgentId'> {
    const agents: AgentInfo[] = [
      ...[...this.#served].map(([id, { name }]) => ({ id, name, role: id, served: true })),
      ...record.agents.filter(({ id, role }) => !this.#served.has(id) && this.#offers(role)),
    ];
    return { agents, activeAgentId: (agents.find(({ id }) => id === record.activeAgentId) ?? agents[0])?.id ?? '' };
  }

  /** By default, the active agent. Throws `NOT_FOUND`. */
  find(record: SessionRecord, agentId: string | undefined): AgentInfo {
    const { agents, activeAgentId } = this.of(record);
    const found = agents.find(({ id }) => id === (agentId ?? activeAgentId));
    if (found) return found;
    throw notFound(`The session has no agent "${agentId}". Its agents are: ${agents.map(({ id }) => id).join(', ')}.`);
  }

  /** The record with one more agent, whose id is its name or role, numbered if that is taken. */
  add(record: SessionRecord, { role, name = role, goal, domain, provider, model }: NewAgent): SessionRecord {
    const { agents } = this.of(record);
    const most = this.#settings.limits.agents;
    if (agents.length >= most) throw overLimit(`A session may have ${most} agents. Remove one first.`);
    if (!this.#offers(role)) throw notFound(`There is no role "${role}". The roles are: ${this.roles.join(', ')}.`);
    this.#modelFor({ provider, model });
    const taken = new Set([TEAM_AGENT, ...[...agents, ...record.agents].map(({ id }) => id)]);
    let id = name;
    for (let number = 2; taken.has(id); number++) id = `${name.slice(0, 190).toWellFormed()}-${number}`;
    return { ...record, agents: [...record.agents, { id, name, role, goal, domain, provider, model }] };
  }

  remove(record: SessionRecord, agentId: string): SessionRecord {
    if (this.find(record, agentId).served)
      throw invalid(`Agent "${agentId}" is the server's own, and cannot be removed.`);
    if (this.of(record).agents.length === 1) throw invalid(`Agent "${agentId}" is the last one. Add another first.`);
    const activeAgentId = record.activeAgentId === agentId ? undefined : record.activeAgentId;
    return { ...record, activeAgentId, agents: record.agents.filter(({ id }) => id !== agentId) };
  }

  /** The host's own definition for a role, if there is one. */
  served(role: string): AgentDefinition | undefined {
    return this.#served.get(role);
  }

  /** A new agent of a built-in or generic role. */
  build({ id, name, role, goal, domain, ...choice }: AgentInfo): AgentDefinition {
    const { tools } = this.#settings;
    return this.#factory.createAgent(id, role, { name, goal, domain, tools, model: this.#modelFor(choice) }).definition;
  }

  checkTeams(): void {
    if (this.hasTeams) return;
    throw new BehalfError(
      'TEAMS_OFF',
      'Teams are off: the server needs @behalf/intelligence, and its built-in agents on, with an llmClientSupplier.',
    );
  }

  /** An agent that plans a team, and runs it once the plan is approved. */
  async coordinator(): Promise<AgentDefinition> {
    this.checkTeams();
    const planner = await registry.get('planner');
    const extra = await Promise.all(
      flattenTools(this.#settings.tools ?? []).map(
        async (source): Promise<readonly Tool[]> => ('tools' in source ? source.tools() : [source]),
      ),
    );
    const tools = [...this.#factory.tools, ...extra.flat()];
    return planner.coordinator({ llm: this.model(), tools });
  }

  #offers(role: string): boolean {
    return this.#settings.builtInAgents || this.#served.has(role);
  }

  /** The id of an allowed model. Nothing stands for the supplier's, whose client holds its address and key. */
  #modelFor(choice: Pick<NewAgent, 'provider' | 'model'>): string | undefined {
    if (choice.provider && !choice.model) throw invalid(`The provider "${choice.provider}" needs a model. Name one.`);
    const id = modelIdOf(choice);
    const { allowedModels } = this.#settings;
    if (id === undefined) return undefined;
    let configured: string | undefined;
    try {
      configured = this.model().id;
    } catch {
      // With no model connected, the allowed ones can still be used.
    }
    if (id === configured) return undefined;
    if (allowedModels.includes(id)) return id;
    const allowed = [configured, ...allowedModels].filter(Boolean).join(', ') || 'none';
    throw overLimit(
      `The model "${id}" is not among the server's allowedModels (${allowed}). Leave it out for the default.`,
    );
  }
}
