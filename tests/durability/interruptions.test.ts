import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { AgentBuilder, AuthorityScope, BehalfError, LocalIdentityProvider, MemoryStore, tool } from '@behalf/core';
import type { Journal } from '@behalf/core/spi';
import { type Script, scriptedModel } from '@behalf/core/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../support/folders.js';
import { openStore } from './support/stores.js';

const PAY = { toolCalls: [{ name: 'pay' }] };
const OUTAGE = new BehalfError('STORE_UNAVAILABLE', 'The store is down.');
const newJournal = () => openStore('sqlite', join(temporaryFolder(), 'behalf.db')).journal;

function sessionOn(journal: Journal, script: Script, run: () => unknown, idempotent = false) {
  return AgentBuilder.create()
    .id('desk')
    .systemPrompt('Pay.')
    .llm(scriptedModel(script))
    .tools(tool({ name: 'pay', description: 'Pays', input: z.object({}), idempotent, run }))
    .principalProvider(new LocalIdentityProvider())
    .authorityScope(AuthorityScope.of({ id: 'desk' }))
    .memoryStore(new MemoryStore(journal))
    .build()
    .session('s');
}

/** Leaves a session in which a payment was made and its result was not stored. */
async function interrupted(idempotent: boolean) {
  const journal = newJournal();
  const pay = () => void vi.spyOn(journal, 'append').mockRejectedValueOnce(OUTAGE);
  expect((await (await sessionOn(journal, [PAY], pay, idempotent)).send('Pay')).error?.code).toBe(OUTAGE.code);
  return journal;
}

test('an idempotent call whose rerun fails is in doubt, so its repeat needs a person', async () => {
  const pay = vi.fn().mockRejectedValue(new Error('503'));
  const result = await (await sessionOn(await interrupted(true), [PAY], pay, true)).resume();
  expect(result).toMatchObject({ status: 'pending', receipt: [{ outcome: 'unknown' }] });
  expect(pay).toHaveBeenCalledOnce();
});

test('a new message on an interrupted turn reports the call that is in doubt', async () => {
  const pay = vi.fn();
  const result = await (await sessionOn(await interrupted(false), ['Hello'], pay)).send('Hello');
  expect(result).toMatchObject({ status: 'done', receipt: [{ name: 'pay', outcome: 'unknown' }] });
  expect(pay).not.toHaveBeenCalled();
});

test('a scope that cannot be read stops the call and leaves the turn to be resumed', async () => {
  const journal = newJournal();
  const pay = vi.fn();
  const session = await sessionOn(journal, ({ messages }) => (messages.at(-1)?.role === 'tool' ? 'Paid' : PAY), pay);
  const outage = vi.spyOn(journal.ledger, 'get').mockRejectedValue(OUTAGE);
  expect((await session.send('Pay')).error?.code).toBe(OUTAGE.code);
  expect(pay).not.toHaveBeenCalled();
  outage.mockRestore();
  expect(await session.resume()).toMatchObject({ status: 'done', receipt: [{ outcome: 'ok' }] });
});

test('a frozen writer with entries still unsent starts no tool in a turn that another has cancelled', async () => {
  const journal = newJournal();
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const pay = vi.fn();
  const other = await sessionOn(journal, [], pay);
  const frozen: Journal = {
    ...journal,
    async append(key, change) {
      const head = await journal.append(key, change);
      if (!change.entries.some(({ type }) => type === 'tool-start')) return head;
      vi.setSystemTime(Date.now() + 10_000);
      await other.cancel();
      return head;
    },
    // The first call is cleared before the others, whose entries then wait behind its commit.
    ledger: {
      ...journal.ledger,
      get: vi.fn(() => setImmediate(undefined)).mockResolvedValueOnce(undefined),
    },
  };
  const session = await sessionOn(frozen, [{ toolCalls: Array(6).fill({ name: 'pay' }) }], pay);
  expect((await session.send('Pay')).error?.code).toBe('STALE_WRITER');
  expect(pay).not.toHaveBeenCalled();
});
