/** @jsxImportSource @behalf/agent-jsx */
import { Agent, Tool, useData, useSessionState, useStep, useStepEnd, useStepStart } from '@behalf/agent-jsx';
import { expect, test, vi } from 'vitest';
import { call, lastResult, named, opened, promptOf, prompts } from '../../test/apps.js';

test('session state is kept between steps and turns, and apart between sessions', async () => {
  const Root = () => {
    const [items, setItems] = useSessionState('items', []);
    return (
      <Agent system={`n=${items.length}`}>
        <Tool name="add" description="Adds" run={() => setItems((latest) => [...latest, 'x'])} />
      </Agent>
    );
  };
  const { app, session, model } = await opened(Root, [
    { toolCalls: [{ name: 'add' }, { name: 'add' }] },
    'a',
    'b',
    'c',
  ]);
  await session.send('one');
  await session.send('two');
  await app.run('other');
  expect(prompts(model)).toEqual(['n=0', 'n=2', 'n=2', 'n=0']);
});

test.each([
  [({ set }) => set(new Map()), 'cannot hold a Map'],
  [({ set }) => set({ at: new Date() }), 'cannot hold a Date'],
  [({ set }) => set(Number.NaN), 'cannot hold NaN'],
  [({ set }) => set(undefined), 'cannot hold undefined'],
  [({ set }) => [set([1]), set((list) => list.push(2))], 'not extensible'],
])('a change that the journal could not keep is refused (%#)', async (change, why) => {
  const Root = () => {
    const [, set] = useSessionState('kept', null);
    return <Tool name="go" description="Goes" run={() => change({ set })} />;
  };
  const { session, model } = await opened(Root, [call('go'), 'ok']);
  await session.send('go');
  expect(lastResult(model)).toContain(why);
});

test('state that is set in a render settles, or the loop is named', async () => {
  const upTo = (most) => () => {
    const [count, set] = useSessionState('count', 0);
    if (count < most) set(count + 1);
    return count;
  };
  expect(await promptOf(upTo(3))).toBe('3');
  await expect(promptOf(upTo(Infinity))).rejects.toThrow('Every render changes "count"');
});

test('data is loaded once for each session, however many components ask', async () => {
  const load = vi.fn(async () => ({ plan: 'gold' }));
  const Plain = () => {
    useStepEnd(ended);
    return <p>{useData('user', load).plan}</p>;
  };
  const Async = async () => <p>{[useData('user', load).plan, useData('none', () => undefined)]}</p>;
  const ended = vi.fn();
  const { app, session, model, values } = await opened(<Agent>{[<Plain />, <Async />]}</Agent>);
  await session.send('one');
  await session.send('two');
  expect([prompts(model), load.mock.calls.length, await values()]).toEqual([['gold\n\ngold', 'gold\n\ngold'], 1, {}]);
  expect(ended).toHaveBeenCalledTimes(2);
  await app.run('other');
  expect(load).toHaveBeenCalledTimes(2);
});

test('a load that fails names the component, and is tried again in the next turn', async () => {
  const load = vi.fn().mockRejectedValueOnce(new Error('offline')).mockResolvedValue('here');
  const Profile = () => useData('profile', load);
  const { session, model } = await opened(Profile);
  expect((await session.send('one')).error.message).toBe('In <Profile>: offline');
  await session.send('two');
  expect(prompts(model)).toEqual(['here']);
});

test('an abort reaches a load', async () => {
  let signal;
  const Slow = () => useData('slow', (given) => new Promise(() => (signal = given)));
  const run = (await opened(Slow)).session.send('go');
  await expect.poll(() => signal).toBeDefined();
  run.abort();
  expect([(await run).status, signal.aborted]).toEqual(['interrupted', true]);
});

test('step hooks run once a step, also across an approval, and can keep the turn going', async () => {
  const seen = [];
  const Root = () => {
    const [starts, setStarts] = useSessionState('starts', 0);
    useStepStart(async ({ step }) => {
      seen.push(`start ${step}`);
      setStarts((latest) => latest + 1);
    });
    useStepEnd(({ step, final, text }) => {
      seen.push(`end ${step} ${final}`);
      return text === 'Half.' ? 'Finish it.' : undefined;
    });
    return <Agent system={`${useStep().task} ${starts}`} tools={[named('pay', { requiresConfirmation: true })]} />;
  };
  const { session, model } = await opened(Root, [call('pay'), 'Half.', 'Whole.']);
  const { pending } = await session.send('go');
  expect((await session.decide(pending[0].approvalId, { approve: true })).text).toBe('Whole.');
  expect(seen).toEqual(['start 1', 'end 1 false', 'start 2', 'end 2 true', 'start 3', 'end 3 true']);
  expect(prompts(model)).toEqual(['go 1', 'go 2', 'go 3']);
  expect(model.requests[2].messages.at(-1).content).toBe('Finish it.');
});

test('keeping going stops at ten steps, or at maxTicks', async () => {
  const Root = () => useStepEnd(() => 'More.');
  for (const [options, turns] of [
    [{}, 10],
    [{ maxTicks: 3 }, 3],
  ]) {
    const result = await (await opened(Root, undefined, options)).session.send('go');
    expect(result).toMatchObject({ status: 'incomplete', turns, error: { code: 'STEP_LIMIT' } });
  }
});

test('a hook that is called from a callback names the component', async () => {
  const Audit = () => useStepEnd(() => useStep());
  await expect(promptOf(Audit)).rejects.toThrow(/<Audit>: useStep was called outside a render/);
});
