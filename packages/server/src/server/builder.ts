import type {
  Autonomy,
  Duration,
  LLMClient,
  MemoryStore,
  PrincipalProvider,
  Spawnable,
  ToolSource,
} from '@behalf/core';
import type { Placer } from '@behalf/core/spi';
import type { Hook } from '../hooks/hook-file.js';
import type { LogLevel, LogRecord } from '../telemetry/log.js';
import type { Dispatcher, Executor, Publish } from '../work/dispatcher.js';
import type { Limits } from './limits.js';
import type { Authenticate, ModelPicker, ServerOptions } from './options.js';
import { settle } from './settings.js';

/** Given as one list or one by one. */
type Some = readonly (string | readonly string[])[];

/** Describes a server in one chain. */
export class ServerBuilder<Server> {
  readonly #create: (options: ServerOptions) => Server;
  #options: ServerOptions = {};

  constructor(create: (options: ServerOptions) => Server) {
    this.#create = create;
  }

  /**
   * Called once for each agent, at its first turn. While there is no model, it throws a `BehalfError` that says how to
   * connect one. Only a server that has `agents` can do without; it then offers no built-in role.
   */
  llmClientSupplier(supplier: () => LLMClient): this {
    return this.#with({ supplier });
  }

  /** Default 7777. 0 picks a free one. */
  port(port: number): this {
    return this.#with({ port });
  }

  /** Default 127.0.0.1. Any but loopback needs `allowPublic`, and a `token` or `authenticate`. */
  host(host: string): this {
    return this.#with({ host });
  }

  allowPublic(allowPublic = true): this {
    return this.#with({ allowPublic });
  }

  /** Stops a server that has had no socket and no API request for this long. Default 30 minutes; 0 never stops. */
  idleTimeout(idleTimeout: Duration): this {
    return this.#with({ idleTimeout });
  }

  /** Replaces the stop of an idle server. Unless it calls `stop()`, the server runs on. */
  onIdleShutdown(onIdleShutdown: () => unknown): this {
    return this.#with({ onIdleShutdown });
  }

  /** How long `stop()` lets steps finish, leaving their turns to be resumed from a persistent store. Default 0. */
  drainTimeout(drainTimeout: Duration): this {
    return this.#with({ drainTimeout });
  }

  /** How often a socket is pinged and `authenticate` asked about it. One that fails either is dropped. Default 30 seconds. */
  heartbeat(heartbeat: Duration): this {
    return this.#with({ heartbeat });
  }

  /** False leaves SIGINT and SIGTERM to the program. */
  handleSignals(handleSignals: boolean): this {
    return this.#with({ handleSignals });
  }

  /** The bearer token. With none or an empty one, the server makes one. `false` turns it off, on loopback only. */
  token(token: string | false | undefined): this {
    return this.#with({ token });
  }

  /** Takes the place of the generated token. If a `token` is set as well, a request must pass both. */
  authenticate(authenticate: Authenticate): this {
    return this.#with({ authenticate });
  }

  /** Web pages that may use the server besides its own, such as `https://app.example.com`. */
  allowedOrigins(...origins: Some): this {
    return this.#with({ allowedOrigins: origins.flat() });
  }

  /** Names by which the server may be reached besides loopback's. */
  allowedHosts(...hosts: Some): this {
    return this.#with({ allowedHosts: hosts.flat() });
  }

  /** The folder that tools work in. By default, the current one. */
  workspace(workspace: string): this {
    return this.#with({ workspace });
  }

  /** The folders within which clients may index. By default, the workspace. */
  workspaceAllowlist(...folders: Some): this {
    return this.#with({ workspaceAllowlist: folders.flat() });
  }

  /** Folders that are in every session's index. Indexing begins at `start()`, which does not wait for it. */
  indexFolders(...folders: Some): this {
    return this.#with({ indexFolders: folders.flat() });
  }

  /** Where sessions are kept. By default, in memory. The server does not close it. */
  store(store: MemoryStore): this {
    return this.#with({ store });
  }

  /** The path of a hooks file, or the hooks themselves. */
  hooks(hooks: string | readonly Hook[]): this {
    return this.#with({ hooks });
  }

  /** Your own agents, which every session has under these ids. The first takes a new session's turns. */
  agents(agents: Readonly<Record<string, Spawnable>>): this {
    return this.#with({ agents: { ...this.#options.agents, ...agents } });
  }

  /** With `false`, clients get your own `agents` alone, and no built-in role or team. Default: on, given a supplier. */
  builtInAgents(builtInAgents: boolean): this {
    return this.#with({ builtInAgents });
  }

  /** More tools for the built-in roles and for teams. */
  tools(...sources: readonly ToolSource[]): this {
    return this.#with({ tools: [...(this.#options.tools ?? []), ...sources] });
  }

  /** Issues the principals of the built-in roles. By default they are local ones that last as long as the store. */
  principalProvider(principalProvider: PrincipalProvider): this {
    return this.#with({ principalProvider });
  }

  /** The level of a new session. Default `CAUTIOUS`. */
  autonomy(autonomy: Autonomy): this {
    return this.#with({ autonomy });
  }

  /** The highest level that a client may set. Default `FULL_AUTO` on loopback, else `CAUTIOUS`. */
  maxAutonomy(maxAutonomy: Autonomy): this {
    return this.#with({ maxAutonomy });
  }

  /** How long an approval waits before it counts as denied, unless its agent says otherwise. Default 24 hours. */
  approvalTimeout(approvalTimeout: Duration): this {
    return this.#with({ approvalTimeout });
  }

  /** Ids such as `ollama:qwen3:8b` that a client may give an agent, besides the supplier's model. */
  allowedModels(...models: Some): this {
    return this.#with({ allowedModels: models.flat() });
  }

  modelPicker(modelPicker: ModelPicker): this {
    return this.#with({ modelPicker });
  }

  /** Serves a folder at `/`, with no token and under a strict content security policy. */
  staticFolder(staticFolder: string): this {
    return this.#with({ staticFolder });
  }

  /** A notice for clients to keep on screen, such as that the model is scripted. */
  demo(demo: string): this {
    return this.#with({ demo });
  }

  limits(limits: Partial<Limits>): this {
    return this.#with({ limits: { ...this.#options.limits, ...limits } });
  }

  /** Default `info`. Each request and run is logged at `debug`. */
  logLevel(logLevel: LogLevel): this {
    return this.#with({ logLevel });
  }

  /** Takes the log, which otherwise goes to the error stream as lines of JSON. */
  logger(logger: (record: LogRecord) => void): this {
    return this.#with({ logger });
  }

  /** Replaces how work reaches sessions and how their events come back. */
  dispatcher(dispatcher: Dispatcher): this {
    return this.#with({ dispatcher });
  }

  /** Throws `INVALID_CONFIG`, naming every fault. It binds nothing. */
  build(): Server {
    return this.#create(this.#options);
  }

  /** For a worker: the part of this server that runs commands, with no listener. */
  async openExecutor(publish: Publish, { placer }: { readonly placer?: Placer } = {}): Promise<Executor> {
    const settings = settle(this.#options);
    const { openServices } = await import('./services.js');
    return (await openServices(settings, publish, placer)).executor;
  }

  #with(change: ServerOptions): this {
    this.#options = { ...this.#options, ...change };
    return this;
  }
}
