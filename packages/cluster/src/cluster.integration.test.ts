import { clusterDispatcher, startWorker } from '@behalf/cluster';
import { AuthorityScope } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { PostgresStore } from '@behalf/postgres';
import { AgentServer } from '@behalf/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../../../tools/services/postgres.mjs';
import { startRedis } from '../../../tools/services/redis.mjs';
import { freePort } from '../../../tools/services/service.mjs';
import { order, Site, until } from '../test/site.mjs';

const [postgres, redis] = await Promise.all([startPostgres(), startRedis({ appendonly: 'no' })]);
const sites = [];
afterAll(async () => {
  await Promise.all(sites.map((site) => site.close()));
  await Promise.all([postgres.close(), redis.close()]);
});

async function newSite(queue = redis.url) {
  const site = new Site(await postgres.createDatabase(), queue);
  sites.push(site);
  return site;
}

function watched(session) {
  const events = [];
  session.onEvent((event) => events.push(event));
  const text = () => events.flatMap((event) => (event.type === 'text-delta' ? event.text : [])).join('');
  const ends = () => events.flatMap((event) => (event.type === 'run-end' ? event.result.status : []));
  return Object.assign(session, { events, text, ends });
}

const outcomes = ({ receipt }) => receipt.map(({ outcome }) => outcome).sort();
const inboxes = (site) =>
  postgres.sql("SELECT count(*) FROM behalf_ledger WHERE key LIKE 'cluster/inbox/%'", site.store);

