import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { AgentServer } from '@behalf/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { connect, http, obedient, range, serve, write } from '../../test/harness.js';

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

/** The statuses of an API request and of an upgrade with the same headers. */
async function statuses(server, extra: object, query = '') {
  const headers = { authorization: `Bearer ${server.token}`, ...extra };
  const plain = await http(server, 'GET', `/api/sessions${query}`, { headers });
  return [plain.status, (await http(server, 'GET', `/chat${query}`, { headers: { ...headers, ...UPGRADE } })).status];
}

const builder = () => AgentServer.builder().llmClientSupplier(obedient);

describe('the token', () => {
  test.each([undefined, ''])('is generated when it is %j, and a 401 says where to find it', async (token) => {
    const { server } = await serve((each) => each.token(token));
    expect(server.token).toMatch(/^[\w-]{43}$/);
    expect(await statuses(server, {})).toEqual([200, 101]);
    for (const authorization of ['', 'Bearer ', 'Bearer wrong', server.token])
      expect(await statuses(server, { authorization })).toEqual([401, 401]);
    const refusal = await http(server, 'GET', '/metrics');
    expect([refusal.status, refusal.headers['www-authenticate']]).toEqual([401, 'Bearer']);
    expect(refusal.json.message).toContain('server.token');
    for (const path of ['/health', '/health/live', '/health/ready'])
      expect((await http(server, 'GET', path)).status).toBe(200);
  });

  test('is taken as a subprotocol, which is not echoed, and never from the URL', async () => {
    const { server, logs } = await serve((each) => each.logLevel('debug'));
    const offer = (token: string) => ({
      ...UPGRADE,
      'sec-websocket-protocol': `behalf.token.${Buffer.from(token).toString('base64url')}, behalf.v1`,
    });
    const { status, headers } = await http(server, 'GET', '/chat', { headers: offer(server.token) });
    expect([status, headers['sec-websocket-protocol']]).toEqual([101, 'behalf.v1']);
    expect((await http(server, 'GET', '/chat', { headers: offer('wrong') })).status).toBe(401);
    expect(await statuses(server, { authorization: '' }, `?token=${server.token}`)).toEqual([401, 401]);
    expect(JSON.stringify(logs)).not.toContain(server.token);
  });

  test('can be turned off on loopback, where foreign pages are still refused', async () => {
    const { server } = await serve((each) => each.token(false));
    expect(await statuses(server, { authorization: '' })).toEqual([200, 101]);
    expect(await statuses(server, { origin: 'https://other.test' })).toEqual([403, 403]);
  });

  test('must be explicit, with allowPublic, for any host but loopback', () => {
    expect(() => builder().host('0.0.0.0').token('secret').build()).toThrow(/allowPublic/);
    expect(() => builder().host('127.other.test').token('secret').build()).toThrow(/allowPublic/);
    expect(() => builder().host('').build()).toThrow(/not a name/);
    for (const token of [undefined, '', false as const])
      expect(() => builder().host('::').allowPublic().token(token).build()).toThrow(/explicit token/);
    const open = builder().host('0.0.0.0').allowPublic().token('secret');
    expect(open.build().running).toBe(false);
    expect(() => open.autonomy('SUPERVISED').build()).toThrow(/maxAutonomy, which is CAUTIOUS/);
  });
});

describe('Host and Origin', () => {
  test('refuse foreign pages and null, and admit native clients and listed pages', async () => {
    const { server } = await serve((each) => each.allowedOrigins('https://App.example.test/'));
    for (const origin of [
      'https://other.test',
      'null',
      '',
      'http://localhost:1',
      'https://app.example.test.other.test',
      'http://app.example.test',
    ])
      expect(await statuses(server, { origin })).toEqual([403, 403]);
    for (const origin of [server.url, `http://localhost:${server.port}`, 'https://app.example.test'])
      expect(await statuses(server, { origin })).toEqual([200, 101]);
    const headers = { origin: 'https://app.example.test', 'access-control-request-headers': 'authorization' };
    const preflight = await http(server, 'OPTIONS', '/api/sessions', { headers });
    expect([preflight.status, preflight.headers['access-control-allow-origin']]).toEqual([204, headers.origin]);
  });

  test('refuse a foreign name that points here, even when the two agree', async () => {
    const { server } = await serve((each) => each.allowedHosts('agents.test'));
    for (const name of ['other.test', 'localhost.other.test', '127.0.0.1.other.test']) {
      const host = `${name}:${server.port}`;
      expect(await statuses(server, { host, origin: `http://${host}` })).toEqual([403, 403]);
      expect(await statuses(server, { host })).toEqual([403, 403]);
    }
    expect(await statuses(server, { host: 'agents.test', origin: 'https://agents.test' })).toEqual([200, 101]);
  });
});

