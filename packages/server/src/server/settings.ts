import { randomBytes } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { Autonomy, BehalfError, type Duration, InMemoryStore, type MemoryStore } from '@behalf/core';
import { lowerAutonomy, messageOf, toMillis } from '@behalf/core/spi';
import { TEAM_AGENT } from '../agents/roles.js';
import { label } from '../protocol/shapes.js';
import { hostnameOf, isLoopback, originOf } from '../security/addresses.js';
import { createLog, type Log } from '../telemetry/log.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import type { ServerOptions } from './options.js';

type AsGiven = 'supplier' | 'onIdleShutdown' | 'authenticate' | 'hooks' | 'tools' | 'principalProvider';

/** A server's options, checked and with their defaults. Folders are real paths. */
export interface Settings
  extends Pick<ServerOptions, AsGiven | 'modelPicker' | 'staticFolder' | 'demo' | 'dispatcher'> {
  readonly port: number;
  readonly host: string;
  readonly isPublic: boolean;
  readonly token: string | undefined;
  readonly allowedHosts: ReadonlySet<string>;
  readonly allowedOrigins: ReadonlySet<string>;
  readonly idleMs: number;
  readonly drainMs: number;
  readonly heartbeatMs: number;
  readonly approvalTimeoutMs: number;
  readonly handleSignals: boolean;
  readonly workspace: string;
  readonly workspaceAllowlist: readonly string[];
  readonly indexFolders: readonly string[];
  readonly store: MemoryStore;
  readonly agents: NonNullable<ServerOptions['agents']>;
  readonly builtInAgents: boolean;
  readonly autonomy: Autonomy;
  readonly maxAutonomy: Autonomy;
  readonly allowedModels: readonly string[];
  readonly limits: Limits;
  readonly log: Log;
}

/** Gives the fault, if the condition does not hold. */
const unless = (holds: unknown, fault: string): string[] => (holds ? [] : [fault]);

function exposureFaults({ host, allowPublic, token, authenticate }: ServerOptions, isPublic: boolean): string[] {
  return [
    ...unless(!token || /^[\x21-\x7e]+$/.test(token), 'the token must be printable ASCII with no spaces'),
    ...unless(!isPublic || allowPublic, `the host "${host}" is reachable from other machines, which needs allowPublic`),
    ...unless(!isPublic || token || authenticate, `the host "${host}" needs an explicit token, or authenticate`),
  ];
}

function valueFaults(options: ServerOptions): string[] {
  const { supplier, builtInAgents, port = 0, store, agents = {}, limits = {}, allowedModels = [] } = options;
  const hasOwn = Object.keys(agents).length > 0;
  return [
    ...unless(
      builtInAgents !== false || hasOwn,
      'builtInAgents(false) leaves no agent, so give agents(...) of your own',
    ),
    ...unless(
      typeof supplier === 'function' || (!supplier && hasOwn && !builtInAgents),
      'llmClientSupplier is required, unless you serve only your own agents(...): a function that gives the model of an agent',
    ),
    ...unless(
      Number.isInteger(port) && port >= 0 && port <= 65_535,
      `the port ${port} is not a number from 0 to 65535`,
    ),
    ...unless(!store || store.journal, 'the store must be a MemoryStore, such as new SqliteStore(path)'),
    ...[options.autonomy, options.maxAutonomy].flatMap((level) =>
      unless(!level || Object.hasOwn(Autonomy, level), `"${level}" is not one of ${Object.keys(Autonomy).join(', ')}`),
    ),
    ...Object.keys(agents).flatMap((id) =>
      unless(id !== TEAM_AGENT && label.safeParse(id).success, `"${id}" cannot be the id of an agent`),
    ),
    ...allowedModels.flatMap((id) => unless(/^[^:]+:./.test(id), `the allowed model "${id}" is not provider:model`)),
    ...Object.entries(limits).flatMap(([name, value]) =>
      unless(
        Object.hasOwn(DEFAULT_LIMITS, name) && value >= 0,
        `the limit ${name} must be a number from 0, and one of ${Object.keys(DEFAULT_LIMITS).join(', ')}`,
      ),
    ),
  ];
}

/** Throws `INVALID_CONFIG` with every fault. */
export function settle(options: ServerOptions): Settings {
  const { host = '127.0.0.1', token, authenticate, staticFolder } = options;
  const hostname = hostnameOf(host);
  const isPublic = !isLoopback(hostname ?? '');
  const faults = [
    ...valueFaults(options),
    ...(hostname ? exposureFaults(options, isPublic) : [`the host "${host}" is not a name or an address`]),
  ];
  const fault = <Value>(problem: string, instead: Value): Value => {
    faults.push(problem);
    return instead;
  };
  const millis = (name: string, duration: Duration): number => {
    try {
      return toMillis(duration);
    } catch (error) {
      return fault(`${name}: ${messageOf(error).replace(/\.$/, '')}`, 0);
    }
  };
  const folder = (path: string): string =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? realpathSync.native(path)
      : fault(`"${path}" is not a folder`, path);

  const workspace = folder(options.workspace ?? process.cwd());
  const maxAutonomy = options.maxAutonomy ?? (isPublic ? 'CAUTIOUS' : 'FULL_AUTO');
  const settings: Settings = {
    ...options,
    port: options.port ?? 7777,
    host,
    isPublic,
    token: token || (token === false || authenticate ? undefined : randomBytes(32).toString('base64url')),
    allowedHosts: new Set([
      ...(hostname ? [hostname] : []),
      ...(options.allowedHosts ?? []).map(
        (each) =>
          hostnameOf(each.replace('*', '/')) ??
          fault(`the allowed host "${each}" is not a name such as agents.example.com`, ''),
      ),
    ]),
    allowedOrigins: new Set(
      (options.allowedOrigins ?? []).map(
        (each) =>
          originOf(each) ?? fault(`the allowed origin "${each}" is not a URL such as https://app.example.com`, ''),
      ),
    ),
    idleMs: millis('idleTimeout', options.idleTimeout ?? '30m'),
    drainMs: millis('drainTimeout', options.drainTimeout ?? 0),
    heartbeatMs: millis('heartbeat', options.heartbeat ?? '30s'),
    approvalTimeoutMs: millis('approvalTimeout', options.approvalTimeout ?? '24h'),
    handleSignals: options.handleSignals ?? true,
    workspace,
    workspaceAllowlist: options.workspaceAllowlist?.map(folder) ?? [workspace],
    indexFolders: (options.indexFolders ?? []).map(folder),
    staticFolder: staticFolder === undefined ? undefined : folder(staticFolder),
    store: options.store ?? new InMemoryStore(),
    agents: options.agents ?? {},
    builtInAgents: options.builtInAgents ?? options.supplier !== undefined,
    autonomy: options.autonomy ?? 'CAUTIOUS',
    maxAutonomy,
    allowedModels: options.allowedModels ?? [],
    limits: { ...DEFAULT_LIMITS, ...options.limits },
    log: createLog(options.logLevel, options.logger),
  };
  if (faults.length === 0 && options.autonomy && lowerAutonomy(options.autonomy, maxAutonomy) !== options.autonomy)
    faults.push(`the autonomy ${options.autonomy} is above maxAutonomy, which is ${maxAutonomy}`);
  if (faults.length > 0) throw new BehalfError('INVALID_CONFIG', `The server cannot be built: ${faults.join('; ')}.`);
  return settings;
}
