import { BehalfError } from '@behalf/core';
import { log } from '@behalf/core/spi';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { ServerConfig } from './config.js';
import type { Link, RemoteTool } from './connect.js';

interface Connection {
  readonly link: Promise<Link>;
  readonly connecting: AbortController;
  readonly calls: Map<Promise<unknown>, AbortSignal>;
}

/** One configured server. It connects on first use, and again on the next use after a crash or `close()`. */
export class RemoteServer {
  private connection?: Connection;
  private listing?: Promise<readonly unknown[]>;
  private known?: readonly unknown[];

  constructor(
    readonly name: string,
    private readonly config: ServerConfig,
    private readonly timeoutMs: number,
  ) {}

  /** What the server lists: the same array until it reports a change. */
  list(): Promise<readonly unknown[]> {
    this.listing ??= this.refresh();
    return this.listing;
  }

  /** Calls a tool. It is sent again only when the server says that it never took the call. */
  async call(tool: RemoteTool, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    try {
      return await this.send(tool, input, signal);
    } catch (error) {
      if (!BehalfError.is(error, 'MCP_SESSION_EXPIRED')) throw error;
      return this.send(tool, input, signal);
    }
  }

  /** Disconnects. Calls that are still wanted, by another agent that shares the server, finish first. */
  async close(connection: Connection | undefined = this.connection): Promise<void> {
    if (!connection) return;
    this.forget(connection);
    const wanted = [...connection.calls.values()].some((signal) => !signal.aborted);
    if (!wanted) connection.connecting.abort();
    const closed = Promise.allSettled(connection.calls.keys())
      .then(async () => (await connection.link).close())
      .catch(() => undefined);
    if (!wanted) await closed;
  }

  private async send(tool: RemoteTool, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const connection = this.connected();
    const call = connection.link.then((link) => link.call(tool, input, signal));
    connection.calls.set(call, signal);
    try {
      return await call;
    } catch (error) {
      if (BehalfError.is(error) && /^(MCP_SESSION_EXPIRED|OUTCOME_UNKNOWN)$/.test(error.code))
        void this.close(connection);
      throw error;
    } finally {
      connection.calls.delete(call);
    }
  }

  private async refresh(): Promise<readonly unknown[]> {
    try {
      this.known = await (await this.connected().link).list();
    } catch (error) {
      this.listing = undefined;
      void this.close();
      if (!this.known) throw error;
      // The tools stay, so that the model hears of the trouble when it calls one.
      this.listing = Promise.resolve(this.known);
      log('warn', BehalfError.from(error, 'MCP_CONNECTION_FAILED'));
    }
    return this.known;
  }

  private forget(connection: Connection): void {
    if (this.connection === connection) this.connection = undefined;
  }

  private connected(): Connection {
    if (this.connection) return this.connection;
    const { name, config, timeoutMs } = this;
    const onChanged = (): void => {
      this.listing = undefined;
    };
    const onClosed = (): void => this.forget(connection);
    const connecting = new AbortController();
    const link = import('./connect.js').then(({ connect }) =>
      connect({ name, config, timeoutMs, signal: connecting.signal, onChanged, onClosed }),
    );
    const connection: Connection = { link, connecting, calls: new Map() };
    // A server that was started again may have other tools.
    link.then(this.known && onChanged, onClosed);
    this.connection = connection;
    return connection;
  }
}
