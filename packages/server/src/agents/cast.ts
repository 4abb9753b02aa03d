import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentDefinition, type Autonomy, BehalfError, type Middleware } from '@behalf/core';
import { isStoreFailure, lowerAutonomy, type Retrieve, retrieverOf } from '@behalf/core/spi';
import type { Hooks } from '../hooks/hooks.js';
import type { SessionIndex } from '../search/session-index.js';
import type { Settings } from '../server/settings.js';
import type { Directory, SessionRecord } from '../sessions/directory.js';
import type { SessionRef } from '../sessions/session-ref.js';
import { SCOPE_MS } from './agent-factory.js';
import { TEAM_AGENT } from './roles.js';
import type { Roster } from './roster.js';

export interface Stage {
  readonly settings: Settings;
  readonly directory: Directory;
  readonly roster: Roster;
  readonly hooks: Hooks;
  /** Absent when no retrieval package is installed. */
  readonly index: SessionIndex | undefined;
}

const OUTAGE_PAUSES_MS = [100, 400, 1_500, 3_000, 5_000, 5_000, 0];

function together(first: Retrieve | undefined, second: Retrieve | undefined): Retrieve | undefined {
  if (!first || !second) return first ?? second;
  return async (query, signal) => {
    const both = await Promise.all([first(query, signal), second(query, signal)]);
    return {
      passages: both.flatMap(({ passages }) => passages),
      warnings: both.flatMap(({ warnings = [] }) => warnings),
    };
  };
}

/** The agents of one session as the loop runs them: under its autonomy, with its index and the server's hooks. */
export class Cast {
  readonly #stage: Stage;
  readonly #ref: SessionRef;
  readonly #built = new Map<string, { readonly from: string; readonly definition: AgentDefinition }>();
  #autonomy: Autonomy = 'MANUAL';
  #openCalls = 0;

  constructor(stage: Stage, ref: SessionRef) {
    this.#stage = stage;
    this.#ref = ref;
  }

  /** The agent for a turn that its owner started at `startedAt`, from which a built agent's scope runs. */
  async agentFor(agentId: string | undefined, startedAt: number): Promise<AgentDefinition> {
    const { roster, directory } = this.#stage;
    const record = await this.#read();
    directory.checkWorkspace(record);
    if (agentId === TEAM_AGENT) return this.#overlay(await roster.coordinator(), TEAM_AGENT, record);
    const agent = roster.find(record, agentId);
    const served = roster.served(agent.role);
    if (served) return this.#overlay(served, agent.id, record);

    const from = JSON.stringify([roster.edition, record.createdAt, agent]);
    const known = this.#built.get(agent.id);
    const definition = known?.from === from ? known.definition : roster.build(agent);
    this.#built.set(agent.id, { from, definition });
    definition.scope.renew(Math.max(0, startedAt + SCOPE_MS - Date.now()));
    return this.#overlay(definition, agent.id, record);
  }

  async #read(): Promise<SessionRecord> {
    const record = await this.#stage.directory.get(this.#ref);
    this.#autonomy = record.autonomy;
    return record;
  }

  /** A failure here would be recorded as a denial, so an outage is waited out. If it lasts, a person is asked. */
  async #reread(signal: AbortSignal): Promise<void> {
    for (const pause of OUTAGE_PAUSES_MS) {
      try {
        return void (await this.#read());
      } catch (error) {
        if (!BehalfError.is(error) || !isStoreFailure(error)) throw error;
      }
      await sleep(pause, undefined, { signal });
    }
    this.#autonomy = 'MANUAL';
  }

  #overlay(definition: AgentDefinition, id: string, record: SessionRecord): AgentDefinition {
    const { settings, hooks, index } = this.#stage;
    const { tenantId, autonomy: own } = definition;
    if (tenantId !== undefined && tenantId !== this.#ref.tenant) {
      throw new BehalfError(
        'TENANT_MISMATCH',
        `Agent "${id}" is bound to another tenant than this session's. Have authenticate() give its tenant, or build it without one.`,
      );
    }
    // Any node may change the level in mid-run, so it is read again before each call, and for those that wait behind it.
    const current: Middleware = {
      tool: async (call, next, { signal }) => {
        await this.#reread(signal);
        this.#openCalls++;
        const result = await next(call).finally(() => this.#openCalls--);
        if (this.#openCalls > 0) await this.#read().catch(() => {});
        return result;
      },
    };
    const sessionIndex =
      index &&
      retrieverOf([
        {
          name: 'session',
          kind: 'search',
          search: (query, topK, { signal }) => index.forTurn(this.#ref, record, query, { topK, signal }),
        },
      ]);
    return {
      ...definition,
      id,
      autonomy: () => (own ? lowerAutonomy(own(), this.#autonomy) : this.#autonomy),
      // Hooks come last, so that they judge the input that the gate will get.
      middleware: [
        current,
        ...definition.middleware,
        ...(index ? [index.keepCurrent] : []),
        ...hooks.around(this.#ref),
      ],
      retrieve: together(definition.retrieve, sessionIndex),
      approvalTimeoutMs: definition.approvalTimeoutMs ?? settings.approvalTimeoutMs,
      trackCost: true,
    };
  }
}
