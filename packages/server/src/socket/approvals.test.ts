import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BehalfError, registry, setLogger, tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { plugin as intelligence } from '@behalf/intelligence';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { calls, range, serve, sqlite, until, write } from '../../test/harness.js';

async function paused(configure = undefined) {
  const served = await serve(configure);
  const client = await served.connect();
  const result = await client.chat(write('a.txt'));
  expect(result.status).toBe('pending');
  const file = join(served.workspace, 'a.txt');
  return { ...served, client, file, approvalId: result.pending[0].approvalId };
}

describe('an approval', () => {
  test('shows the risk and a diff, and the call runs only once it is given', async () => {
    const { client, file, approvalId, api } = await paused((builder) => builder.store(sqlite()));
    const asked = client.events().find(({ type }) => type === 'approval-required');
    expect(asked).toMatchObject({ approvalId, toolName: 'file_write', risk: 'WRITE', preview: { kind: 'diff' } });
    expect(existsSync(file)).toBe(false);
    expect((await client.decide(approvalId, true)).receipt).toMatchObject([{ outcome: 'ok', approver: 'owner' }]);
    expect(readFileSync(file, 'utf8')).toBe('hello');
    expect((await api('GET', '/api/sessions/s/audit')).json).toMatchObject({
      chain: { status: 'intact' },
      records: [{ action: 'file_write', decision: 'allow', approver: 'owner', outcome: 'ok' }],
    });
  });

  test('that is denied tells the model why', async () => {
    const { client, file, approvalId } = await paused();
    await client.decide(approvalId, false, { reason: 'wrong file' });
    expect(client.events().find(({ type }) => type === 'tool-call-end')).toMatchObject({
      outcome: 'denied',
      result: expect.stringContaining('wrong file'),
    });
    expect(existsSync(file)).toBe(false);
  });

  test('cannot be made up, answered from another session, or given for other input', async () => {
    const { client, file, approvalId, workspace } = await paused();
    for (const fields of [{ approvalId: 'made-up' }, { approvalId, sessionId: 'other' }])
      expect((await client.ask('approval_response', { approved: true, ...fields }, 'error')).code).toBe(
        'UNKNOWN_APPROVAL',
      );
    expect((await client.ask('approval_response', { approvalId, approved: 'yes' }, 'error')).code).toBe(
      'INVALID_MESSAGE',
    );
    expect(existsSync(file)).toBe(false);
    const result = await client.decide(approvalId, true, { input: { path: 'b.txt', content: 'x' }, approver: 'boss' });
    expect(result.receipt).toMatchObject([{ input: { path: 'a.txt' }, approver: 'owner' }]);
    expect(existsSync(join(workspace, 'b.txt'))).toBe(false);
  });

  test('is used once when two sockets answer together', async () => {
    const { client, approvalId, connect } = await paused((builder) => builder.store(sqlite()));
    const other = await connect();
    for (const each of [client, other]) each.send('approval_response', { approvalId, approved: true });
    await client.next('run-end');
    await until(() =>
      expect([...client.frames, ...other.frames].flatMap(({ code }) => code ?? [])).toEqual(['UNKNOWN_APPROVAL']),
    );
    expect(client.events().filter(({ type }) => type === 'tool-call-start')).toHaveLength(1);
  });

  test('is shown again to a socket that attaches after it, with no number', async () => {
    const { client, approvalId, connect } = await paused();
    const later = await connect();
    const { session } = await later.ask('attach', { afterSeq: client.seqs().at(-1) }, 'attached');
    expect(session).toMatchObject({ status: 'pending', pending: [{ approvalId }] });
    expect(later.events()).toMatchObject([{ type: 'approval-required', approvalId }]);
    expect(later.seqs()).toEqual([]);
  });

  test('can be answered after a restart, by the same principal', async () => {
    const file = join(temporaryFolder(), 'sessions.db');
    const before = await paused((builder) => builder.store(sqlite(file)));
    await before.client.decide(before.approvalId, true);
    const { pending } = await before.client.chat(write('b.txt'));
    await before.server.stop();
    const after = await serve((builder) => builder.store(sqlite(file)), before.workspace);
    const client = await after.connect();
    await client.ask('attach', {}, 'attached');
    expect((await client.decide(pending[0].approvalId, true)).status).toBe('done');
    expect(existsSync(join(before.workspace, 'b.txt'))).toBe(true);
    await client.chat(calls(['file_read', { path: 'b.txt' }]));
    const { records } = (await after.api('GET', '/api/sessions/s/audit')).json;
    expect([records.length, new Set(records.map(({ principal }) => principal)).size]).toEqual([3, 1]);
  });

  test('is not carried out by a server in another workspace', async () => {
    const store = sqlite();
    const before = await paused((builder) => builder.store(store));
    await before.server.stop();
    const elsewhere = await serve((builder) => builder.store(store));
    const client = await elsewhere.connect();
    const answer = await client.ask('approval_response', { approvalId: before.approvalId, approved: true }, 'error');
    expect(answer.code).toBe('WRONG_WORKSPACE');
    expect(existsSync(join(elsewhere.workspace, 'a.txt'))).toBe(false);
    expect((await elsewhere.api('GET', '/api/sessions')).json.sessions).toEqual([]);
    expect((await elsewhere.api('GET', '/api/sessions?all')).json.sessions).toMatchObject([{ status: 'pending' }]);
  });

  test('expires by itself as a recorded denial', async () => {
    const { client, file, api } = await paused((builder) => builder.approvalTimeout(100));
    expect(await client.next('approval-decided')).toMatchObject({
      approved: false,
      reason: expect.stringContaining('expired'),
    });
    await client.next('run-end');
    expect((await api('GET', '/api/sessions/s/audit')).json.records).toMatchObject([{ outcome: 'denied' }]);
    expect(existsSync(file)).toBe(false);
  });

  test('that waits costs a starting server no query, and one that expires no listing', async () => {
    const store = sqlite();
    const before = await serve((builder) => builder.store(store));
    const client = await before.connect();
    for (const n of range(1, 20)) await client.chat(write('a.txt'), { sessionId: `s${n}` });
    await before.server.stop();
    const [get, list] = [vi.spyOn(store.journal.ledger, 'get'), vi.spyOn(store.journal, 'list')];
    const after = await serve((builder) => builder.store(store).approvalTimeout(50), before.workspace);
    expect(get.mock.calls.length).toBeLessThan(5);
    list.mockClear();
    await (await after.connect()).ask('chat', { message: write('a.txt') }, 'approval-decided');
    expect(list).not.toHaveBeenCalled();
  });

  test('for a tool that requires confirmation is no cause for a warning', async () => {
    const logged = [];
    setLogger((_, { code }) => logged.push(code));
    const pay = tool({ name: 'pay', description: 'Pays', requiresConfirmation: true, run: () => 'paid' });
    const client = await (await serve((builder) => builder.tools(pay))).connect();
    expect([(await client.chat(calls(['pay', {}]))).status, logged]).toEqual(['pending', []]);
  });

  test("does not renew the agent's scope, which only a new turn does", async () => {
    const { client, file, approvalId } = await paused((builder) => builder.approvalTimeout(0));
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 25 * 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await client.decide(approvalId, true)).receipt).toMatchObject([{ outcome: 'denied' }]);
    expect(existsSync(file)).toBe(false);
    expect((await client.chat(calls(['file_list', {}]))).receipt).toMatchObject([{ outcome: 'ok' }]);
  });

  test('with grantFor covers the same call again, and no other', async () => {
    const { client, approvalId } = await paused();
    await client.decide(approvalId, true, { grantFor: '10m' });
    expect((await client.chat(write('a.txt'))).status).toBe('done');
    expect((await client.chat(write('b.txt'))).status).toBe('pending');
  });

  test('is ended by a cancel', async () => {
    const { client, file, approvalId } = await paused();
    expect((await client.ask('cancel', {}, 'run-end')).result.status).toBe('interrupted');
    expect((await client.ask('approval_response', { approvalId, approved: true }, 'error')).code).toBe(
      'UNKNOWN_APPROVAL',
    );
    expect(existsSync(file)).toBe(false);
  });
});

