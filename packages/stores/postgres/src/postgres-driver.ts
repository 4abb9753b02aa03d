import {
  type Driver,
  type SessionInfo,
  type SessionQuery,
  type SessionRow,
  sessionDigest,
  sessionInfoOf,
} from '@behalf/core/spi';
import type { Database } from './database.js';
import { postgresLedger } from './postgres-ledger.js';
import { INDEXED_LENGTH } from './schema.js';

/** A lease need not wait for the disk: the holder's first append, which it awaits before it acts, syncs it too. */
const UNSYNCED = "set_config('synchronous_commit', 'off', true)";

const ENTRIES = `FROM behalf_entries
  WHERE session = (SELECT number FROM behalf_sessions WHERE digest = $1) AND seq > $2 AND seq <= $3`;

/**
 * The session's own row sorts first, and is read in the same snapshot as its entries. These come some to a row, as
 * lines, because the client's cost is mostly by the row. A body is JSON, which has no line break of its own.
 */
const PAGE = `
  SELECT 0 AS seq, json_build_array(seq, hash, writer)::text FROM behalf_sessions WHERE digest = $1
  UNION ALL SELECT min(seq), string_agg(body, E'\\n' ORDER BY seq) ${ENTRIES} GROUP BY seq / 32 ORDER BY seq`;

const CLAIM = `
  INSERT INTO behalf_sessions AS held (digest, tenant, agent, id, writer, lease_until)
  VALUES ($1, $2, $3, $4, $5, clock_timestamp() + $6 * interval '1 millisecond')
  ON CONFLICT (digest) DO UPDATE SET writer = excluded.writer, lease_until = excluded.lease_until
    WHERE held.writer IS NULL OR held.writer = excluded.writer OR held.lease_until <= clock_timestamp()
  RETURNING seq, hash, ${UNSYNCED}`;

const RELEASE = `
  WITH unused AS (DELETE FROM behalf_sessions WHERE digest = $1 AND writer = $2 AND seq = 0)
  UPDATE behalf_sessions SET writer = NULL WHERE digest = $1 AND writer = $2 AND seq > 0 RETURNING ${UNSYNCED}`;

/** Bodies travel as lines here too, with nothing to escape. */
const COMMIT = `
  WITH advanced AS (
    UPDATE behalf_sessions SET seq = $5, hash = $6, status = $7, updated_at = $8, wake_at = $9, writer = $10
    WHERE digest = $1 AND writer = $2 AND seq = $3 AND hash = $4 RETURNING number
  ), added AS (
    INSERT INTO behalf_entries (session, seq, hash, body)
    SELECT number, $3 + n, hash, body FROM advanced,
      unnest(string_to_array($11, E'\\n'), string_to_array($12, E'\\n')) WITH ORDINALITY AS sealed (hash, body, n)
  )
  SELECT 1 FROM advanced`;

/** A short name equals its indexed part. Testing both would have the planner count the condition twice. */
function condition(column: string, value: string, parameter: string): string {
  const exact = `${column} = ${parameter}`;
  if (column !== 'tenant' && column !== 'agent') return exact;
  const indexed = `left(${column}, ${INDEXED_LENGTH}) = left(${parameter}, ${INDEXED_LENGTH})`;
  return Buffer.byteLength(value) < INDEXED_LENGTH ? indexed : `${indexed} AND ${exact}`;
}

async function list(db: Database, { tenant, agent, id, status, limit }: SessionQuery): Promise<SessionInfo[]> {
  const whole = tenant !== undefined && agent !== undefined && id !== undefined;
  const filters = whole ? { digest: sessionDigest({ tenant, agent, id }), status } : { tenant, agent, id, status };
  const given = Object.entries(filters).flatMap(([column, value]) => (value === undefined ? [] : { column, value }));
  const conditions = given.map(({ column, value }, index) => `AND ${condition(column, value, `$${index + 2}`)}`);
  // Until it has statistics, the planner expects fewer rows than any limit, and fetches and sorts them all. Given a
  // limit that it cannot see, it reads the index in order.
  const sql = `SELECT tenant, agent, id, status, updated_at, wake_at, seq, hash FROM behalf_sessions
    WHERE status IS NOT NULL ${conditions.join(' ')} ORDER BY updated_at DESC LIMIT (SELECT $1::bigint)`;
  return (await db.planned<SessionRow>(sql, limit, ...given.map(({ value }) => value))).map(sessionInfoOf);
}

/** The journal's operations, each in one round trip. */
export function postgresDriver(db: Database): Driver {
  return {
    ledger: postgresLedger(db),
    async page(session, after, last) {
      const rows = await db.prepared<[number, string]>(PAGE, sessionDigest(session), after, last);
      const [own = '[0, "", null]', ...bodies] = rows.flatMap(([, text]) => text.split('\n'));
      const [seq, hash, writer]: [number, string, string | null] = JSON.parse(own);
      return { head: { seq, hash }, writer: writer ?? undefined, bodies };
    },
    async sealed(session, after, last) {
      const sql = `SELECT seq, hash, body ${ENTRIES} ORDER BY seq`;
      const rows = await db.prepared<[number, string, string]>(sql, sessionDigest(session), after, last);
      return rows.map(([seq, hash, body]) => ({ seq, hash, body }));
    },
    async claim(session, writer, ttlMs) {
      const key = [sessionDigest(session), session.tenant, session.agent, session.id];
      const [row] = await db.prepared<[number, string]>(CLAIM, ...key, writer, ttlMs);
      return row && { seq: row[0], hash: row[1] };
    },
    async release(session, writer) {
      await db.prepared(RELEASE, sessionDigest(session), writer);
    },
    async commit(session, { writer, head, rows, next, summary, release }) {
      const expected = [sessionDigest(session), writer, head.seq, head.hash];
      const state = [next.seq, next.hash, summary.status, summary.updatedAt, summary.wakeAt, release ? null : writer];
      const lines = [rows.map(({ hash }) => hash).join('\n'), rows.map(({ body }) => body).join('\n')];
      return (await db.prepared(COMMIT, ...expected, ...state, ...lines)).length > 0;
    },
    list: (query) => list(db, query),
    async delete(session) {
      await db.prepared('DELETE FROM behalf_sessions WHERE digest = $1', sessionDigest(session));
    },
    close: () => db.close(),
  };
}
