import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, type TestContext, test, vi } from 'vitest';
import { KINDS, useServices } from './support/stores.js';
import { linesOf, newWorld } from './support/workers.js';

// Most of these tests only wait for a lease to run out.
vi.setConfig({ maxConcurrency: 12 });
const { newLocation } = useServices();
const YES = { approve: true };

describe.concurrent.each(KINDS)('%s', (kind) => {
  const worldFor = async (context: TestContext) => newWorld(kind, await newLocation(kind, context), context);

  test('an approval outlives its process, and is decided once when two others answer together', async (context) => {
    const world = await worldFor(context);
    const asker = world.start();
    const sessions = ['1', '2', '3', '4', '5'];
    const paused = await Promise.all(sessions.map((id) => asker.ask('send', id, [['effect a', 'child gated b']])));
    await asker.kill();
    const deciders = [world.start(), world.start()];
    for (const { sessionId, pending } of paused) {
      for (const decider of deciders) expect((await decider.ask('inspect', sessionId)).pending).toEqual(pending);
      const answers = await Promise.all(
        deciders.map(({ ask }) => ask('decide', sessionId, pending[0]?.approvalId, YES)),
      );
      expect(answers.map(({ status, error }) => error?.code ?? status).sort()).toEqual(['UNKNOWN_APPROVAL', 'done']);
      expect(world.effects(sessionId)).toEqual(['a', 'b']);
    }
  });

  test("a dead writer's session is free within five seconds, and an idempotent call reruns with its key", async (context) => {
    const world = await worldFor(context);
    const victim = world.start({ halt: { at: 'after effect a', signal: 'SIGKILL' } });
    await expect(victim.ask('send', 's', [['safe a']])).rejects.toThrow('SIGKILL');
    const fiveSeconds = sleep(5000);
    expect(await world.store.sessions({ status: 'running' })).toMatchObject([world.keyOf()]);
    await fiveSeconds;
    expect(await world.store.journal.claim(world.keyOf(), 'probe', 1)).toBeDefined();
    expect(linesOf(await world.start().ask('resume', 's'))).toEqual(['a ok']);
    const [first, second] = world.trace().filter(({ effect }) => effect);
    expect(second).toEqual(first);
  });

  test('a live writer keeps its session for longer than a lease, and a second send waits its turn', async (context) => {
    const world = await worldFor(context);
    const first = world.start().ask('send', 's', [['effect held']]);
    await world.reached('effect');
    const second = world.start().ask('send', 's', [['effect a']]);
    await sleep(5000);
    expect(world.effects()).toEqual(['held']);
    world.go();
    expect([linesOf(await first), linesOf(await second)]).toEqual([['held ok'], ['a ok']]);
  });

  test.for(['before commit of .*tool-start', 'after commit of .*tool-start', 'after effect a'])(
    'a writer paused %s neither writes nor starts a tool after a takeover',
    async (at, context) => {
      const world = await worldFor(context);
      const plan = [['effect a'], ['effect z']];
      const sleeper = world.start({ halt: { at, signal: 'SIGSTOP' } });
      const interrupted = sleeper.ask('send', 's', plan);
      await world.reached('halted');
      expect((await world.start().ask('complete', 's', plan)).status).toBe('done');
      const before = [world.effects(), await world.store.journal.read(world.keyOf())];
      sleeper.proceed();
      expect((await interrupted).error?.code).toBe('STALE_WRITER');
      expect([world.effects(), await world.store.journal.read(world.keyOf())]).toEqual(before);
      expect(linesOf(await sleeper.ask('send', 's', [['effect next']]))).toEqual(['next ok']);
    },
  );

  test('a writer paused past its lease loses nothing if nobody took over', async (context) => {
    const world = await worldFor(context);
    const sleeper = world.start({ halt: { at: 'after commit of .*tool-start', signal: 'SIGSTOP' } });
    const result = sleeper.ask('send', 's', [['effect a'], ['effect z']]);
    await world.reached('halted');
    await sleep(5000);
    sleeper.proceed();
    expect(linesOf(await result)).toEqual(['a ok', 'z ok']);
  });

  test("processes that start together on an empty store share a scope's limit exactly", async (context) => {
    const world = await worldFor(context);
    const scope = { id: 'desk', maxCalls: 10 };
    const sessions = ['1', '2', '3'];
    const plan = [[...'stuvwxyz'].map((label) => `effect ${label}`)];
    const results = await Promise.all(sessions.map((id) => world.start({ scope }).ask('send', id, plan)));
    expect(results.map(({ status }) => status)).toEqual(['done', 'done', 'done']);
    expect(sessions.flatMap(world.effects)).toHaveLength(10);
  });

  test("a session's use of an unnamed scope survives a restart", async (context) => {
    const world = await worldFor(context);
    const scope = { maxCalls: 2 };
    await world.start({ scope }).ask('send', 's', [['effect a']]);
    expect(linesOf(await world.start({ scope }).ask('send', 's', [['effect b'], ['effect c']]))).toEqual([
      'b ok',
      'c denied',
    ]);
  });

  test('a revocation stops a run in another process, a waiting approval, and later processes', async (context) => {
    const world = await worldFor(context);
    const scope = { id: 'desk' };
    const worker = world.start({ scope });
    const { pending } = await worker.ask('send', 'paused', [['gated a']]);
    const running = worker.ask('send', 's', [['effect held'], ['effect a']]);
    await world.reached('effect');
    const revoker = world.start({ scope });
    await revoker.ask('revoke', 's');
    await revoker.kill();
    world.go();
    const stopped = await running;
    expect([linesOf(stopped), stopped.error?.code]).toEqual([['held ok'], 'SCOPE_REVOKED']);
    const later = world.start({ scope });
    expect(linesOf(await later.ask('decide', 'paused', pending[0]?.approvalId, YES))).toEqual(['a denied']);
    expect([world.effects(), world.effects('paused')]).toEqual([['held'], []]);
  });

  test('a program that never closes its store finishes its work and then ends', async (context) => {
    const program = `
      const { plugin } = require('@behalf/${kind}');
      const { ledger } = plugin.provides.store.${kind}(process.argv[1]);
      ledger.swap('key', undefined, 'kept').then(() => ledger.get('key')).then(console.log);`;
    const args = ['--input-type=commonjs', '-e', program, await newLocation(kind, context)];
    expect(await promisify(execFile)(process.execPath, args, { timeout: 45_000 })).toEqual({
      stdout: 'kept\n',
      stderr: '',
    });
  });
});