describe('autonomy', () => {
  const commands = ['ls', 'touch made', 'rm -rf gone', 'sudo ls'];
  test.each([
    ['MANUAL', ['asks', 'asks', 'asks', 'denied']],
    ['CAUTIOUS', ['ok', 'asks', 'asks', 'denied']],
    ['SUPERVISED', ['ok', 'ok', 'asks', 'denied']],
    ['FULL_AUTO', ['ok', 'ok', 'ok', 'denied']],
  ])('%s decides what runs unasked', async (level, expected) => {
    const client = await (await serve()).connect();
    expect((await client.ask('set_autonomy', { level }, 'autonomy_changed')).level).toBe(level);
    const seen = [];
    for (const command of commands) {
      const { status, receipt } = await client.chat(calls(['shell', { command }]));
      seen.push(status === 'pending' ? 'asks' : receipt.at(-1).outcome);
    }
    expect(seen).toEqual(expected);
  });

  test("stays under the operator's maximum, also for a level that was stored before it was lowered", async () => {
    const store = sqlite();
    const before = await serve((builder) => builder.store(store));
    await (await before.connect()).ask('set_autonomy', { level: 'FULL_AUTO' }, 'autonomy_changed');
    const client = await (
      await serve((builder) => builder.store(store).maxAutonomy('CAUTIOUS'), before.workspace)
    ).connect();
    expect((await client.ask('set_autonomy', { level: 'SUPERVISED' }, 'error')).message).toContain('maxAutonomy');
    expect((await client.chat(write('a.txt'))).status).toBe('pending');
  });

  const waiting = { name: 'wait' };
  const writing = { name: 'file_write', input: { path: 'a', content: 'a' } };
  test.each([
    ['step', [{ toolCalls: [waiting] }, { toolCalls: [writing] }]],
    ['call of the same step', [{ toolCalls: [waiting, writing] }, 'Done.']],
  ])('that is lowered in mid-run holds for the next %s', async (_, script) => {
    let release: () => void;
    const wait = tool({
      name: 'wait',
      description: 'Waits',
      risk: 'WRITE',
      run: () => new Promise<string>((done) => (release = () => done('ok'))),
    });
    const model = scriptedModel(script);
    const client = await (
      await serve((builder) =>
        builder
          .llmClientSupplier(() => model)
          .tools(wait)
          .autonomy('FULL_AUTO'),
      )
    ).connect();
    await client.ask('chat', { message: 'go' }, 'tool-call-start');
    await client.ask('set_autonomy', { level: 'CAUTIOUS' }, 'autonomy_changed');
    release();
    expect((await client.next('run-end')).result.status).toBe('pending');
  });
});

