import { existsSync } from 'node:fs';
import { BehalfError, MemoryStore, registry } from '@behalf/core';
import type { Flags } from '../program/flags.js';
import { DataFolder } from './data-folder.js';
import { userPath, workspaceOf } from './paths.js';
import { usageError } from './usage-error.js';

interface StoreLocation {
  readonly kind: 'sqlite' | 'postgres' | 'redis';
  readonly location: string;
  /** Where it is, without credentials. */
  readonly label: string;
}

export function locateStore(flags: Flags): StoreLocation {
  const location = flags.store?.trim() ?? new DataFolder(flags).storeOf(workspaceOf(flags));
  // One letter before the colon is a Windows drive.
  const scheme = /^([a-z][a-z\d+-]+):/i.exec(location)?.[1]?.toLowerCase();
  if (!scheme) return { kind: 'sqlite', location: userPath(location), label: userPath(location) };
  const label = location.replace(/\/\/.*@/, '//').replace(/\?.*/, '');
  if (scheme === 'postgres' || scheme === 'postgresql') return { kind: 'postgres', location, label };
  if (scheme === 'redis' || scheme === 'rediss') return { kind: 'redis', location, label };
  throw usageError(
    `--store does not know "${scheme}:". Give the path of a SQLite file, or a postgres:// or redis:// URL.`,
  );
}

/** Opens the store, hands it to `work`, and closes it. One that cannot be reached fails before the work starts. */
export async function withStore<Result>(flags: Flags, work: (store: MemoryStore) => Promise<Result>): Promise<Result> {
  const { kind, location } = locateStore(flags);
  const store = new MemoryStore((await registry.get('store', kind))(location));
  try {
    await store.journal.ledger.get('');
    return await work(store);
  } finally {
    await store.close();
  }
}

/** Like `withStore`, for readers: a mistyped path must not become an empty store in which all is well. */
export function withExistingStore<Result>(
  flags: Flags,
  work: (store: MemoryStore) => Promise<Result>,
): Promise<Result> {
  const { kind, location } = locateStore(flags);
  if (kind !== 'sqlite' || existsSync(location)) return withStore(flags, work);
  throw new BehalfError(
    'NOT_FOUND',
    flags.store
      ? `The store ${location} does not exist. Check the path.`
      : `Nothing is recorded for the workspace ${workspaceOf(flags)}. Name another with --workspace, or a store with --store.`,
  );
}
