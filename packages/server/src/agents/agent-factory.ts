import {
  type Agent,
  AgentBuilder,
  AuthorityScope,
  BehalfError,
  type KnowledgeEntry,
  type LLMClient,
  LocalIdentityProvider,
  type PrincipalProvider,
  RoleBuilder,
  type Tool,
  type ToolSource,
} from '@behalf/core';
import { fileTools, gitTools, shellTools } from '@behalf/tools';
import { roleOf } from './roles.js';

/** How long an agent's scope lasts. */
export const SCOPE_MS: number = 24 * 3_600_000;

export interface AgentOptions {
  /** By default, its id. */
  readonly name?: string;
  /** By default, the role's. */
  readonly goal?: string;
  /** Default `behalf-server`. */
  readonly domain?: string;
  /** An installed provider, which needs a `model`. With neither, the supplier is called. */
  readonly provider?: string;
  /** The provider's name for it or, with no `provider`, an id such as `ollama:qwen3:8b`. */
  readonly model?: string;
  /** Besides the role's. */
  readonly tools?: readonly ToolSource[];
  /** Searched on every turn. A server gives its agents the session's index. */
  readonly knowledge?: readonly KnowledgeEntry[];
}

/** The `provider:model` that the options name, if they name one. */
export function modelIdOf({ provider, model }: Pick<AgentOptions, 'provider' | 'model'>): string | undefined {
  if (provider === undefined) return model;
  if (model) return `${provider.toLowerCase()}:${model}`;
  throw new BehalfError(
    'INVALID_MODEL_ID',
    `The provider "${provider}" was given with no model. Name one of its models.`,
  );
}

/** Builds agents for the roles `assistant`, `developer`, `reviewer`, `architect` and `tester`, or any other. */
export class AgentFactory {
  /** The file, shell and git tools, confined to the workspace. Each role gets those that fit it. */
  readonly tools: readonly Tool[];
  readonly #supplier: () => LLMClient;
  readonly #principals: PrincipalProvider;

  constructor(
    supplier: () => LLMClient,
    workspace: string = process.cwd(),
    { principalProvider = new LocalIdentityProvider() }: { readonly principalProvider?: PrincipalProvider } = {},
  ) {
    this.#supplier = supplier;
    this.#principals = principalProvider;
    this.tools = [fileTools, shellTools, gitTools].flatMap((toolkit) => toolkit({ root: workspace }));
  }

  /** The agent has an unrestricted scope for 24 hours, under the default policy: it asks before it writes. */
  createAgent(id: string, role = 'assistant', options: AgentOptions = {}): Agent {
    const builtIn = roleOf(role);
    const { name = id, goal = builtIn.goal, domain = 'behalf-server', tools = [], knowledge = [] } = options;
    return AgentBuilder.create()
      .id(id)
      .name(name)
      .description(goal)
      .model(modelIdOf(options) ?? this.#supplier())
      .role(RoleBuilder.create().name(role).goal(goal).domain(domain).build())
      .principalProvider(this.#principals)
      .authorityScope(AuthorityScope.unrestricted(SCOPE_MS))
      .tools(
        this.tools.filter((each) => builtIn.tools.includes(each.name)),
        tools,
      )
      .knowledge(...knowledge)
      .relaxValidation('CONFIRMATION_WITHOUT_FILTER')
      .build();
  }
}
