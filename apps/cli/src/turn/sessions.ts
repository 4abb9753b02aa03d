import { randomUUID } from 'node:crypto';
import { BehalfError, Session } from '@behalf/core';
import { spelt, twinOf } from '../program/flags.js';
import { pickSession, shortId } from '../setup/pick-session.js';
import { atMostOne } from '../setup/usage-error.js';
import { typed } from '../terminal/wording.js';
import { approverName } from './approval.js';
import type { Stage } from './stage.js';

/** The flags without which a later command would not go on in the same way. */
const REPEATED = [
  'workspace',
  'dataDir',
  'store',
  'agent',
  'persona',
  'role',
  'model',
  'baseUrl',
  'hooks',
  'autonomy',
] as const;

/**
 * The terminal's sessions are kept apart from a server's, and by workspace and agent even in a shared store, so that
 * a waiting call never runs among other files or other tools.
 */
const ownerOf = ({ workspace, agent }: Stage): { tenant: string; agent: string } => ({
  tenant: agent.tenantId ?? '',
  agent: `terminal:${agent.id}:${workspace}`,
});

export function newSession(stage: Stage, id: string = randomUUID()): Session {
  const { store, agent, hooks } = stage;
  const key = { ...ownerOf(stage), id };
  const whose = { id, tenant: key.tenant, user: approverName() };
  const hooked = { ...agent, middleware: [...agent.middleware, ...(hooks?.around(whose) ?? [])] };
  const session = new Session({ journal: store.journal, key, agent: () => hooked });
  if (hooks) session.subscribe((event) => hooks.observe(whose, event));
  return session;
}

/** The session that the flags name, or a new one. */
export async function openSession(stage: Stage): Promise<Session> {
  const { flags, store, agent, workspace } = stage;
  const wanted = flags.session;
  atMostOne({ '--session': wanted, '--continue': flags.continue });
  if (!wanted && !flags.continue) return newSession(stage);
  const sessions = (await store.sessions(ownerOf(stage))).filter(({ id }) => id.startsWith(wanted ?? ''));
  if (sessions[0]) return newSession(stage, (wanted ? pickSession(sessions, wanted) : sessions[0]).id);
  throw new BehalfError(
    'NOT_FOUND',
    `The agent "${agent.id}" has no ${wanted ? `session "${wanted}"` : 'earlier session'} in ${workspace}. ` +
      'A session goes on with the --workspace and the --role, --agent or --persona that began it; `behalf audit sessions` lists them.',
  );
}

/** The command line that goes on with a session. */
export function commandFor(command: string, session: Session, { flags }: Stage): string {
  const repeated = REPEATED.flatMap((name) => {
    const value = flags[name];
    return value && process.env[twinOf(name)] !== value ? [`--${spelt(name)}`, typed(value)] : [];
  });
  return ['behalf', command, '--session', shortId(session.id), ...repeated].join(' ');
}
