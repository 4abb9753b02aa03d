import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError } from '@behalf/core';
import { codeOf } from '@behalf/core/spi';
import type Libsql from 'libsql';

export const IN_MEMORY = ':memory:';
const LOCK_WAIT_MS = 5000;
const LONGEST_PAUSE_MS = 10;

type Value = string | number | null;

/** `FULL` syncs the commit. A `NORMAL` one survives the death of the process, and is synced by the next `FULL`. */
type Sync = 'FULL' | 'NORMAL';

interface Write {
  readonly sync: Sync;
  /** Runs inside a transaction, and returns what tells the caller once that has committed. */
  run(): () => void;
  fail(error: unknown): void;
}

const busy = (): Error => Object.assign(new Error('database is locked'), { code: 'SQLITE_BUSY' });

/**
 * One connection, which never blocks on a lock and commits the writes of one tick together.
 *
 * The file is attached as `store`, because libsql closes a main database only when its statements are collected,
 * while `DETACH` closes the file at once.
 */
export class Database {
  readonly #connection: Libsql.Database;
  readonly #label: string;
  readonly #statements = new Map<string, Libsql.Statement<[Value[]]>>();
  #queue: Write[] = [];
  #flushing = false;
  #sync: Sync | undefined;

  constructor(connection: Libsql.Database, label: string) {
    this.#connection = connection;
    this.#label = label;
  }

  attach(file: string): void {
    this.exec(`ATTACH '${file.replaceAll("'", "''")}' AS store`);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  /** Never uses libsql's `get`, which after a failure runs again with the old parameters. */
  rows<Row extends readonly Value[]>(sql: string, ...values: Value[]): Row[] {
    return this.#prepared(sql, true).all(values) as Row[];
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#prepared(sql, false).run(values).changes;
  }

  /** Runs `work`, and again while another process holds a lock that it needs, with the event loop free meanwhile. */
  async whenFree<T>(work: () => T): Promise<T> {
    for (let waited = 0, pause = 1; waited < LOCK_WAIT_MS; pause = Math.min(pause + 1, LONGEST_PAUSE_MS)) {
      try {
        return work();
      } catch (error) {
        if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
      }
      await sleep(pause);
      waited += pause;
    }
    throw new BehalfError(
      'STORE_UNAVAILABLE',
      `${this.#label} has been locked by another process for ${LOCK_WAIT_MS / 1000} s. Let that process finish or end it, then try again.`,
    );
  }

  /** Runs `work` on one snapshot. */
  read<T>(work: () => T): Promise<T> {
    return this.whenFree(() => this.#transaction('BEGIN', work));
  }

  /** Runs `work` in the next transaction, and resolves once that has committed. */
  write<T>(sync: Sync, work: () => T): Promise<T> {
    return new Promise((resolve, fail) => {
      const run = (): (() => void) => {
        const result = work();
        return () => resolve(result);
      };
      this.#queue.push({ sync, run, fail });
      if (this.#flushing) return;
      this.#flushing = true;
      setImmediate(() => this.#flush());
    });
  }

  /** Moves the write-ahead log into the file and cuts it to nothing. */
  emptyLog(): Promise<void> {
    return this.whenFree(() => {
      if (this.rows('PRAGMA store.wal_checkpoint(TRUNCATE)')[0]?.[0]) throw busy();
    });
  }

  close(): void {
    this.#statements.clear();
    try {
      this.exec('DETACH store');
    } catch {
      // It was never attached, or a statement that failed holds it until that is collected.
    }
  }

  #prepared(sql: string, returnsRows: boolean): Libsql.Statement<[Value[]]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare<[Value[]]>(sql);
      if (returnsRows) statement.raw();
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #transaction<T>(begin: string, work: () => T): T {
    this.exec(begin);
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.#connection.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  #commit(writes: readonly Write[]): void {
    const sync = writes.some((write) => write.sync === 'FULL') ? 'FULL' : 'NORMAL';
    if (sync !== this.#sync) this.exec(`PRAGMA store.synchronous = ${sync}`);
    this.#sync = sync;
    for (const tell of this.#transaction('BEGIN IMMEDIATE', () => writes.map((write) => write.run()))) tell();
  }

  async #flush(): Promise<void> {
    try {
      await this.whenFree(() => {
        this.#commit(this.#queue);
        this.#take();
      });
    } catch (error) {
      const writes = this.#take();
      // One write that does not fit must not fail the sessions that happened to share its commit.
      const apart = writes.length > 1 && !BehalfError.is(error);
      for (const write of writes) {
        if (apart) this.whenFree(() => this.#commit([write])).catch(write.fail);
        else write.fail(error);
      }
    }
  }

  #take(): Write[] {
    const writes = this.#queue;
    this.#queue = [];
    this.#flushing = false;
    return writes;
  }
}
