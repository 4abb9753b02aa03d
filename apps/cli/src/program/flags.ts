import type { Autonomy } from '@behalf/core';
import { type Command, InvalidArgumentError, Option } from 'commander';

interface Flag<Value> {
  /** The placeholder of its value in the help. A switch has none. */
  readonly value?: string;
  readonly about: string;
  /** Reads the command line's text, or its environment twin's. */
  readonly read: (text: string) => Value;
}

function refuse(expected: string): never {
  throw new InvalidArgumentError(`It must be ${expected}.`);
}

const filled = (text: string): string => (text.trim() === '' ? refuse('more than blank') : text);
const text = (value: string, about: string): Flag<string> => ({ value, about, read: filled });

const list = (value: string, about: string): Flag<string[]> => ({
  value,
  about,
  read: (items) => items.split(',').flatMap((item) => item.trim() || []),
});

const whole = (about: string, least: number, most?: number): Flag<number> => ({
  value: 'n',
  about,
  read: (digits) =>
    /^\s*\d+\s*$/.test(digits) && Number(digits) >= least && Number(digits) <= (most ?? Infinity)
      ? Number(digits)
      : refuse(`a whole number from ${least}${most ? ` to ${most}` : ''}`),
});

const toggle = (about: string): Flag<boolean> => ({
  about,
  read: (word) =>
    /^(1|true|yes|on)$/i.test(word.trim()) || (/^(0|false|no|off)$/i.test(word.trim()) ? false : refuse('1 or 0')),
});

/** How a constant such as `FULL_AUTO` is typed: `full-auto`. */
export const asTyped = (constant: string): string => constant.toLowerCase().replaceAll('_', '-');

const oneOf = <const Name extends string>(value: string, names: readonly Name[], about: string): Flag<Name> => ({
  value,
  about,
  read: (typed) =>
    names.find((name) => asTyped(name) === asTyped(typed.trim())) ?? refuse(`one of ${names.map(asTyped).join(', ')}`),
});

const level = (about: string): Flag<Autonomy> =>
  oneOf('level', ['MANUAL', 'CAUTIOUS', 'SUPERVISED', 'FULL_AUTO'], about);

