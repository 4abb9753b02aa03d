import { BehalfError } from '@behalf/core';
import { messageOf, shorten } from '@behalf/core/spi';
import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { version } from '../version.js';
import { ChildTransport } from './child-transport.js';
import type { ServerConfig } from './config.js';

/** An open connection to one server. */
export interface Link {
  /** Every page of the list. The entries are unchecked, so that a bad one cannot spoil the rest. */
  list(): Promise<unknown[]>;
  call(tool: RemoteTool, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

/** A tool by the server's own name and schema. */
export interface RemoteTool {
  readonly name: string;
  readonly inputSchema: Readonly<Record<string, unknown>>;
}

interface LinkOptions {
  readonly name: string;
  readonly config: ServerConfig;
  /** For connecting and for each page of the list. */
  readonly timeoutMs: number;
  /** Gives up connecting. */
  readonly signal: AbortSignal;
  readonly onChanged: () => void;
  readonly onClosed: () => void;
}

const MOST_PAGES = 1000;
const DETAIL_CHARS = 2000;
/** For a request that something else ends: the gate's timeout, or that of the handshake. */
const NO_TIMEOUT = 2 ** 31 - 1;
const UNSUPPORTED_VERSION = -32022;
/** The statuses with which a server turns a request away before it looks at the call. */
const TURNED_AWAY: readonly number[] = [401, 403, 413, 429];

const Page = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

function transportOf(config: ServerConfig): Transport {
  if ('command' in config) return new ChildTransport(config);
  const Http = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Http(new URL(config.url), { requestInit: { headers: config.headers } });
}

function detailOf(error: unknown, transport: Transport): string {
  const status = SdkHttpError.isInstance(error) ? `HTTP ${error.status}: ` : '';
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
  const log = 'stderr' in transport && transport.stderr ? `\nIts last output:\n${transport.stderr}` : '';
  return shorten(status + messageOf(error) + cause, DETAIL_CHARS) + log;
}

async function listAll(client: Client, timeout: number): Promise<unknown[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const pages: unknown[][] = [];
  const seen = new Set<string>();
  for (let cursor: string | undefined; pages.length < MOST_PAGES; ) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, Page, { timeout });
    pages.push(page.tools);
    if (!page.nextCursor || seen.has(page.nextCursor)) return pages.flat();
    cursor = page.nextCursor;
    seen.add(cursor);
  }
  throw new Error(`its list of tools does not end after ${MOST_PAGES} pages`);
}

function linkOf(client: Client, transport: Transport, { name, timeoutMs }: LinkOptions): Link {
  const failure = (code: string, what: string, cause: unknown): BehalfError =>
    new BehalfError(code, `The MCP server "${name}" ${what}: ${detailOf(cause, transport)}`, { cause });
  return {
    list: () =>
      listAll(client, timeoutMs).catch((cause: unknown) => {
        throw failure('MCP_CONNECTION_FAILED', 'did not list its tools', cause);
      }),
    async call(tool, input, signal) {
      const toolDefinition = { name: tool.name, inputSchema: { ...tool.inputSchema, type: 'object' as const } };
      try {
        return await client.callTool(
          { name: tool.name, arguments: input },
          { signal, timeout: NO_TIMEOUT, toolDefinition },
        );
      } catch (cause) {
        signal.throwIfAborted();
        const status = SdkHttpError.isInstance(cause) ? cause.status : 0;
        if (ProtocolError.isInstance(cause) || TURNED_AWAY.includes(status))
          throw failure('MCP_TOOL_FAILED', 'refused the call', cause);
        if (transport.sessionId && (status === 400 || status === 404))
          throw failure('MCP_SESSION_EXPIRED', 'no longer knows this session', cause);
        throw failure('OUTCOME_UNKNOWN', 'gave no answer', cause);
      }
    },
    async close() {
      if (transport instanceof StreamableHTTPClientTransport) {
        // A courtesy, which a server that is down or silent must not hold up.
        const patience = new Promise((resolve) => setTimeout(resolve, 1000).unref());
        await Promise.race([transport.terminateSession().catch(() => undefined), patience]);
      }
      await client.close();
    },
  };
}

/** The SDK times only its requests, and not the wait for a stream to open or a notification to be taken. */
function handshake(client: Client, transport: Transport, { timeoutMs, signal }: LinkOptions): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<void>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    timer = setTimeout(() => reject(new Error(`It timed out after ${timeoutMs} ms.`)), timeoutMs);
    client.connect(transport, { timeout: NO_TIMEOUT }).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

function suspectsIn(config: ServerConfig): string {
  if (!('command' in config)) return 'its url and headers';
  return `the command "${config.command}"${config.cwd ? `, its cwd "${config.cwd}"` : ''} and its arguments`;
}

/**
 * Opens a connection. Over HTTP the SDK asks which protocol revision to speak. A child gets the classic handshake
 * first, since some older servers exit on any other opening.
 */
export async function connect(
  options: LinkOptions,
  probes = !('command' in options.config || options.config.type === 'sse'),
): Promise<Link> {
  const { name, config, signal, onChanged, onClosed } = options;
  const transport = transportOf(config);
  const client = new Client(
    { name: 'behalf', version },
    {
      versionNegotiation: { mode: probes ? 'auto' : 'legacy' },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
    },
  );
  try {
    await handshake(client, transport, options);
  } catch (cause) {
    await transport.close();
    if (!probes && ProtocolError.isInstance(cause) && cause.code === UNSUPPORTED_VERSION) return connect(options, true);
    const why = signal.aborted
      ? 'It was closed before it had answered.'
      : `Check ${suspectsIn(config)}. ${detailOf(cause, transport)}`;
    const message = `Could not connect to the MCP server "${name}". ${why}`;
    throw new BehalfError('MCP_CONNECTION_FAILED', message, { cause });
  }
  client.onclose = onClosed;
  return linkOf(client, transport, options);
}
