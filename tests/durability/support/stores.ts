import { join } from 'node:path';
import type { MemoryStore } from '@behalf/core';
import { PostgresStore } from '@behalf/postgres';
import { RedisStore } from '@behalf/redis';
import { SqliteStore } from '@behalf/sqlite';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { type PostgresService, startPostgres } from '../../../tools/services/postgres.mjs';
import { type RedisService, startRedis } from '../../../tools/services/redis.mjs';
import { type Cleanup, temporaryFolder } from '../../support/folders.js';

const STORES = { sqlite: SqliteStore, postgres: PostgresStore, redis: RedisStore };

export type Kind = keyof typeof STORES;
export const KINDS = ['sqlite', 'postgres', 'redis'] as const;
export const SERVICES = ['postgres', 'redis'] as const;

/** A store that is closed when the test ends. */
export function openStore(kind: Kind, location: string, test: Cleanup = { onTestFinished }): MemoryStore {
  const store = new STORES[kind](location);
  test.onTestFinished(() => store.close());
  return store;
}

/** Runs PostgreSQL and Redis for the tests of one file. */
export function useServices() {
  const services = {} as { postgres: PostgresService; redis: RedisService };
  beforeAll(async () => {
    [services.postgres, services.redis] = await Promise.all([startPostgres(), startRedis()]);
  });
  afterAll(() => Promise.all(Object.values(services).map((service) => service.close())));
  /** The location of an empty store. */
  const newLocation = async (kind: Kind, test?: Cleanup): Promise<string> =>
    kind === 'sqlite' ? join(temporaryFolder({}, test), 'behalf.db') : services[kind].createDatabase();
  return { services, newLocation };
}
