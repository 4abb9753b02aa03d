import { Agent, type AgentSettings, BehalfError, type RunResult, type Tool, type ToolSource } from '@behalf/core';
import { expectDone, withLocalAuthority } from '@behalf/core/spi';

/** What to offer. The settings besides `name` and `offer` are for bare tools: an agent has its own. */
export interface OfferOptions
  extends Pick<
    AgentSettings,
    'id' | 'principal' | 'authorityScope' | 'autonomy' | 'approver' | 'toolCallFilter' | 'liabilitySink' | 'memoryStore'
  > {
  /** The server's name, and that of an agent's tool. Default: the agent's. */
  readonly name?: string;
  /** For an agent: itself as one tool with the input `{ prompt }` (the default), or its own tools. */
  readonly offer?: 'agent' | 'tools';
}

/** What an MCP server serves. Every call goes through an agent, and so through the gate. */
export interface Offer {
  readonly name: string;
  list(): Promise<readonly Pick<Tool, 'name' | 'description' | 'parameters'>[]>;
  /** `progress` is told the name of each tool that the agent starts. */
  call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
    progress: (step: string) => void,
  ): Promise<unknown>;
  close(): Promise<void>;
}

const isAgent = (source: Agent | ToolSource): source is Agent => 'executeAction' in source;

const hostOf = (tools: ToolSource, { offer: _offer, name = 'behalf', ...settings }: OfferOptions): Agent =>
  new Agent(withLocalAuthority({ ...settings, name, systemPrompt: 'Runs tools for MCP clients.', tools: [tools] }));

function wholeAgent(agent: Agent, name: string | undefined): Pick<Offer, 'list' | 'call'> {
  const { check, description, parameters, name: toolName } = agent.asTool({ name });
  return {
    list: async () => [{ name: toolName, description, parameters }],
    async call(_name, input, signal, progress) {
      const { problem } = await check(input);
      if (problem !== undefined) throw new BehalfError('INVALID_INPUT', `Invalid input for "${toolName}": ${problem}`);
      const run = agent.run(String(input.prompt), { signal });
      run.on((event) => {
        if (event.type === 'tool-call-start') progress(event.toolName);
      });
      const { output, text }: RunResult = expectDone(await run);
      return output ?? text;
    },
  };
}

/** Starts what is to be served. An agent that was given is left running by `close`. */
export async function offerOf(source: Agent | ToolSource, options: OfferOptions): Promise<Offer> {
  const { name, offer = 'agent', ...settings } = options;
  if (offer !== 'agent' && offer !== 'tools')
    throw new BehalfError('INVALID_MCP_CONFIG', `"${offer}" cannot be offered. Give 'agent' or 'tools'.`);
  const misplaced = Object.entries(settings).find(([, value]) => value !== undefined)?.[0];
  if (isAgent(source) && misplaced) {
    throw new BehalfError(
      'INVALID_MCP_CONFIG',
      `"${misplaced}" applies only to bare tools. Set it on the agent itself.`,
    );
  }
  const agent = isAgent(source) ? source : hostOf(source, options);
  await agent.start();
  const ownTools: Pick<Offer, 'list' | 'call'> = {
    list: () => agent.listTools(),
    call: (tool, input, signal) => agent.executeAction(tool, input, { signal }),
  };
  return {
    name: name ?? agent.name,
    ...(isAgent(source) && offer === 'agent' ? wholeAgent(agent, name) : ownTools),
    close: async () => (isAgent(source) ? undefined : agent.stop()),
  };
}
