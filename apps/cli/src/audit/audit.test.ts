import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  AgentBuilder,
  AuthorityScope,
  type LLMClient,
  LocalIdentityProvider,
  type MemoryStore,
  tool,
} from '@behalf/core';
import { replayModel, scriptedModel } from '@behalf/core/testing';
import { SqliteStore } from '@behalf/sqlite';
import Database from 'libsql';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { User } from '../../test/command.js';

const refund = tool({
  name: 'refund',
  description: 'Refunds',
  input: z.object({ amount: z.number() }),
  run: () => 'sent',
});

function support(model: LLMClient, store?: MemoryStore) {
  const builder = AgentBuilder.create().id('support').llm(model).systemPrompt('Help.').tools(refund);
  if (store) builder.memoryStore(store);
  return builder.principalProvider(new LocalIdentityProvider()).authorityScope(AuthorityScope.unrestricted()).build();
}

/** Replaces the session `ticket-1` with one that makes these refunds, and a call to a tool that does not exist. */
async function record(user: User, ...amounts: number[]) {
  const store = new SqliteStore(join(user.workspace, 'desk.db'));
  const toolCalls = [...amounts.map((amount) => ({ name: 'refund', input: { amount } })), { name: 'erase' }];
  const agent = support(scriptedModel([...toolCalls.map((call) => ({ toolCalls: [call] })), 'Refunded.']), store);
  await (await agent.session('ticket-1')).delete();
  await (await agent.session('ticket-1')).send('Refund me');
  await store.close();
}

async function recorded() {
  const user = new User({ BEHALF_STORE: 'desk.db' });
  await record(user, 20, 500);
  return user;
}

describe('behalf audit', () => {
  it("lists and exports a library program's calls", async () => {
    const user = await recorded();
    const [list, sessions, exported] = await Promise.all([
      user.run('audit'),
      user.json('audit', 'sessions'),
      user.run('audit', 'export'),
    ]);
    expect(list.stdout).toMatch(/ticket-1 +support +refund +ok +autonomy +amount=20\n.*amount=500\n.*erase/);
    expect(sessions.sessions).toMatchObject([{ id: 'ticket-1', status: 'idle', opening: 'Refund me' }]);
    const records = exported.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(records.map(({ decision }) => decision)).toEqual(['allow', 'allow', 'deny']);
  });

  it('exports entries that replay offline', async () => {
    const { stdout } = await (await recorded()).run('audit', 'export', 'tick', '--entries');
    const { text, receipt } = await support(replayModel(stdout)).run('Refund me');
    expect(text).toBe('Refunded.');
    expect(receipt[1]).toMatchObject({ input: { amount: 500 }, outcome: 'ok' });
  });

  it('names the first altered entry', async () => {
    const user = await recorded();
    const db = new Database(join(user.workspace, 'desk.db'));
    const [{ seq }] = db.prepare(`SELECT min(seq) AS seq FROM entries WHERE body LIKE '%"amount":500%'`).all() as [
      { seq: number },
    ];
    db.exec(`UPDATE entries SET body = replace(body, '"amount":500', '"amount":5')`);
    db.close();
    const { status, stdout } = await user.run('audit', 'verify');
    expect(status).toBe(1);
    expect(stdout).toContain(`entry ${seq} is the first that was altered`);
    expect(stdout).toContain('It cannot prove');
  });

  it('catches a rewritten session by a hash that was kept elsewhere', async () => {
    const user = await recorded();
    const [{ hash }] = (await user.json('audit', 'verify')).sessions;
    expect((await user.run('audit', 'verify', 'ticket-1', '--head', hash)).status).toBe(0);
    await record(user, 20);
    expect(await user.run('audit', 'verify', 'ticket-1', '--head', hash)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('REWRITTEN'),
    });
  });

  it('does not pass, or create, a store that is not there', async () => {
    const user = new User();
    expect(await user.run('audit', 'verify', '--store', 'typo.db')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('typo.db does not exist'),
    });
    expect(existsSync(join(user.workspace, 'typo.db'))).toBe(false);
  });
});

describe('behalf replay', () => {
  it('finds the calls that a scope from a file or flags would have refused', async () => {
    const user = await recorded();
    user.write(
      'scope.yaml',
      '\uFEFFinputs:\r\n  refund:\r\n    type: object\r\n    properties: { amount: { maximum: 100 } }\r\n',
    );
    const [byFile, byFlags] = await Promise.all([
      user.json('replay', '--scope', 'scope.yaml'),
      user.run('replay', '--actions', 'file_*'),
    ]);
    expect(byFile).toMatchObject({ ran: 2, refused: [{ record: { input: { amount: 500 } } }] });
    expect(byFlags.stderr).toContain('No recorded call matches "file_*"');
    expect(byFlags.stdout).toContain('would have refused 2 of the 2 calls');
  });

  it.each([
    ['type: Object', /scope\.yaml:3: inputs\.refund\.type: must be among object/],
    ['properties: { amount: { max: 100 } }', /scope\.yaml:3: inputs\.refund\.properties\.amount\.max/],
  ])('refuses an input rule with %s, which would give a wrong result', async (rule, cause) => {
    const user = new User();
    user.write('scope.yaml', `inputs:\n  refund:\n    ${rule}\n`);
    expect((await user.run('replay', '--scope', 'scope.yaml')).stderr).toMatch(cause);
  });

  it('refuses a misspelt field, which would otherwise refuse nothing', async () => {
    const user = await recorded();
    user.write('scope.json', '{\n"action": ["refund"]\n}');
    expect(await user.run('replay', '--scope', 'scope.json')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('scope.json:2: action'),
    });
  });
});
