import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BehalfError } from '@behalf/core';
import { checkSchemaVersion, codeOf } from '@behalf/core/spi';
import { Database, IN_MEMORY } from './database.js';

const SCHEMA_VERSION = 1;
/** "BHLF", in the file's header. */
const APPLICATION_ID = 0x42484c46;

const SCHEMA = `
  CREATE TABLE store.sessions (
    number INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL, agent TEXT NOT NULL, id TEXT NOT NULL,
    seq INTEGER NOT NULL DEFAULT 0, hash TEXT NOT NULL DEFAULT '',
    status TEXT, updated_at INTEGER, wake_at INTEGER,
    writer TEXT, lease_until INTEGER,
    UNIQUE (id, tenant, agent)
  );
  CREATE INDEX store.sessions_by_status ON sessions (status, updated_at);
  CREATE INDEX store.sessions_by_owner ON sessions (tenant, agent, updated_at);
  CREATE TABLE store.entries (position INTEGER PRIMARY KEY, session INTEGER, seq INTEGER, hash TEXT, body TEXT);
  CREATE INDEX store.entries_by_session ON entries (session, seq) WHERE session IS NOT NULL;
  CREATE TABLE store.ledger (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  PRAGMA store.application_id = ${APPLICATION_ID};
  PRAGMA store.user_version = ${SCHEMA_VERSION};`;

// On macOS, only `fullfsync` reaches the disk.
const SETTINGS = `
  PRAGMA store.journal_mode = WAL;
  PRAGMA store.secure_delete = ON;
  PRAGMA store.journal_size_limit = ${16 * 2 ** 20};
  PRAGMA fullfsync = ON;`;

/** Never opens a file that exists: closing it again would drop the locks that this process holds on it. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (statSync(file).isDirectory()) {
      throw new BehalfError('STORE_LOCATION_INVALID', `${file} is a folder. Give the store the path of a file in it.`);
    }
  }
}

/** For a file that came from `touch`, a copy or a backup. */
function makePrivate(file: string): void {
  for (const path of [file, `${file}-wal`, `${file}-shm`]) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && stats.mode & 0o077 && stats.uid === process.getuid?.()) chmodSync(path, stats.mode & 0o700);
  }
}

/** Whether the schema is there. Throws for a file that holds anything else. */
function hasSchema(db: Database, label: string): boolean {
  const number = (sql: string): number => db.rows<[number]>(sql)[0]?.[0] ?? 0;
  if (number('SELECT count(*) FROM store.sqlite_schema') === 0) return false;
  if (number('PRAGMA store.application_id') !== APPLICATION_ID) {
    throw new BehalfError(
      'STORE_LOCATION_INVALID',
      `${label} holds another program's tables. Give the store a file of its own.`,
    );
  }
  checkSchemaVersion(label, number('PRAGMA store.user_version'), SCHEMA_VERSION);
  return true;
}

/** Opens a store's file, and creates it and its tables unless another process gets there first. */
export async function openStore(file: string, label: string, signal: AbortSignal): Promise<Database> {
  const { default: Libsql } = await import('libsql');
  const db = new Database(new Libsql(IN_MEMORY), label);
  signal.addEventListener('abort', () => db.close());
  if (file !== IN_MEMORY) createPrivately(file);
  await db.whenFree(() => db.attach(file));
  const ready = await db.read(() => hasSchema(db, label));
  if (file !== IN_MEMORY) makePrivate(file);
  await db.whenFree(() => db.exec(SETTINGS));
  if (!ready) await db.write('FULL', () => hasSchema(db, label) || db.exec(SCHEMA));
  return db;
}