describe('users', () => {
  const people = {
    ann: { user: 'ann', tenant: 'a' },
    bob: { user: 'bob', tenant: 'a' },
    twin: { user: 'ann', tenant: 'b' },
  };
  const authenticate = ({ headers }) => people[headers.authorization?.slice(7)];

  test("can neither see, drive nor approve another's session", async () => {
    const { server, api } = await serve((each) => each.authenticate(authenticate));
    const [ann, bob] = await Promise.all(
      ['ann', 'bob'].map((name) => connect(server, { authorization: `Bearer ${name}` })),
    );
    const [{ approvalId }] = (await ann.chat(write('a.txt'))).pending;
    const fields = {
      message: 'x',
      task: 'x',
      approvalId,
      approved: true,
      level: 'FULL_AUTO',
      role: 'tester',
      agentId: 'assistant',
      text: 'x',
      id: 'x',
    };
    const types =
      'attach chat team approval_response cancel set_autonomy agent_add agent_switch agent_remove agent_list document_add document_remove document_list';
    for (const type of types.split(' ')) expect((await bob.ask(type, fields, 'error')).code).toBe('NOT_FOUND');
    const requests = [
      ['GET', '/api/sessions/s'],
      ['GET', '/api/sessions/s/audit'],
      ['GET', '/api/sessions/s/source?documentId=x'],
      ['GET', '/api/search?sessionId=s&q=x'],
      ['DELETE', '/api/sessions/s'],
      ['PATCH', '/api/sessions/s', { title: 'Mine' }],
      ['POST', '/api/sessions', { id: 's' }],
      ['POST', '/api/sessions/s/cancel'],
      ['POST', '/api/index', { sessionId: 's', path: '.' }],
      ['POST', '/api/agui', { threadId: 's', runId: 'r', messages: [{ role: 'user', content: 'x' }] }],
    ];
    for (const [method, path, body] of requests)
      expect([path, (await api(method, path, body, 'bob')).status]).toEqual([path, 404]);
    expect((await api('GET', '/api/sessions', undefined, 'bob')).json.sessions).toEqual([]);
    expect((await api('PUT', '/api/model', { id: 'a:1' }, 'bob')).status).toBe(403);
    expect((await api('GET', '/api/sessions', undefined, 'nobody')).status).toBe(401);

    const twin = await connect(server, { authorization: 'Bearer twin' });
    expect((await twin.ask('attach', {}, 'attached')).session.seq).toBe(0);
    expect((await ann.decide(approvalId, true)).receipt).toMatchObject([{ approver: 'ann', outcome: 'ok' }]);
    expect((await api('GET', '/api/sessions/s/audit', undefined, 'ann')).json.records).toMatchObject([{ tenant: 'a' }]);
    expect([...bob.events(), ...twin.events()]).toEqual([]);
  });

  test('cannot approve or go on over an open socket once their token is revoked', async () => {
    const tokens = new Set(['Bearer old', 'Bearer new']);
    const { server, workspace } = await serve((each) =>
      each.authenticate(({ headers }) => (tokens.has(headers.authorization) ? { user: 'ann' } : undefined)),
    );
    const stale = await connect(server, { authorization: 'Bearer old' });
    const [{ approvalId }] = (await stale.chat(write('a.txt'))).pending;
    tokens.delete('Bearer old');
    stale.send('approval_response', { approvalId, approved: true });
    stale.send('cancel');
    expect([await stale.closed, existsSync(join(workspace, 'a.txt'))]).toEqual([3000, false]);
    expect((await (await connect(server, { authorization: 'Bearer new' })).decide(approvalId, true)).status).toBe(
      'done',
    );
  });

  test.each([
    ['gives nobody', () => undefined, 3000],
    ['gives another user', () => people.bob, 3000],
    ['keeps throwing', () => Promise.reject(new Error('The token has expired.')), 1013],
  ])('stop watching after a heartbeat when authenticate %s', async (_, lapsed, code) => {
    let answer = () => people.ann;
    const { server } = await serve((each) => each.heartbeat(300).authenticate(() => answer()));
    const watcher = await connect(server);
    await watcher.ask('attach', {}, 'attached');
    answer = lapsed;
    expect(await watcher.closed).toBe(code);
  });

  test('cost authenticate one call for a run of frames, and another once its answer is old', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const authenticate = vi.fn(() => people.ann);
    const client = await connect((await serve((each) => each.authenticate(authenticate))).server);
    for (const _ of range(1, 10)) await client.ask('agent_list', {}, 'agents');
    expect(authenticate).toHaveBeenCalledTimes(1);
    authenticate.mockReturnValue(undefined);
    vi.advanceTimersByTime(5_000);
    client.send('chat', { message: 'Too late' });
    expect([await client.closed, client.events()]).toEqual([3000, []]);
  });

  test('keep their socket, and their frames keep their order, when authenticate fails for a moment', async () => {
    const authenticate = vi.fn(() => people.ann);
    const client = await connect((await serve((each) => each.authenticate(authenticate))).server);
    const [{ approvalId }] = (await client.chat(write('a.txt'))).pending;
    authenticate.mockRejectedValueOnce(new Error('The directory is away.'));
    client.send('approval_response', { approvalId, approved: true });
    expect((await client.chat('next')).receipt).toMatchObject([{ outcome: 'ok' }]);
    expect((await client.next('run-end')).result.text).toBe('You said next');
  });

  test('need the token as well when one is set, and are refused when authenticate is at fault', async () => {
    const { server } = await serve((each) =>
      each.token('secret').authenticate(({ headers }) => JSON.parse(`${headers['x-user']}`)),
    );
    expect(await statuses(server, { 'x-user': '{"user":"ann"}' })).toEqual([200, 101]);
    expect(await statuses(server, { 'x-user': '{"user":"ann"}', authorization: '' })).toEqual([401, 401]);
    for (const answer of ['{"user":"ann","tenantId":"a"}', 'true', 'not JSON'])
      expect(await statuses(server, { 'x-user': answer })).toEqual([500, 500]);
  });
});