describe('two servers and two workers', () => {
  let site, servers, workers, one, other;
  beforeAll(async () => {
    site = await newSite();
    const two = (role) => Promise.all([0, 1].map(() => site.start(role, { concurrency: 1 })));
    [servers, workers] = await Promise.all([two('server'), two('worker')]);
    [one, other] = servers.map((server) => site.client(server));
  });
  afterAll(() => site.close());

  test('a client that attaches elsewhere in mid-sentence gets the text so far, and then the rest', async () => {
    const release = site.hold('attach');
    const first = watched(one.session('attach'));
    const turn = first.chat(order({ think: 'attach' }));
    await until('the model speaks', first.text);
    const second = watched(other.session('attach'));
    expect(await until('the text is recited', second.text)).toBe('All ');
    release();
    await turn;
    await until('the turn ends', () => second.ends().length);
    expect([first.text(), second.text()]).toEqual(['All done.', 'All done.']);
  });

  test('a cancel through another server ends the running turn, and not the one behind it', async () => {
    const release = site.hold('cancel');
    const session = watched(one.session('cancel'));
    const turns = [session.chat(order({ think: 'cancel' })), session.chat(order())];
    await until('the model speaks', session.text);
    await other.session('cancel').cancel();
    expect((await Promise.all(turns)).map(({ status }) => status)).toEqual(['interrupted', 'done']);
    release();
  });

  test('an approval holds no worker, is answered through any server, and is used once', async () => {
    const asked = await Promise.all(
      [1, 2, 3].map((n) => one.session(`ask${n}`).chat(order({ pay: { ref: `ask${n}`, ask: true } }))),
    );
    await until('no worker is held', async () => (await servers[0].metric('behalf_queue_active')) === 0);
    const [{ approvalId }] = asked[0].pending;
    expect((await other.session('ask1').decide(approvalId, { approve: true })).status).toBe('done');
    await expect(one.session('ask1').decide(approvalId, { approve: true })).rejects.toMatchObject({
      code: 'UNKNOWN_APPROVAL',
    });

    const cancelled = watched(one.session('ask2'));
    await other.session('ask2').cancel();
    await until('the paused turn ends', () => cancelled.ends().includes('interrupted'));
    expect(site.effects('ask').map(({ ref }) => ref)).toEqual(['ask1']);
  });

  test('a budget holds over all workers', async () => {
    const release = site.hold('budget');
    const turns = Array.from({ length: 12 }, (_, n) =>
      (n % 2 ? one : other)
        .session(`budget${n}`)
        .chat(order({ pay: { ref: `budget${n}`, hold: 'budget' } }), { agentId: 'thrifty' }),
    );
    await until('both workers spend', () => new Set(site.effects('budget').map(({ pid }) => pid)).size === 2);
    await until('the rest are counted as waiting', async () => (await servers[1].metric('behalf_queue_depth')) === 10);
    release();
    expect((await Promise.all(turns)).flatMap(outcomes).filter((outcome) => outcome === 'ok')).toHaveLength(5);
    expect(site.effects('budget')).toHaveLength(5);
  });

  test('a revocation from another process stops an approved call', async () => {
    const session = one.session('revoked');
    const { pending } = await session.chat(order({ pay: { ref: 'revoked', ask: true } }), { agentId: 'revocable' });
    const store = new PostgresStore(site.store);
    await AuthorityScope.of({ id: 'revocable' }).keepIn(store).revoke();
    await store.close();
    expect(outcomes(await session.decide(pending[0].approvalId, { approve: true }))).toEqual(['denied']);
    expect(site.effects('revoked')).toEqual([]);
  });

  test("a session's documents and autonomy, set through one server, hold for a turn through another", async () => {
    await one.session('documents').addDocument({ id: 'd', text: 'The kestrel code is 4711.' });
    const session = other.session('documents');
    expect((await session.chat(`What is the kestrel code? ${order({ repeat: true })}`)).text).toContain('4711');
    await one.session('documents').setAutonomy('MANUAL');
    expect((await session.chat(order({ pay: { ref: 'manual' } }))).status).toBe('pending');
  });

  test('a session takes only so many waiting turns, and runs them in order', async () => {
    const release = site.hold('many');
    const session = watched(one.session('many'));
    const messages = Array.from({ length: 34 }, (_, n) => `${n} ${order({ think: 'many' })}`);
    const turns = messages.map((message) => session.chat(message));
    await expect(turns.pop()).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    release();
    await Promise.all(turns);
    expect(session.events.filter(({ type }) => type === 'run-start').map(({ input }) => input)).toEqual(
      messages.slice(0, -1),
    );
  });

  test('deleting a session stops its turn on the worker, and leaves nothing', async () => {
    const release = site.hold('deleted');
    const session = watched(one.session('deleted'));
    const turn = session.chat(order({ think: 'deleted' })).catch(() => {});
    await until('the model speaks', session.text);
    await other.deleteSession('deleted');
    await turn;
    await until('no inbox is left', async () => (await inboxes(site)) === '0');
    expect(await postgres.sql("SELECT count(*) FROM behalf_sessions WHERE id = 'deleted'", site.store)).toBe('0');
    release();
  });

  async function spreadOut(ref) {
    await until('all three members pay', () => site.effects(ref).length === 3);
    const pids = site.effects(ref).map(({ pid }) => pid);
    expect(new Set(pids).size).toBe(2);
    return pids;
  }

  test('the members of a planned team spread over the workers', async () => {
    const release = site.hold('planned');
    const session = one.session('planned');
    const { pending } = await session.team(order({ pay: { ref: 'planned', hold: 'planned' } }));
    const turn = session.decide(pending[0].approvalId, { approve: true });
    await spreadOut('planned');
    release();
    expect(await turn).toMatchObject({ status: 'done', output: { missing: [] } });
    await until('the move is counted', () => servers[0].metric('behalf_members_moved_total'));
  });

  test("a cancel reaches a team's members on other workers", async () => {
    const release = site.hold('halted');
    const turn = one.session('halted').chat(order({ pay: { ref: 'halted', hold: 'halted' } }), { agentId: 'trio' });
    await spreadOut('halted');
    await other.session('halted').cancel();
    expect((await turn).status).toBe('interrupted');
    release();
  });

  test('a worker that drains lets the call of a member finish, and gives the member back', async () => {
    const release = site.hold('leaving');
    const turn = one.session('leaving').chat(order({ pay: { ref: 'leaving', hold: 'leaving' } }), { agentId: 'trio' });
    await spreadOut('leaving');
    const [{ pid: holder }] = site.effects('leaving/a');
    const index = workers.findIndex(({ pid }) => pid !== holder);
    const guest = workers[index];
    guest.signal('SIGTERM');
    await until('it drains', async () => (await guest.get('/health/ready')).status === 503);
    release();
    expect(outcomes(await turn)).toEqual(['ok', 'ok', 'ok']);
    expect(await guest.exited).toEqual([0, null]);
    workers[index] = await site.start('worker', { concurrency: 1 });
  });

  test('a member whose worker dies goes on with its team, and its call is not repeated', async () => {
    const release = site.hold('trio');
    const turn = one.session('trio').chat(order({ pay: { ref: 'trio', hold: 'trio' } }), { agentId: 'trio' });
    const pids = await spreadOut('trio');
    const [{ pid: holder }] = site.effects('trio/a');
    await workers.find(({ pid }) => pid !== holder).end();
    release();
    const result = await turn;
    expect(result.status).toBe('done');
    expect(outcomes(result)).toEqual(pids.map((pid) => (pid === holder ? 'ok' : 'unknown')).sort());
    expect(site.effects('trio')).toHaveLength(3);
  });
});

