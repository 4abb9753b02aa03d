import type { FlagName, Flags } from './flags.js';

/** Does a command's work, and gives its exit status. */
export type Action = (flags: Flags, words: readonly string[]) => Promise<number>;

/** A command as the help shows it. Its code is loaded only when it runs. */
export type CommandSpec = {
  /** Its name, and its arguments. */
  readonly usage: string;
  readonly about: string;
  readonly examples?: readonly string[];
} & (
  | { readonly flags: readonly FlagName[]; readonly load: () => Promise<Action> }
  /** The first is the default. */
  | { readonly commands: readonly CommandSpec[] }
);

const PLACE: readonly FlagName[] = ['workspace', 'store', 'dataDir'];
const MODEL: readonly FlagName[] = ['model', 'baseUrl', 'apiKey'];
const WORK: readonly FlagName[] = [...PLACE, ...MODEL, 'autonomy', 'hooks'];
const AGENT: readonly FlagName[] = [...WORK, 'agent', 'persona', 'demo'];
const RESUME: readonly FlagName[] = ['session', 'continue'];
const LISTEN: readonly FlagName[] = ['port', 'host', 'token', 'idleTimeout', 'maxAutonomy', 'disableAuth'];
const ALLOW: readonly FlagName[] = ['allowPublic', 'allowedOrigins', 'allowedHosts', 'allowedModels', 'allowedFolders'];
const RECORD: readonly FlagName[] = [...PLACE, 'tenant'];

const AUDIT: readonly CommandSpec[] = [
  {
    usage: 'list [session]',
    about: 'Show every call that was run or refused',
    flags: RECORD,
    load: async () => (await import('../audit/list.js')).listRecords,
  },
  {
    usage: 'sessions',
    about: 'Show the stored sessions',
    flags: [...RECORD, 'json'],
    load: async () => (await import('../audit/list.js')).listSessions,
  },
  {
    usage: 'export [session]',
    about: 'Print the records as JSON Lines',
    flags: [...RECORD, 'entries'],
    examples: ['behalf audit export > records.jsonl', 'behalf audit export 3f9a --entries > session.jsonl'],
    load: async () => (await import('../audit/export.js')).exportRecords,
  },
  {
    usage: 'verify [session]',
    about: 'Check the hash chains, and name the first altered entry',
    flags: [...RECORD, 'head', 'json'],
    load: async () => (await import('../audit/verify.js')).verify,
  },
];

export const COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'serve',
    about: 'Start the server and its web console',
    flags: [...AGENT, ...LISTEN, ...ALLOW, 'builtInAgents', 'heartbeat', 'queue', 'drainTimeout', 'logLevel'],
    examples: [
      'behalf serve --demo',
      'behalf serve --workspace ~/project --model ollama:qwen3:8b',
      'behalf serve --agent agent.ts --store postgres://localhost/behalf',
    ],
    load: async () => (await import('../commands/serve.js')).serve,
  },
  {
    usage: 'worker',
    about: 'Run the turns of a cluster of servers',
    flags: [
      ...PLACE,
      ...MODEL,
      'hooks',
      'agent',
      'persona',
      'builtInAgents',
      'allowedModels',
      'allowedFolders',
      'queue',
      'concurrency',
      'healthPort',
      'host',
      'drainTimeout',
      'logLevel',
    ],
    examples: ['behalf worker --store postgres://db/behalf --queue redis://cache --model ollama:qwen3:8b'],
    load: async () => (await import('../cluster/worker.js')).worker,
  },
  {
    usage: 'chat',
    about: 'Talk to an agent in the terminal',
    flags: [...AGENT, 'role', ...RESUME],
    examples: ['behalf chat --role developer', 'behalf chat --continue', 'behalf chat --persona ~/personas/editor'],
    load: async () => (await import('../commands/chat.js')).chat,
  },
  {
    usage: 'run [task...]',
    about: 'Do one task, print the answer and exit',
    flags: [...AGENT, 'role', ...RESUME, 'approve', 'deny', 'json'],
    examples: [
      'behalf run "Where is the retry limit set?"',
      'git diff | behalf run "Review this change" --json',
      'behalf run "Fix the failing test" --role developer --autonomy supervised',
    ],
    load: async () => (await import('../commands/run.js')).run,
  },
  {
    usage: 'team [task...]',
    about: 'Plan a team for a task, ask once, and run it',
    flags: [...WORK, 'demo', 'maxAgents', 'yes', ...RESUME, 'approve', 'deny', 'json'],
    examples: ['behalf team "Find the untested modules and propose tests for each"'],
    load: async () => (await import('../commands/team.js')).team,
  },
  {
    usage: 'search <query...>',
    about: "Search the workspace's files; needs no model",
    flags: ['workspace', 'top', 'embedder', 'json'],
    examples: ['behalf search retry with backoff', 'behalf search "token refresh" --workspace ~/project --json'],
    load: async () => (await import('../commands/search.js')).search,
  },
  {
    usage: 'audit',
    about: 'List, export and verify the record of what agents did',
    commands: AUDIT,
    examples: ['behalf audit', 'behalf audit export > records.jsonl', 'behalf audit verify'],
  },
  {
    usage: 'replay [session]',
    about: 'Show which past calls a tighter scope would have refused',
    flags: [...RECORD, 'scope', 'actions', 'targets', 'maxCalls', 'json'],
    examples: ["behalf replay --actions 'file_read,git_*'", 'behalf replay --scope scope.yaml'],
    load: async () => (await import('../audit/replay.js')).replay,
  },
  {
    usage: 'model [provider:name]',
    about: 'Show the model in use, or choose one and remember it',
    flags: ['baseUrl', 'forget', 'dataDir'],
    examples: ['behalf model', 'behalf model ollama:qwen3:8b'],
    load: async () => (await import('../commands/model.js')).model,
  },
  {
    usage: 'init [dir]',
    about: 'Make a starter project, or with --persona a persona folder',
    flags: ['persona'],
    examples: ['behalf init my-agent', 'behalf init --persona editor'],
    load: async () => (await import('../commands/init.js')).init,
  },
  {
    usage: 'doctor',
    about: 'Check the setup, and say how to fix what is wrong',
    flags: [...PLACE, ...MODEL, 'hooks', 'persona', 'port', 'call', 'json'],
    load: async () => (await import('../commands/doctor.js')).doctor,
  },
];