const FLAGS = {
  workspace: text('dir', 'the folder to work in (default: this one)'),
  store: text(
    'file|url',
    "a SQLite file, or a postgres:// or redis:// URL (default: the workspace's own, in the data folder)",
  ),
  dataDir: text('dir', "where sessions, the token and the chosen model are kept (default: the user's data folder)"),
  model: text('provider:name', 'such as ollama:qwen3:8b (default: the remembered one, or a local one of Ollama)'),
  baseUrl: text('url', "the model's address"),
  apiKey: text('key', "the key for --base-url, where a vendor's own is never sent"),
  agent: text('module', 'your own agents, from a JavaScript or TypeScript module'),
  persona: text('dir', 'the agent that a folder of Markdown describes'),
  builtInAgents: toggle('beside --agent or --persona, offer the built-in roles and teams, with their shell'),
  heartbeat: text(
    'duration',
    'how often a --persona follows its HEARTBEAT.md; 0 is never (default: 30m; with --queue, 0)',
  ),
  role: oneOf(
    'name',
    ['assistant', 'developer', 'reviewer', 'architect', 'tester'],
    'the built-in agent: assistant (default), developer, reviewer, architect or tester',
  ),
  autonomy: level('what runs unasked: manual, cautious (default), supervised or full-auto'),
  hooks: text('file', 'a hooks.yaml of commands and log lines around tool calls'),
  demo: toggle('try it with a scripted model in a temporary folder'),
  port: whole('the port (default: 7777; 0 picks a free one)', 0, 65_535),
  host: text('address', 'the address to listen on (default: 127.0.0.1)'),
  token: text('token', 'the bearer token (default: one that is kept in the data folder)'),
  disableAuth: toggle('ask for no token; on loopback only'),
  allowPublic: toggle('allow a --host other than loopback; needs --token'),
  allowedOrigins: list('urls', 'more origins that browsers may call from'),
  allowedHosts: list('names', 'more names that the server answers to'),
  allowedModels: list('ids', 'more models that clients may pick'),
  allowedFolders: list('dirs', 'more folders that clients may index'),
  maxAutonomy: level('the most that a client may ask for (default: full-auto on loopback, else cautious)'),
  idleTimeout: text('duration', 'stop after this long with no client and no work, such as 30m (default: never)'),
  drainTimeout: text(
    'duration',
    'on stopping, how long steps under way may finish; their turns go on at the next start (default: 10s)',
  ),
  logLevel: oneOf(
    'level',
    ['debug', 'info', 'warn', 'error', 'silent'],
    'debug, info, warn, error or silent (default: warn at a terminal, else info)',
  ),
  queue: text('url', "a cluster's redis:// URL; turns are then run by workers, on a postgres:// --store"),
  concurrency: whole('how many sessions to advance at once (default: 500)', 1),
  healthPort: whole('a port for /health/live, /health/ready and /metrics (default: none)', 0, 65_535),
  session: text('id', 'go on with this session; the start of its id is enough'),
  continue: toggle("go on with the workspace's latest session"),
  approve: text('id', 'approve a waiting call, and go on with its turn'),
  deny: text('id', 'deny a waiting call, and go on with its turn'),
  json: toggle('print JSON, for scripts'),
  yes: toggle('accept the plan unasked; the calls of members still follow --autonomy'),
  maxAgents: whole('the most members (default: 8)', 1),
  top: whole('how many passages (default: 5)', 1),
  embedder: text('provider:name', 'search by meaning too, such as ollama:nomic-embed-text'),
  tenant: text('id', "only this tenant's sessions"),
  entries: toggle("one session's journal entries, for replayModel(), instead of records"),
  head: text('hash', 'a hash that an earlier verify printed, which the chain must still hold'),
  scope: text('file', 'the scope, as YAML or JSON'),
  actions: list('names', 'the tools to allow, such as file_read,git_*'),
  targets: list('patterns', 'what calls may act on'),
  maxCalls: whole('the most calls in a session', 0),
  forget: toggle('forget the remembered model'),
  call: toggle('also ask the model for one short reply, which a vendor charges for'),
} as const;

export type FlagName = keyof typeof FLAGS;

/** The flags of a command, from its command line or their environment twins. */
export type Flags = { readonly [Name in FlagName]?: ReturnType<(typeof FLAGS)[Name]['read']> };

export const spelt = (name: string): string => name.replace(/[A-Z]/g, '-$&').toLowerCase();
export const twinOf = (name: FlagName): string => `BEHALF_${spelt(name).replaceAll('-', '_').toUpperCase()}`;

/** Rewords the server's error, which names options such as `allowPublic`, for someone who types `--allow-public`. */
export const inFlagWords = (message: string): string =>
  message.replace(/(?<=\s)[a-z]+[A-Z][a-zA-Z]+\b/g, (word) => (Object.hasOwn(FLAGS, word) ? `--${spelt(word)}` : word));

/** Gives a command its flags. One that the command line leaves out is read from its twin, unless that is blank. */
export function addFlags(command: Command, names: readonly FlagName[]): Command {
  for (const name of names) {
    const { value, about, read }: Flag<unknown> = FLAGS[name];
    const option = new Option(`--${spelt(name)}${value ? ` <${value}>` : ''}`, about);
    command.addOption(value ? option.argParser(read) : option);
  }
  return command.hook('preAction', () => {
    for (const name of names) {
      const twin = process.env[twinOf(name)]?.trim();
      if (!twin || command.getOptionValue(name) !== undefined) continue;
      try {
        command.setOptionValueWithSource(name, FLAGS[name].read(twin), 'env');
      } catch (error) {
        if (!(error instanceof InvalidArgumentError)) throw error;
        command.error(`error: ${twinOf(name)}='${twin}' is invalid. ${error.message}`);
      }
    }
  });
}