describe.concurrent('a cluster of its own', () => {
  test('on SIGTERM a worker finishes its call, exits, and leaves the rest of the turn to another', async () => {
    const site = await newSite();
    const [server, first] = await Promise.all([site.start('server'), site.start('worker')]);
    const release = site.hold('drain');
    const turn = site
      .client(server)
      .session()
      .chat(order({ pay: { ref: 'drain', hold: 'drain' } }));
    await until('the call starts', () => site.effects().length);
    first.signal('SIGTERM');
    await until('it is not ready', async () => (await first.get('/health/ready')).status === 503);
    release();
    expect(await first.exited).toEqual([0, null]);
    await site.start('worker');
    expect(await turn).toMatchObject({ status: 'done', receipt: [{ outcome: 'ok' }] });
    expect(await server.metric('behalf_takeovers_total')).toBe(1);
    expect(await server.end('SIGTERM')).toEqual([0, null]);
  });

  test('a step that outlasts the drain is taken again by another worker', async () => {
    const site = await newSite();
    const [server, first] = await Promise.all([site.start('server'), site.start('worker', { drainTimeout: 100 })]);
    const release = site.hold('slow');
    const session = watched(site.client(server).session());
    const turn = session.chat(order({ think: 'slow' }));
    await until('the model speaks', session.text);
    expect(await first.end('SIGTERM')).toEqual([0, null]);
    release();
    await site.start('worker');
    expect(await turn).toMatchObject({ status: 'done', text: 'All done.' });
  });

  test('work that is cancelled while it waits for a worker does nothing, and an unanswered approval expires', async () => {
    const site = await newSite();
    const server = await site.start('server');
    expect(server.log).toContain('no_workers');
    const client = site.client(server);
    const release = site.hold('never');
    const session = watched(client.session());
    const turn = session.chat(order({ think: 'never' }));
    await session.cancel();
    await site.start('worker', { approvalTimeout: 300 });
    expect((await turn).status).toBe('interrupted');
    release();
    await session.chat(order({ pay: { ref: 'late', ask: true } }));
    await until('the approval expires', () => session.ends().length === 3);
    expect([session.ends(), site.effects()]).toEqual([['interrupted', 'pending', 'done'], []]);
  });

  test('while Redis is away, input is kept, even if its server dies, and watchers catch up afterwards', async () => {
    const own = await startRedis({ appendonly: 'no' });
    const site = await newSite(own.url);
    sites.push(own);
    const [doomed, server, worker] = await Promise.all(['server', 'server', 'worker'].map((role) => site.start(role)));
    const client = site.client(server);
    const [watcher, running] = [watched(client.session('kept')), watched(client.session('running'))];
    const release = site.hold('running');
    const turn = running.chat(order({ think: 'running' }));
    await until('the model speaks', running.text);

    await own.stop({ crash: true });
    release();
    for (const node of [server, worker]) {
      expect(await (await node.get('/health/ready')).json()).toEqual({
        status: 'unavailable',
        code: 'QUEUE_UNAVAILABLE',
      });
      expect((await node.get('/health/live')).status).toBe(200);
    }
    expect(await server.metric('behalf_queue_up')).toBe(0);
    await until('the running turn has ended unheard', async () => (await inboxes(site)) === '0');
    site
      .client(doomed)
      .session('kept')
      .chat(order({ pay: { ref: 'kept' } }))
      .catch(() => {});
    await until('the input is stored', async () => (await inboxes(site)) === '1');
    await doomed.end();

    await own.start();
    expect((await turn).status).toBe('done');
    await until('the kept turn ends', () => watcher.ends().length);
    expect([watcher.ends(), running.text(), site.effects().length]).toEqual([['done'], 'All done.', 1]);
    await until('it is ready again', async () => (await server.get('/health/ready')).ok);
    await own.stop({ crash: true });
    expect(await Promise.all([worker.end('SIGTERM'), server.end('SIGTERM')])).toEqual([
      [0, null],
      [0, null],
    ]);
  });

  test('a refusal that is published while Redis is away still reaches its sender', async () => {
    const own = await startRedis({ appendonly: 'no' });
    const site = await newSite(own.url);
    sites.push(own);
    const [server] = await Promise.all([site.start('server'), site.start('worker')]);
    const session = watched(site.client(server).session());
    const release = site.hold('ahead');
    const turn = session.chat(order({ think: 'ahead' }));
    await until('the model speaks', session.text);
    const refusal = session.decide('made-up', { approve: true }).catch((error) => error);
    await until('the verdict is stored', () =>
      postgres.sql("SELECT 1 FROM behalf_ledger WHERE value LIKE '%made-up%'", site.store),
    );
    await own.stop({ crash: true });
    release();
    await until('it has been refused unheard', async () => (await inboxes(site)) === '0');
    await own.start();
    expect([(await turn).status, (await refusal).code]).toEqual(['done', 'UNKNOWN_APPROVAL']);
  });

  test('a turn that kills every worker is given up as an error, and its session goes on', async () => {
    const site = await newSite(await redis.createDatabase());
    const session = site.client(await site.start('server')).session();
    let worker = await site.start('worker');
    const turn = session.chat(order(), { agentId: 'fatal' });
    let deaths = 0;
    while (await Promise.race([worker.exited.then(() => ++deaths < 6), turn.then(() => false)])) {
      // What the dead worker held would otherwise take seconds to run out.
      await postgres.sql('UPDATE behalf_sessions SET lease_until = now()', site.store);
      const locks = await redis.command(['KEYS', '*:lock'], site.queue);
      if (locks) await redis.command(['DEL', ...locks.split('\n')], site.queue);
      worker = await site.start('worker');
    }
    expect(deaths).toBe(4);
    expect(await turn).toMatchObject({ status: 'error', error: { code: 'TURN_CRASHED' } });
    expect(session.seq).toBe(3);
    expect((await session.chat(order())).status).toBe('done');
  });

  test.for(['a member', 'the session'])(
    'a team goes on while the worker of %s is frozen, which adds nothing when it continues',
    async (whose) => {
      const site = await newSite();
      const [server, ...workers] = await Promise.all(
        ['server', 'worker', 'worker'].map((role) => site.start(role, { concurrency: 1 })),
      );
      const release = site.hold('frozen');
      const session = site.client(server).session('frozen');
      const turn = session.chat(order({ pay: { ref: 'frozen', hold: 'frozen' } }), { agentId: 'trio' });
      await until('all three members pay', () => site.effects().length === 3);
      const [{ pid: writer }] = site.effects('frozen/a');
      const frozen = workers.find(({ pid }) => (pid === writer) === (whose === 'the session'));
      expect(site.effects().map(({ pid }) => pid)).toContain(frozen.pid);
      frozen.signal('SIGSTOP');
      release();
      const { status, receipt } = await turn;
      // With the writer frozen, nobody can store the results of the members elsewhere either.
      const expected = site
        .effects()
        .map(({ pid }) => (pid === frozen.pid || frozen.pid === writer ? 'unknown' : 'ok'));
      expect([status, outcomes({ receipt })]).toEqual(['done', expected.sort()]);

      const stored = () => postgres.sql('SELECT count(*) FROM behalf_entries', site.store);
      const before = await stored();
      frozen.signal('SIGCONT');
      expect(await frozen.end('SIGTERM')).toEqual([0, null]);
      expect([await stored(), site.effects().length]).toEqual([before, 3]);
    },
  );

  test('a turn that a lone server left open is finished by the cluster', async () => {
    const site = await newSite();
    const alone = await site.start('alone');
    const release = site.hold('old');
    site
      .client(alone)
      .session('old')
      .chat(order({ pay: { ref: 'old', hold: 'old' } }))
      .catch(() => {});
    await until('the call starts', () => site.effects().length);
    await alone.end();
    release();
    const [server] = await Promise.all([site.start('server'), site.start('worker')]);
    const session = watched(site.client(server).session('old'));
    await until('the turn ends', () => session.ends().length);
    expect([session.ends(), site.effects().length]).toEqual([['done'], 1]);
  });
});

