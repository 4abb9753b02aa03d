import type { Principal } from '../authority/principal.js';
import { configure, hasDeclarations } from '../config/configure.js';
import { BehalfError } from '../errors/behalf-error.js';
import { asRule, openEntry, type Retrieve, retrieverOf } from '../knowledge/knowledge.js';
import type { ReasoningStrategy } from '../loop/strategy.js';
import { InMemoryStore, type MemoryStore } from '../memory/memory-store.js';
import { clientOf } from '../model/factory.js';
import { registry } from '../plugins/registry.js';
import { describeRole } from '../roles/role.js';
import { toMillis } from '../time/duration.js';
import type { Awaitable, Tool } from '../tools/tool.js';
import type { AgentDefinition, RenderState, Step } from './definition.js';
import type { AgentSettings } from './settings.js';
import { Toolbox } from './toolbox.js';
import { report, settingFindings } from './validate.js';

const DEFAULT_MAX_STEPS = 25;

function baseStep(settings: AgentSettings, tools: readonly Tool[]): Step {
  const { roles = [], summarize, maxContextTokens } = settings;
  const model = settings.model ?? roles.find(({ llm }) => llm)?.llm;
  return {
    instructions: [settings.systemPrompt, ...roles.map(describeRole), settings.style].filter(Boolean).join('\n\n'),
    tools,
    model: model === undefined ? undefined : clientOf(model),
    fallback: settings.fallback?.map(clientOf),
    settings: settings.modelSettings,
    responseFormat: settings.responseFormat,
    history: {
      maxTokens: maxContextTokens,
      summarize: typeof summarize === 'string' ? clientOf(summarize) : summarize,
    },
  };
}

/** Checked settings, as the definition that the loop runs. What needs a plugin or a file is loaded by `ready`. */
export class Assembly {
  readonly settings: AgentSettings;
  readonly definition: AgentDefinition;
  readonly store: MemoryStore;
  readonly toolbox: Toolbox;
  #step: Step;
  #loading: Promise<void> | undefined;
  #loaded = false;
  /** False from an `unload` to the next `ready`. */
  #wanted = false;
  #retrieve: Retrieve | undefined;

  /** Throws `AgentValidationError`. */
  constructor(id: string, settings: AgentSettings, onStop: AgentDefinition['onStop']) {
    this.settings = settings;
    this.toolbox = new Toolbox(settings);
    this.store = settings.memoryStore ?? new InMemoryStore();
    this.#step = baseStep(settings, this.toolbox.tools);
    const { authorityScope: scope, autonomy, approvalTimeout } = settings;
    const name = settings.name ?? settings.roles?.[0]?.name ?? settings.id ?? 'Agent';
    const principal = settings.principal ?? this.#issue(name);
    if (!scope || !principal) throw new BehalfError('AGENT_INVALID', 'The principal provider issued no principal.');
    this.definition = Object.freeze({
      id,
      name,
      description: settings.description ?? '',
      principal,
      scope: scope.keepIn(this.store),
      maxSteps: settings.maxSteps ?? DEFAULT_MAX_STEPS,
      middleware: settings.middleware ?? [],
      render: (state: RenderState) =>
        this.#loaded && !this.toolbox.changing && !settings.renderers ? this.#step : this.#render(state),
      onStop,
      tenantId: settings.tenantId,
      sink: settings.liabilitySink,
      filter: settings.toolCallFilter,
      autonomy: autonomy && (() => autonomy),
      approver: settings.approver,
      approvalTimeoutMs: approvalTimeout === undefined ? undefined : toMillis(approvalTimeout),
      retrieve:
        settings.knowledge?.length || hasDeclarations(settings)
          ? async (query, signal) => this.#retrieve?.(query, signal) ?? { passages: [] }
          : undefined,
      trackCost: settings.trackCost,
    } satisfies AgentDefinition);
  }

  /** Loads toolkits, knowledge and the strategy, once. After a failure it tries again. */
  ready(): Awaitable<void> {
    if (this.#loaded) return undefined;
    this.#wanted = true;
    this.#loading ??= this.#load().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** Imports the providers of models that were named by id. */
  async loadModels(): Promise<void> {
    await Promise.all([this.#step.model, ...(this.#step.fallback ?? [])].map((model) => model?.load?.()));
  }

  /** Lets go of toolsets and indexes. `ready` brings them back. */
  async unload(): Promise<void> {
    this.#loaded = this.#wanted = false;
    this.#retrieve = undefined;
    await this.toolbox.close();
  }

  #issue(agentClass: string): Principal | undefined {
    const { instructions, tools, model } = this.#step;
    const toolNames = tools.map(({ name }) => name);
    return this.settings.principalProvider?.issue({
      agentClass,
      systemPrompt: instructions,
      toolNames,
      model: model?.id ?? '',
    });
  }

  async #load(): Promise<void> {
    const settings = hasDeclarations(this.settings) ? await configure(this.settings) : this.settings;
    if (settings !== this.settings) report(settingFindings(settings), settings, new Set());
    const { knowledge = [], actionKnowledge = {}, reasoningStrategy } = settings;
    const latest = new Map(knowledge.map((entry) => [entry.name, entry]));
    const entries = (await Promise.all([...latest.values()].map(openEntry))).filter((entry) => entry !== undefined);
    const forActions = [...latest.values()].flatMap(
      (entry) => asRule(entry) ?? entries.filter(({ name }) => name === entry.name),
    );
    const among = (names: readonly string[]): Retrieve =>
      retrieverOf(forActions.filter(({ name }) => names.includes(name)));
    await this.toolbox.load(
      settings,
      new Map(Object.entries(actionKnowledge).map(([action, names]) => [action, among(names)])),
    );
    const strategy: ReasoningStrategy | undefined =
      typeof reasoningStrategy === 'string'
        ? await registry.optional('strategy', reasoningStrategy)
        : reasoningStrategy;
    const forChat = entries.filter(({ chat }) => chat !== false);
    this.#retrieve = forChat.length > 0 ? retrieverOf(forChat) : undefined;
    this.#step = { ...baseStep(settings, this.toolbox.tools), strategy };
    this.#loaded = true;
    // The agent was stopped while this was loading, too early to close what has been opened since.
    if (!this.#wanted) await this.unload();
  }

  async #render(state: RenderState): Promise<Step> {
    await this.ready();
    if (this.toolbox.changing && this.#wanted) await this.toolbox.refresh();
    if (this.#step.tools !== this.toolbox.tools) this.#step = { ...this.#step, tools: this.toolbox.tools };
    let step = this.#step;
    for (const renderer of this.settings.renderers ?? []) step = await renderer(state, step);
    return step;
  }
}
