import { AgentBuilder, AuthorityScope, type LLMClient, LocalIdentityProvider, type MemoryStore } from '@behalf/core';
import { seal, sessionDigest } from '@behalf/core/spi';
import { scriptedModel } from '@behalf/core/testing';
import { openai } from '@behalf/openai';
import Libsql from 'libsql';
import { describe, expect, test } from 'vitest';
import { listen } from '../support/http.js';
import { KINDS, openStore, useServices } from './support/stores.js';

const { services, newLocation } = useServices();
const KEY = { tenant: '', agent: 'desk', id: 's' };
const IDENTITY_SECRET = 'identity-secret-5f1d0c9a77b24e38';

const agentOn = (store: MemoryStore, model: LLMClient = scriptedModel(() => 'Noted.')) =>
  AgentBuilder.create()
    .id('desk')
    .systemPrompt('Take notes.')
    .llm(model)
    .principalProvider(new LocalIdentityProvider({ secret: IDENTITY_SECRET }))
    .authorityScope(AuthorityScope.unrestricted())
    .memoryStore(store);

describe.each(KINDS)('%s', (kind) => {
  /** A session of three turns, and the means to change it as somebody with access to the database could. */
  async function recorded() {
    const location = await newLocation(kind);
    const store = openStore(kind, location);
    const session = await agentOn(store).build().session('s');
    for (const text of ['Pay 10', 'Pay 20', 'Pay 30']) await session.send(text);
    const rows = (await store.journal.readSealed?.(KEY)) ?? [];

    /** Without a replacement, it removes the entry. */
    async function tamper(seq: number, next?: { body: string; hash: string }) {
      if (kind === 'redis') {
        const list = `behalf:entries:${sessionDigest(KEY)}`;
        await services.redis.command(['LSET', list, `${seq - 1}`, next ? next.hash + next.body : 'gone'], location);
        await services.redis.command(['LREM', list, '1', 'gone'], location);
        return;
      }
      const table = kind === 'sqlite' ? 'entries' : 'behalf_entries';
      const change = next ? `UPDATE ${table} SET body = '${next.body}', hash = '${next.hash}'` : `DELETE FROM ${table}`;
      if (kind === 'sqlite') new Libsql(location).exec(`${change} WHERE seq = ${seq}`);
      else await services.postgres.sql(`${change} WHERE seq = ${seq}`, location);
    }
    function rowWith(text: string) {
      return rows.find(({ body }) => body.includes(text)) ?? expect.unreachable();
    }
    return { session, rows, rowWith, tamper, reopen: () => agentOn(store).build().session('s') };
  }

  test('names the first of two altered entries', async () => {
    const { session, rows, rowWith, tamper } = await recorded();
    expect(await session.verify()).toEqual({ status: 'intact', entries: rows.length, hash: rows.at(-1)?.hash });
    for (const row of [rowWith('Pay 30'), rowWith('Pay 20')]) {
      await tamper(row.seq, { ...row, body: row.body.replace('Pay', 'Owe') });
    }
    expect(await session.verify()).toMatchObject({ status: 'altered', seq: rowWith('Pay 20').seq });
  });

  test('finds an altered entry whose own hash was made to fit, at the entry after it', async () => {
    const { session, rows, rowWith, tamper } = await recorded();
    const { seq, body } = rowWith('Pay 20');
    const forged = seal(rows[seq - 2] ?? expect.unreachable(), [JSON.parse(body.replace('Pay', 'Owe'))]);
    await tamper(seq, forged.rows[0]);
    expect(await session.verify()).toMatchObject({ status: 'altered', seq: seq + 1 });
  });

  test.each(['middle', 'end'])('names an entry removed from the %s, and refuses to run on the rest', async (where) => {
    const { session, rows, tamper, reopen } = await recorded();
    const seq = where === 'end' ? rows.length : 4;
    await tamper(seq);
    expect(await session.verify()).toMatchObject({ status: 'altered', seq });
    await expect(reopen()).rejects.toMatchObject({
      code: 'JOURNAL_DAMAGED',
      message: expect.stringContaining(`Entry ${seq} `),
    });
  });

  test('refuses a session with an entry of a newer format', async () => {
    const { rowWith, tamper, reopen } = await recorded();
    const row = rowWith('Pay 30');
    await tamper(row.seq, { ...row, body: row.body.replace('"v":1', '"v":2') });
    await expect(reopen()).rejects.toMatchObject({ code: 'JOURNAL_TOO_NEW' });
  });

  test('keeps the same session id apart for two tenants, and deletes one alone', async () => {
    const store = openStore(kind, await newLocation(kind));
    const sessionOf = (tenant: string) => agentOn(store).tenantId(tenant).build().session('s');
    for (const tenant of ['acme', 'ACME']) await (await sessionOf(tenant)).send(`From ${tenant}`);
    await (await sessionOf('acme')).delete();
    expect(await (await sessionOf('acme')).history()).toEqual([]);
    expect(await (await sessionOf('ACME')).history()).toMatchObject([{ content: 'From ACME' }, { role: 'assistant' }]);
  });

  test('holds no key, even one that the endpoint repeats in its error', async () => {
    const apiKey = 'sk-test-0123456789abcdefghijklmnop';
    const { url } = await listen((request, response) => {
      const message = `Rejected credentials: ${request.headers.authorization}`;
      response.writeHead(401, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
    });
    const store = openStore(kind, await newLocation(kind));
    const agent = agentOn(store, openai('test-model', { apiKey, baseURL: url })).build();
    expect((await (await agent.session('s')).send('Hello')).status).toBe('error');

    const stored = JSON.stringify([await store.journal.readSealed?.(KEY), await store.journal.ledger.list('')]);
    expect(stored).toContain('Rejected credentials');
    for (const secret of [apiKey, IDENTITY_SECRET]) expect(stored).not.toContain(secret);
  });
});