describe('services that are away', () => {
  function builder(url = postgres.url) {
    const store = new PostgresStore(url);
    onTestFinished(() => store.close());
    return bare().store(store);
  }
  const bare = () =>
    AgentServer.builder()
      .llmClientSupplier(() => scriptedModel([]))
      .port(0)
      .handleSignals(false)
      .logLevel('silent');

  test('a wrong URL or a service that cannot be reached fails the start, names the cause and shows no password', async () => {
    const port = await freePort();
    await redis.command(['ACL', 'SETUSER', 'keys-only', 'on', '>hunter2', '~*', 'resetchannels', '+@all']);
    for (const [store, queue, code, words] of [
      [undefined, 'localhost:6379', 'STORE_LOCATION_INVALID', 'redis://'],
      [undefined, `${redis.url}/jobs`, 'STORE_LOCATION_INVALID', 'database number'],
      [undefined, `${redis.url}/999`, 'QUEUE_UNAVAILABLE', 'DB index'],
      [undefined, `redis://:hunter2@127.0.0.1:${port}`, 'QUEUE_UNAVAILABLE', 'ECONNREFUSED'],
      [undefined, `redis://:hunter2@127.0.0.1:${redis.port}`, 'QUEUE_UNAVAILABLE', 'WRONGPASS'],
      [undefined, `redis://127.0.0.1:${redis.port}`, 'QUEUE_UNAVAILABLE', 'NOAUTH'],
      [undefined, `redis://keys-only:hunter2@127.0.0.1:${redis.port}`, 'QUEUE_UNAVAILABLE', 'NOPERM'],
      [`postgres://me:hunter2@127.0.0.1:${port}/db`, redis.url, 'STORE_UNAVAILABLE', 'ECONNREFUSED'],
    ]) {
      const asServer = async () => builder(store).dispatcher(clusterDispatcher(queue)).build().start();
      for (const start of [asServer, () => startWorker(builder(store), { queue })]) {
        const error = await start().catch((thrown) => thrown);
        expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
        expect(error.message).not.toMatch(new RegExp(`hunter2|${redis.password}`));
      }
    }
    await expect(startWorker(bare(), { queue: redis.url })).rejects.toThrow('in memory');
    await expect(startWorker(builder(), { queue: redis.url, concurrency: 0 })).rejects.toThrow('concurrency');
  });

  test('while PostgreSQL is away, input is refused and no node is ready', async () => {
    const site = await newSite();
    const nodes = await Promise.all([site.start('server'), site.start('worker')]);
    const session = site.client(nodes[0]).session();
    await session.ready();
    await postgres.stop();
    await expect(session.chat(order({ pay: { ref: 'refused' } }))).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
    for (const node of nodes) expect((await node.get('/health/ready')).status).toBe(503);
    await postgres.start();
    expect((await session.chat(order({ pay: { ref: 'taken' } }))).status).toBe('done');
    expect(site.effects().map(({ ref }) => ref)).toEqual(['taken']);
  });
});
