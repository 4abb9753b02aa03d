import { readFile } from 'node:fs/promises';
import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import type { ParseError } from 'jsonc-parser';
import { z } from 'zod';

/** A server that runs as a child process. It gets a short allowlist of this process's variables, and `env`. */
export interface StdioServer {
  readonly type?: 'stdio';
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly disabled?: boolean;
}

/** A server at a URL. `sse` is the transport that streamable HTTP replaced. */
export interface HttpServer {
  readonly type?: 'http' | 'streamable-http' | 'streamableHttp' | 'sse';
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly disabled?: boolean;
}

export type ServerConfig = StdioServer | HttpServer;

/** The configuration that most MCP clients share. */
export interface McpConfig {
  readonly mcpServers: Readonly<Record<string, ServerConfig>>;
}

const VARIABLE = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g;

const Switches = z.object({ disabled: z.boolean().optional(), enabled: z.boolean().optional() });

const noFilter = z.never('choose tools with the include option of mcpTools').optional();
/** Keys of other clients that cannot be ignored, since the server would get less, or offer more, than the file says. */
const Unsupported = z.object({
  envFile: z.never('it is not read, so give the variables in env').optional(),
  ...Object.fromEntries(['includeTools', 'excludeTools', 'disabledTools'].map((key) => [key, noFilter])),
});

const invalid = (message: string, cause?: unknown): BehalfError =>
  new BehalfError('INVALID_MCP_CONFIG', message, { cause });

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function expand(text: string, context: z.RefinementCtx): string {
  return text.replace(VARIABLE, (whole, name: string, fallback: string | undefined) => {
    const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
    if (value === undefined) context.addIssue(`${whole} is not set in the environment`);
    return value ?? '';
  });
}

function schemaOf(entry: Record<string, unknown>, expands: boolean): z.ZodType<ServerConfig> {
  const text = (each: string | number | boolean, context: z.RefinementCtx): string =>
    expands ? expand(String(each), context) : String(each);
  const scalar = z.union([z.string(), z.number(), z.boolean()], 'it must be text').transform(text);
  const variables = z.record(z.string(), scalar).optional();
  if ('url' in entry && !('command' in entry)) {
    return z.object({
      type: z.enum(['http', 'streamable-http', 'streamableHttp', 'sse']).optional(),
      url: scalar.pipe(z.url({ protocol: /^https?$/ })),
      headers: variables,
    });
  }
  const command = z.string('give a command to start, or a url').min(1).transform(text);
  return z.object({ command, args: z.array(scalar).optional(), env: variables, cwd: scalar.optional() });
}

/** The servers that are not disabled. Throws `INVALID_MCP_CONFIG`, naming the entry and the field. */
export function checkServers(servers: unknown, source: string, expands: boolean): Record<string, ServerConfig> {
  if (!isObject(servers)) throw invalid(`${source} needs an "mcpServers" object, with an entry for each server.`);
  const entries = Object.entries(servers).flatMap(([name, given]) => {
    const entry = isObject(given) ? given : {};
    const read = <Value>(schema: z.ZodType<Value>): Value => {
      const { success, data, error } = schema.safeParse(entry);
      if (success) return data;
      const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      throw invalid(`${source} has a mistake in the server "${name}": ${problems.join('; ')}.`);
    };
    const { disabled, enabled } = read(Switches);
    if (disabled || enabled === false) return [];
    read(Unsupported);
    return [[name, read(schemaOf(entry, expands))] as const];
  });
  return Object.fromEntries(entries);
}

/**
 * Reads an `mcpServers` file (or VS Code's `servers`), with comments and `${NAME}` or `${NAME:-default}` variables.
 * The file names programs to run, so read only one that you trust.
 */
export async function readMcpConfig(path: string): Promise<McpConfig> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (cause) {
    throw invalid(`${path} cannot be read as UTF-8 text: ${messageOf(cause)}.`, cause);
  }
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    throw invalid(`${path} is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}.`);
  }
  return { mcpServers: checkServers(isObject(json) && (json.mcpServers ?? json.servers), path, true) };
}
