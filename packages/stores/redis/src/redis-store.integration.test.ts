import { setLogger } from '@behalf/core';
import { EMPTY_HEAD } from '@behalf/core/spi';
import { journalConformance } from '@behalf/core/testing';
import { RedisStore } from '@behalf/redis';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { append, messagesOf, sessionKey, write } from '../../../../tests/durability/support/journals.js';
import { startRedis } from '../../../../tools/services/redis.mjs';

const redis = await startRedis();
afterAll(() => redis.close());

for (const { name, run } of journalConformance(() => new RedisStore(redis.url).journal)) test(name, run);

async function newJournal() {
  const url = await redis.createDatabase();
  const { journal } = new RedisStore(url);
  onTestFinished(() => journal.close());
  return { url, journal };
}

test('leaves no key of a deleted session, or of one that was only claimed', async () => {
  const { url, journal } = await newJournal();
  await write(journal, 's', 'a', 'b');
  await journal.delete(sessionKey('s'));
  await journal.claim(sessionKey('empty'), 'writer', 1000);
  await journal.release(sessionKey('empty'), 'writer');
  expect(await redis.command(['KEYS', '*'], url)).toBe('behalf:schema');
});

test('commits nothing when the server is out of memory, and goes on once it has room', async () => {
  const { journal } = await newJournal();
  await journal.claim(sessionKey('s'), 'writer', 60_000);
  await redis.command(['CONFIG', 'SET', 'maxmemory', '1']);
  const refused = await append(journal, 's', EMPTY_HEAD, ['refused']).catch((error) => error);
  await redis.command(['CONFIG', 'SET', 'maxmemory', '0']);
  expect(refused.code).toBe('STORE_FULL');
  await append(journal, 's', EMPTY_HEAD, ['kept']);
  expect(await messagesOf(journal, 's')).toEqual(['kept']);
});

test('goes on when the server forgets its scripts', async () => {
  const { journal } = await newJournal();
  await write(journal, 's', 'a');
  await redis.command(['SCRIPT', 'FLUSH']);
  await write(journal, 's', 'b');
  expect(await messagesOf(journal, 's')).toEqual(['a', 'b']);
});

test('finds a match far down a listing that has a limit', async () => {
  const { journal } = await newJournal();
  await Promise.all(Array.from({ length: 100 }, (_, id) => write(journal, `${id}`, 'x')));
  const last = (await journal.list()).at(-1);
  expect(await journal.list({ id: last?.id, limit: 1 })).toEqual([last]);
});

test('warns of a server that can forget commits, and of no other', async () => {
  const warnings: string[] = [];
  setLogger((_, { message }) => warnings.push(message));
  onTestFinished(() => setLogger());
  await (await newJournal()).journal.list();
  expect(warnings).toEqual([]);
  await redis.command(['CONFIG', 'SET', 'appendfsync', 'everysec']);
  await (await newJournal()).journal.list();
  await redis.command(['CONFIG', 'SET', 'appendfsync', 'always']);
  expect(warnings).toEqual([expect.stringContaining('(appendfsync everysec)')]);
});

test('refuses a database name, which would be taken for database 0', () => {
  expect(() => new RedisStore(`${redis.url}/shop`)).toThrow('database number');
});

test('refuses keys that a newer release made', async () => {
  const { url, journal } = await newJournal();
  await redis.command(['SET', 'behalf:schema', '2'], url);
  await expect(journal.list()).rejects.toMatchObject({ code: 'STORE_TOO_NEW' });
});
