import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { onExit } from 'signal-exit';
import type { StdioServer } from './config.js';

const GRACE_MS = 1000;
const LOG_CHARS = 2000;
const MESSAGE_BYTES = 64_000_000;
const SHORTEST_SECRET = 12;
const GROUPS = process.platform !== 'win32';

/**
 * Stdio to a server in a process group of its own. The SDK's transport ends only its direct child, which leaves the
 * real server running behind a launcher such as `npx`, `uvx` or a shell script.
 */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private child?: ChildProcess;
  private closing?: Promise<void>;
  private forget?: () => void;
  private log = '';

  constructor(private readonly server: StdioServer) {}

  /** With `stderr`, this is how the SDK tells that a transport is stdio. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** The end of the server's error output, without the values that it was given as variables. */
  get stderr(): string {
    const secrets = Object.values(this.server.env ?? {}).filter((value) => value.length >= SHORTEST_SECRET);
    return secrets
      .reduce((log, secret) => log.replaceAll(secret, '[hidden]'), this.log)
      .slice(-LOG_CHARS)
      .trim();
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.server;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      detached: GROUPS,
      windowsHide: true,
    });
    await once(child, 'spawn');
    this.child = child;
    this.forget = onExit(() => this.signal('SIGKILL'));
    const buffer = new ReadBuffer({ maxBufferSize: MESSAGE_BYTES });
    child.stdout?.on('data', (chunk: Buffer) => this.receive(buffer, chunk));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.log = (this.log + text).slice(-2 * LOG_CHARS);
    });
    child.stdin?.on('error', (error) => this.onerror?.(error));
    child.once('exit', () => void this.close());
    // On Windows a missing command is reported only now, and in the place of the exit.
    child.on('error', (error) => {
      this.log += `\n${error.message}`;
      void this.close();
    });
    // An idle server does not keep the program alive. A request does, through its timer.
    child.unref();
    for (const pipe of child.stdio) if (pipe instanceof Socket) pipe.unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.closing) throw new Error('the server has stopped');
    this.child?.stdin?.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.closing ??= this.stop();
    return this.closing;
  }

  private receive(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      this.log += `\nIt sent a message of more than ${MESSAGE_BYTES} bytes.`;
      void this.close();
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (cause) {
        this.onerror?.(new Error('The server wrote a line that is no message.', { cause }));
      }
    }
  }

  private signal(name: NodeJS.Signals): void {
    try {
      if (this.pid) process.kill(GROUPS ? -this.pid : this.pid, name);
    } catch {
      // The group is already empty.
    }
  }

  /** Asks by closing the input, then with TERM, and ends what is left with KILL. */
  private async stop(): Promise<void> {
    const { child } = this;
    if (child) {
      const closed = new Promise((resolve) => child.once('close', resolve));
      child.stdin?.end();
      for (const next of ['SIGTERM', 'SIGKILL', undefined] as const) {
        await new Promise((resolve) => {
          const timer = setTimeout(resolve, GRACE_MS);
          void closed.then(() => resolve(clearTimeout(timer)));
        });
        if (next) this.signal(next);
      }
      for (const pipe of child.stdio) pipe?.destroy();
    }
    this.forget?.();
    this.onclose?.();
  }
}