test('a short outage of the store before a call neither denies it nor asks about it', async () => {
  const store = sqlite();
  const model = () =>
    scriptedModel(({ messages }) => {
      if (messages.at(-1).role === 'tool') return 'Done.';
      vi.spyOn(store.journal.ledger, 'get').mockRejectedValueOnce(new BehalfError('STORE_UNAVAILABLE', 'Away.'));
      return { toolCalls: [{ name: 'file_list' }] };
    });
  const client = await (await serve((builder) => builder.llmClientSupplier(model).store(store))).connect();
  expect((await client.chat('List')).receipt).toMatchObject([{ outcome: 'ok' }]);
});

describe('a team', () => {
  const planning = () =>
    scriptedModel(({ responseFormat, messages }) => {
      if (responseFormat?.name === 'subtasks')
        return JSON.stringify({
          subtasks: ['write', 'think'].map((name) => ({ name, description: `Do ${name}`, dependencies: [] })),
        });
      if (responseFormat?.name === 'agents')
        return JSON.stringify({
          agents: ['write', 'think'].map((name) => ({ name, role: name, systemPrompt: name, tools: ['file_write'] })),
        });
      if (messages.at(-1).role === 'tool' || !JSON.stringify(messages).includes('You are \\"write\\"'))
        return 'My part is done.';
      return { toolCalls: [{ name: 'file_write', input: { path: 'team.txt', content: 'ours' } }] };
    });

  test("asks for its plan and then for its members' calls, across a restart", async () => {
    registry.use(intelligence);
    const store = sqlite();
    const configure = (builder) => builder.llmClientSupplier(planning).store(store);
    const before = await serve(configure);
    const { result } = await (await before.connect()).ask('team', { task: 'Make a file' }, 'run-end');
    expect(result.pending).toMatchObject([
      { name: 'run_plan', input: { subTasks: [{ name: 'write' }, { name: 'think' }] } },
    ]);
    await before.server.stop();

    const { connect, workspace } = await serve(configure, before.workspace);
    const client = await connect();
    const { pending } = await client.decide(result.pending[0].approvalId, true);
    expect(pending).toMatchObject([{ name: 'file_write', path: ['write'] }]);
    expect((await client.decide(pending[0].approvalId, true)).status).toBe('done');
    expect(readFileSync(join(workspace, 'team.txt'), 'utf8')).toBe('ours');
    const later = await connect();
    await later.ask('attach', {}, 'attached');
    for (const watcher of [client, later]) {
      const thought = watcher.events().filter(({ type, path }) => type === 'text-delta' && path?.[0] === 'think');
      expect(thought.map(({ text }) => text).join('')).toBe('My part is done.');
    }
  });

  test("works at the session's autonomy, which may be raised while its plan waits", async () => {
    registry.use(intelligence);
    const client = await (await serve((builder) => builder.llmClientSupplier(planning))).connect();
    const { result } = await client.ask('team', { task: 'Make a file' }, 'run-end');
    await client.ask('set_autonomy', { level: 'SUPERVISED' }, 'autonomy_changed');
    const { status, receipt } = await client.decide(result.pending[0].approvalId, true);
    expect([status, receipt.map(({ outcome }) => outcome)]).toEqual(['done', ['ok', 'ok']]);
  });

  test('needs its package, and says so', async () => {
    const client = await (await serve()).connect();
    expect(await client.ask('team', { task: 'Do it' }, 'error')).toMatchObject({
      code: 'TEAMS_OFF',
      message: expect.stringContaining('@behalf/intelligence'),
    });
  });
});
