import type { IncomingMessage } from 'node:http';
import type {
  Autonomy,
  Duration,
  LLMClient,
  MemoryStore,
  PrincipalProvider,
  Spawnable,
  ToolSource,
} from '@behalf/core';
import type { Awaitable } from '@behalf/core/spi';
import type { Hook } from '../hooks/hook-file.js';
import type { ModelOffer } from '../protocol/http.js';
import type { LogLevel, LogRecord } from '../telemetry/log.js';
import type { Dispatcher } from '../work/dispatcher.js';
import type { Limits } from './limits.js';

/** Who makes a request. An `operator` may also pick the server's model. */
export interface Caller {
  readonly user: string;
  readonly tenant?: string;
  readonly operator?: boolean;
}

/**
 * Gives the caller of a request or an upgrade, or nothing to refuse it. Throwing means that it cannot tell. It is given
 * a socket's upgrade again at each heartbeat, before each verdict, and before other frames once its answer is 5 s old.
 */
export type Authenticate = (request: IncomingMessage) => Awaitable<Caller | undefined | null>;

/** Lets the operator pick the server's model while it runs. */
export interface ModelPicker {
  offers(): Awaitable<readonly ModelOffer[]>;
  /** Given the id of an offer. From then on the supplier is expected to give that model. */
  choose(id: string): Awaitable<void>;
}

/** What the builder collects, unchecked. */
export interface ServerOptions {
  readonly supplier?: () => LLMClient;
  readonly port?: number;
  readonly host?: string;
  readonly allowPublic?: boolean;
  readonly idleTimeout?: Duration;
  readonly onIdleShutdown?: () => unknown;
  readonly drainTimeout?: Duration;
  readonly heartbeat?: Duration;
  readonly handleSignals?: boolean;
  readonly token?: string | false;
  readonly authenticate?: Authenticate;
  readonly allowedOrigins?: readonly string[];
  readonly allowedHosts?: readonly string[];
  readonly workspace?: string;
  readonly workspaceAllowlist?: readonly string[];
  readonly indexFolders?: readonly string[];
  readonly store?: MemoryStore;
  readonly hooks?: string | readonly Hook[];
  readonly agents?: Readonly<Record<string, Spawnable>>;
  readonly builtInAgents?: boolean;
  readonly tools?: readonly ToolSource[];
  readonly principalProvider?: PrincipalProvider;
  readonly autonomy?: Autonomy;
  readonly maxAutonomy?: Autonomy;
  readonly approvalTimeout?: Duration;
  readonly allowedModels?: readonly string[];
  readonly modelPicker?: ModelPicker;
  readonly staticFolder?: string;
  readonly demo?: string;
  readonly limits?: Partial<Limits>;
  readonly logLevel?: LogLevel;
  readonly logger?: (record: LogRecord) => void;
  readonly dispatcher?: Dispatcher;
}
