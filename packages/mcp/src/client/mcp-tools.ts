import { type Duration, type Risk, type Tool, type Toolset, tool } from '@behalf/core';
import { checkerOf, messageOf, shorten, toMillis, warnOnce } from '@behalf/core/spi';
import { z } from 'zod';
import { checkServers, type McpConfig } from './config.js';
import { RemoteServer } from './remote-server.js';
import { toolName } from './tool-name.js';
import { toolResult } from './tool-result.js';
import { wireSchema, withKnownPatterns } from './wire-schema.js';

/** A call to rate, by the server's name in the configuration and the tool's name on the server. */
export interface McpCall {
  readonly server: string;
  readonly tool: string;
  readonly input: Record<string, unknown>;
}

/** Options of `mcpTools`. */
export interface McpOptions {
  /** Your ratings: by the name that the agent sees, or per call. The rest are `UNKNOWN`, whatever a server hints. */
  readonly risk?: Readonly<Record<string, Risk>> | ((call: McpCall) => Risk | undefined);
  /** Picks the tools to offer. Default: all. */
  readonly include?: (tool: Omit<McpCall, 'input'>) => boolean;
  /** For a call. Default 2 minutes; 0 never times out. */
  readonly timeout?: Duration;
  /** For starting a server and listing its tools. Default 60 seconds. */
  readonly connectTimeout?: Duration;
}

/** The tools of some MCP servers. */
export interface McpToolset extends Toolset {
  /** Connects on first use. Throws `MCP_CONNECTION_FAILED` if a server has never been reached. */
  tools(): Promise<readonly Tool[]>;
  /** Disconnects and ends the child processes. `agent.stop()` calls it. */
  close(): Promise<void>;
}

const DESCRIPTION_CHARS = 8000;

const Listed = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.record(z.string(), z.unknown()).nullish(),
  execution: z.object({ taskSupport: z.string().optional() }).nullish(),
});

function toolOf(server: RemoteServer, entry: unknown, options: McpOptions): Tool | undefined {
  const listed = Listed.safeParse(entry).data;
  if (!listed) throw new Error('its definition is not valid');
  const identity = { server: server.name, tool: listed.name };
  if (options.include && !options.include(identity)) return undefined;
  if (listed.execution?.taskSupport === 'required') throw new Error('it runs only as an MCP task');
  const remote = { name: listed.name, inputSchema: withKnownPatterns(listed.inputSchema ?? {}) };
  const name = toolName(server.name, listed.name);
  const { risk, timeout } = options;
  const offered = tool({
    name,
    description: shorten(listed.description || listed.title || listed.name, DESCRIPTION_CHARS),
    input: wireSchema(remote.inputSchema),
    risk: (input) => (typeof risk === 'function' ? risk({ ...identity, input }) : risk?.[name]) ?? 'UNKNOWN',
    target: server.name,
    timeout,
    run: async (input, { signal }) => toolResult(await server.call(remote, input, signal)),
  });
  return { ...offered, check: checkerOf({ ...remote.inputSchema, type: 'object' }) };
}

function toolsOf(
  servers: readonly RemoteServer[],
  lists: readonly (readonly unknown[])[],
  options: McpOptions,
): Tool[] {
  const tools = new Map<string, Tool>();
  servers.forEach((server, index) => {
    for (const entry of lists[index] ?? []) {
      try {
        const made = toolOf(server, entry, options);
        if (made && !tools.has(made.name)) tools.set(made.name, made);
      } catch (error) {
        const name = JSON.stringify(Listed.pick({ name: true }).safeParse(entry).data?.name ?? '');
        const message = `The tool ${name} of the MCP server "${server.name}" is left out: ${messageOf(error)}.`;
        warnOnce({ code: 'MCP_TOOL_SKIPPED', message });
      }
    }
  });
  return [...tools.values()];
}

/** Makes the tools of MCP servers a toolset for `.tools(...)`. Each is named `server__tool`, and runs behind the gate. */
export function mcpTools(config: McpConfig, options: McpOptions = {}): McpToolset {
  const timeoutMs = toMillis(options.connectTimeout ?? 60_000) || 2 ** 31 - 1;
  // A mistyped duration fails here, and not as a warning for each tool.
  const settled = { ...options, timeout: options.timeout && toMillis(options.timeout) };
  const servers = Object.entries(checkServers(config.mcpServers, 'The MCP configuration', false)).map(
    ([name, each]) => new RemoteServer(name, each, timeoutMs),
  );
  let current: { readonly lists: readonly (readonly unknown[])[]; readonly tools: readonly Tool[] } | undefined;
  return {
    async tools() {
      const lists = await Promise.all(servers.map((server) => server.list()));
      if (!current || current.lists.some((list, index) => list !== lists[index])) {
        current = { lists, tools: toolsOf(servers, lists, settled) };
      }
      return current.tools;
    },
    async close() {
      await Promise.all(servers.map((server) => server.close()));
    },
  };
}