test('only paths inside the allowlist are indexed, after links are resolved', async () => {
  const root = temporaryFolder({ 'ws/a.md': 'inside', 'ws2/b.md': 'outside' });
  symlinkSync(join(root, 'ws2'), join(root, 'ws/out'));
  const { api } = await serve(undefined, join(root, 'ws'));
  const status = async (path: string) => (await api('POST', '/api/index', { sessionId: 's', path })).status;
  for (const path of ['..', '../ws2', join(root, 'ws2'), 'out', 'out/b.md', 'out/missing', '../missing'])
    expect([path, await status(path)]).toEqual([path, 403]);
  expect([await status('missing'), await status('a\0'), await status('.')]).toEqual([404, 400, 200]);
});

test('a static folder needs no token, is compressed, cannot be framed, and gives away nothing beside it', async () => {
  const script = 'console.log(1);\n'.repeat(500);
  const root = temporaryFolder({
    'site/index.html': '<h1>Console</h1>',
    'site/assets/app-Ab12Cd34.js': script,
    'site/.env': 'hidden',
    'private.txt': 'hidden',
  });
  const { server } = await serve((each) => each.staticFolder(join(root, 'site')));
  const page = await http(server, 'GET', '/');
  expect([page.text, page.headers['x-frame-options'], page.headers['cache-control']]).toEqual([
    '<h1>Console</h1>',
    'DENY',
    'no-cache',
  ]);
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  const asset = await http(server, 'GET', '/assets/app-Ab12Cd34.js', { headers: { 'accept-encoding': 'gzip' } });
  expect([`${gunzipSync(asset.bytes)}`, asset.headers['cache-control']]).toEqual([
    script,
    expect.stringContaining('immutable'),
  ]);
  expect((await http(server, 'GET', '/sessions/1', { headers: { accept: 'text/html' } })).text).toBe(page.text);
  for (const path of ['/.env', '/%2eenv', '/../private.txt', '/%2e%2e/private.txt', '/..%2fprivate.txt', '/missing.js'])
    expect([path, (await http(server, 'GET', path)).status]).toEqual([path, expect.toBeOneOf([400, 404])]);
  expect((await http(server, 'GET', '/api/sessions', { headers: { accept: 'text/html' } })).status).toBe(401);
});
