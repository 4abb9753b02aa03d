import { resolve } from 'node:path';
import { BehalfError } from '@behalf/core';
import { codeOf, driverJournal, type Fault, type Journal } from '@behalf/core/spi';
import { IN_MEMORY } from './database.js';
import { openStore } from './schema.js';
import { sqliteDriver } from './sqlite-driver.js';

function faultOf(error: unknown): Fault {
  return /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)$/.test(codeOf(error) ?? '') ? 'full' : 'refused';
}

/** A journal in the SQLite file at `path`. */
export function sqliteJournal(path: string): Journal {
  if (!path) {
    throw new BehalfError('STORE_LOCATION_INVALID', 'A SQLite store needs the path of a file, such as "behalf.db".');
  }
  const file = path === IN_MEMORY ? path : resolve(path);
  const label = `The SQLite file ${file}`;
  return driverJournal({ label, faultOf, open: async (signal) => sqliteDriver(await openStore(file, label, signal)) });
}
