import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError, InMemoryStore, MemoryStore, ModelError, setLogger, textOf } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { afterEach, describe, expect, test } from 'vitest';
import {
  base,
  call,
  callThenSay,
  collect,
  never,
  outcomes,
  resultsIn,
  scripted,
  seen,
  spy,
} from '../../test/agents.js';

afterEach(() => setLogger());

const roles = (messages) => messages.map(({ role }) => role);

describe('a turn', () => {
  test('runs tools and reports what happened, in order', async () => {
    const usage = { inputTokens: 10, outputTokens: 2, cachedInputTokens: 4 };
    const { model, builder } = scripted([
      { ...call('look', { to: 'x' }), usage },
      { text: 'It is there', usage },
    ]);
    const run = builder
      .tools(spy('look', { run: () => ({ found: 1n }) }))
      .build()
      .run('Where?');
    const events = await collect(run);
    expect(events.map(({ type }) => type).join(' ')).toBe(
      'run-start step-start reply tool-call-start tool-call-end step-start text-delta text-delta text-delta reply run-end',
    );
    expect(await run).toMatchObject({
      status: 'done',
      text: 'It is there',
      turns: 2,
      usage: { inputTokens: 20, cachedInputTokens: 8, outputTokens: 4, totalTokens: 24 },
      receipt: [{ name: 'look', input: { to: 'x' }, outcome: 'ok' }],
    });
    expect(resultsIn(model.requests[1])[0].content).toBe('{"found":1}');
  });

  test('a late iterator gets every event, with deltas merged', async () => {
    const run = scripted(['one two three']).builder.build().run('hi');
    await run;
    expect((await collect(run)).filter(({ type }) => type === 'text-delta')).toEqual([
      { type: 'text-delta', text: 'one two three' },
    ]);
  });

  test('leaving the loop over a run only stops listening', async () => {
    const run = scripted(['fine']).builder.build().run('hi');
    for await (const _ of run) break;
    expect((await run).text).toBe('fine');
  });

  test('the events in the journal are the ones that listeners got', async () => {
    const session = await scripted(callThenSay(call('look')))
      .builder.tools(spy('look'))
      .build()
      .session();
    const live = [...(await collect(session.send('a'))), ...(await collect(session.send('b')))].filter(
      ({ seq }) => seq,
    );
    expect(await session.events()).toEqual(live);
    expect(await session.events(3)).toEqual(live.slice(3));
  });

  test('a failure that nobody looks at is logged, and one that is awaited is not', async () => {
    const logged = [];
    setLogger((_, { message }) => logged.push(message));
    await scripted([new Error('seen')])
      .builder.build()
      .run('hi');
    scripted([new Error('unseen')])
      .builder.build()
      .run('hi');
    await expect.poll(() => logged).toEqual(['unseen']);
  });

  test('a listener that throws does not disturb the run', async () => {
    setLogger(() => {});
    const reply = scripted(['fine'])
      .builder.build()
      .chatWithEvents('hi', () => {
        throw new Error('listener');
      });
    expect(await reply).toBe('fine');
  });

  test.each(['', '  ', { messages: [] }, { messages: [{ role: 'robot', content: 'x' }] }, 42, null])(
    'refuses the input %j and stores nothing',
    async (input) => {
      const session = await scripted([]).builder.build().session();
      expect((await session.send(input)).error.code).toBe('INVALID_INPUT');
      expect(await session.entries()).toEqual([]);
    },
  );

  test('takes images as bytes, and is not changed by later edits to its input', async () => {
    const { model, builder } = scripted(['ok']);
    const content = [
      { type: 'text', text: 'See' },
      { type: 'image', mediaType: 'image/png', data: new Uint8Array([1, 2, 3]) },
    ];
    const run = builder.build().run({ messages: [{ role: 'user', content }] });
    content[0].text = 'changed';
    await run;
    expect(model.requests[0].messages[1].content).toEqual([
      { type: 'text', text: 'See' },
      { type: 'image', mediaType: 'image/png', data: 'AQID' },
    ]);
  });

  test('a repeated request id does nothing', async () => {
    const { model, builder } = scripted(['one']);
    const session = await builder.build().session();
    await session.send('hi', { requestId: 'r' });
    expect((await session.send('hi', { requestId: 'r' })).error.code).toBe('DUPLICATE_REQUEST');
    expect(model.requests).toHaveLength(1);
  });
});

describe('chat', () => {
  test('keeps the conversation, unless told not to', async () => {
    const { model, builder } = scripted(['a', 'b', 'c']);
    const agent = builder.tools(spy('look')).build();
    await agent.chat('1');
    await agent.chat('2', { useHistory: false, useTools: false });
    await agent.chat('3');
    expect(
      model.requests.map(({ messages }) =>
        messages
          .slice(1)
          .map(({ content }) => textOf(content))
          .join(''),
      ),
    ).toEqual(['1', '2', '1a3']);
    expect(model.requests.map(({ tools }) => tools?.length)).toEqual([1, undefined, 1]);
  });

  test('throws with the result when the step limit is reached', async () => {
    const error = await scripted(() => call('look'))
      .builder.tools(spy('look'))
      .maxSteps(3)
      .build()
      .chat('hi')
      .catch((thrown) => thrown);
    expect(BehalfError.is(error, 'STEP_LIMIT')).toBe(true);
    expect(error.result).toMatchObject({ status: 'incomplete', turns: 3 });
  });

  test('says what is missing when there is no model', async () => {
    await expect(base().build().chat('hi')).rejects.toThrow(/has no model.*\.llm\(/);
  });

  test('streams the text of each step, and leaving the loop aborts', async () => {
    const agent = scripted([
      { text: 'Looking', ...call('look') },
      'Found it',
      { text: 'Wait', ...call('hang') },
      'fine',
    ])
      .builder.tools(spy('look'), spy('hang', { run: never }))
      .build();
    expect((await collect(agent.streamChat('hi'))).join('')).toBe('Looking\n\nFound it');
    for await (const _ of agent.streamChat('again')) break;
    expect(await agent.chat('next')).toBe('fine');
  });

  test.each([
    ['Hello there', 'Hello there'],
    ['Goodbye', 'STREAM_RESTARTED'],
  ])('a stream whose retry says %j gives %s', async (retry, expected) => {
    let attempts = 0;
    const agent = scripted((_, { onDelta }) => {
      if (attempts++ > 0) return retry;
      onDelta({ type: 'text-delta', text: 'Hel' });
      return new ModelError('STREAM_LOST', 'lost', { retryAfterMs: 0 });
    }).builder.build();
    expect(
      await collect(agent.streamChat('hi')).then(
        (texts) => texts.join(''),
        ({ code }) => code,
      ),
    ).toBe(expected);
  });
});

describe('a bad reply', () => {
  test('that was cut off runs none of its calls, and the next turn works', async () => {
    const write = spy('write');
    const { model, builder } = scripted([{ text: 'Writing', ...call('write'), finish: 'length' }, 'fine']);
    const session = await builder.tools(write).build().session();
    expect(await session.send('hi')).toMatchObject({
      status: 'incomplete',
      text: 'Writing',
      error: { code: 'OUTPUT_LIMIT' },
    });
    await session.send('again');
    expect(write.runs).toEqual([]);
    expect(JSON.stringify(model.requests[1].messages)).not.toContain('tool-call');
  });

  test('with bad arguments or an unknown tool goes back to the model as a tool error', async () => {
    const calls = [
      { type: 'tool-call', id: 'a', name: 'pay', input: { amount: 'ten' } },
      { type: 'tool-call', id: 'b', name: 'pay', input: null, rawInput: '{"amount":' },
      { type: 'tool-call', id: 'c', name: 'pey', input: {} },
    ];
    const rest = scriptedModel(['sorry']);
    const llm = {
      generate: async (request) =>
        request.messages.length > 2 ? rest.generate(request) : { content: calls, finish: 'stop' },
    };
    const pay = spy('pay');
    await base().llm(llm).tools(pay).build().chat('hi');
    expect(resultsIn(rest.requests[0]).map(({ content, isError }) => isError && content)).toEqual([
      expect.stringMatching(/amount: .*number/),
      expect.stringContaining('not valid JSON'),
      'There is no tool "pey". The tools are: pay.',
    ]);
    expect(pay.runs).toEqual([]);
  });

  test('that is empty or blank leaves no blank message behind', async () => {
    const { model, builder } = scripted([{ text: ' ', ...call('look') }, {}, 'fine']);
    const agent = builder.tools(spy('look')).build();
    await agent.chat('a');
    await agent.chat('b');
    expect(roles(model.requests[2].messages)).toEqual(['system', 'user', 'assistant', 'tool', 'user']);
    expect(model.requests[2].messages[2].content.map(({ type }) => type)).toEqual(['tool-call']);
  });

  test('whose call ids repeat or are blank gets unique ones', async () => {
    const twins = { toolCalls: ['functions.read:0', 'functions.read:0', ''].map((id) => ({ name: 'look', id })) };
    const { model, builder } = scripted(callThenSay(twins));
    const agent = builder.tools(spy('look')).build();
    await agent.chat('a');
    await agent.chat('b');
    expect(new Set(resultsIn(model.requests[3]).map(({ id }) => id)).size).toBe(6);
  });

  test('that prints a call warns, and runs it only on request and through the gate', async () => {
    const printed = '{"name":"pay","arguments":{"amount":1}}';
    const pay = spy('pay', { requiresConfirmation: true });
    const events = await collect(scripted([printed]).builder.tools(pay).build().run('hi'));
    expect(events.find(({ type }) => type === 'warning').code).toBe('TOOL_CALL_AS_TEXT');
    const { pending } = await scripted([printed], { recoverToolCalls: true }).builder.tools(pay).build().run('hi');
    expect(pending).toMatchObject([{ name: 'pay', input: { amount: 1 } }]);
  });

  test('that repeats one failing call is stopped, but failures between successes are not', async () => {
    const failing = spy('test', { run: () => Promise.reject(new Error('red')) });
    expect(
      await scripted(() => call('test'))
        .builder.tools(failing)
        .build()
        .run('hi'),
    ).toMatchObject({ turns: 3, error: { code: 'REPEATED_FAILURE' } });
    const script = [
      ...Array(4)
        .fill([call('test'), call('edit')])
        .flat(),
      'done',
    ];
    expect((await scripted(script).builder.tools(failing, spy('edit')).build().run('hi')).status).toBe('done');
  });

  test('that is a refusal is an error', async () => {
    expect(
      await scripted([{ finish: 'refusal' }])
        .builder.build()
        .run('hi'),
    ).toMatchObject({ status: 'error', error: { code: 'MODEL_REFUSED' } });
  });
});

describe('a failing model', () => {
  const overloaded = () => new ModelError('MODEL_UNAVAILABLE', 'overloaded', { retryAfterMs: 0 });

  test('is retried without rerunning tools, with a reset only after output', async () => {
    const steps = [
      () => call('look'),
      overloaded,
      (onDelta) => [onDelta({ type: 'text-delta', text: 'Par' }), overloaded()][1],
      () => 'Whole',
    ];
    const look = spy('look');
    const events = await collect(
      scripted((_, { onDelta }) => steps.shift()(onDelta))
        .builder.tools(look)
        .build()
        .run('hi'),
    );
    expect(events.filter(({ type }) => /delta|reset/.test(type)).map(({ text, type }) => text ?? type)).toEqual([
      'Par',
      'attempt-reset',
      'Whole',
    ]);
    expect(look.runs).toHaveLength(1);
  });

  test('falls back once its retries are spent', async () => {
    const { model, builder } = scripted(overloaded);
    const run = builder
      .fallback(scriptedModel([new Error('down')]), scriptedModel(['third']))
      .build()
      .run('hi');
    expect((await run).text).toBe('third');
    expect(model.requests).toHaveLength(3);
    expect((await collect(run)).filter(({ code }) => code === 'MODEL_FALLBACK')).toHaveLength(2);
  });
});

describe('abort', () => {
  test('returns at once though the model ignores its signal, and saves no partial reply', async () => {
    const { model, builder } = scripted((request, { onDelta }) =>
      request.messages.length > 2 ? 'fine' : [onDelta({ type: 'text-delta', text: 'Half' }), never()][1],
    );
    const session = await builder.build().session();
    const run = session.send('hi');
    await seen(run, 'text-delta');
    run.abort();
    expect(await run).toMatchObject({ status: 'interrupted', text: 'Half', usage: { outputTokens: 1 } });
    await session.send('again');
    expect(roles(model.requests[1].messages)).toEqual(['system', 'user', 'user']);
  });

  test('gives each call one result: real, unknown or not run', async () => {
    const tools = [spy('quick'), spy('hang', { risk: 'WRITE', run: never }), spy('later', { risk: 'WRITE' })];
    const { model, builder } = scripted([{ toolCalls: tools.map(({ name }) => ({ name })) }, 'fine']);
    const session = await builder.tools(tools).autonomy('FULL_AUTO').build().session();
    const controller = new AbortController();
    const run = session.send('hi', { signal: controller.signal });
    await seen(run, 'tool-call-end');
    await expect.poll(() => tools[1].runs.length).toBe(1);
    controller.abort();
    expect(outcomes(await run)).toEqual(['quick:ok', 'hang:unknown', 'later:not-run']);
    await session.send('again');
    expect(resultsIn(model.requests[1])).toHaveLength(3);
  });

  test('of a queued run leaves the one ahead alone', async () => {
    let finish;
    const session = await scripted(() => new Promise((resolve) => (finish = resolve)))
      .builder.build()
      .session();
    const [first, second] = [session.send('a'), session.send('b')];
    second.abort();
    expect((await second).status).toBe('interrupted');
    await expect.poll(() => finish).toBeDefined();
    finish('ok');
    expect((await first).status).toBe('done');
    expect(await session.history()).toHaveLength(2);
  });
});

describe('input during a turn', () => {
  const slow = () => spy('slow', { run: () => new Promise((resolve) => setTimeout(resolve, 20)) });

  test('queues, also from another agent object on the store', async () => {
    const store = new InMemoryStore();
    const open = () =>
      scripted(callThenSay(call('slow')))
        .builder.id('a')
        .memoryStore(store)
        .tools(slow())
        .build()
        .session('s');
    const [one, other] = [await open(), await open()];
    await Promise.all([one.send('1'), one.send('2'), other.send('3')]);
    expect(roles(await one.history())).toEqual(Array(3).fill(['user', 'assistant', 'tool', 'assistant']).flat());
  });

  test('from a tool that does not wait for it queues', async () => {
    let next;
    const session = await scripted([call('later'), 'first', 'second'])
      .builder.tools(
        spy('later', {
          async run() {
            next = session.send('more');
            await sleep(5);
          },
        }),
      )
      .build()
      .session();
    expect([(await session.send('hi')).text, (await next).text]).toEqual(['first', 'second']);
  });

  test('steers at the next step boundary', async () => {
    const { model, builder } = scripted([call('slow'), 'done']);
    const session = await builder.tools(slow()).build().session();
    const run = session.send('go');
    await seen(run, 'tool-call-start');
    await session.steer('left');
    await run;
    expect(roles(model.requests[1].messages)).toEqual(['system', 'user', 'assistant', 'tool', 'user']);
  });

  test('that steers during the last reply is answered too', async () => {
    const session = await scripted(async ({ messages }) =>
      messages.length > 2 ? 'second' : session.steer('wait').then(() => 'first'),
    )
      .builder.build()
      .session();
    expect(await session.send('go')).toMatchObject({ text: 'second', turns: 2 });
  });
});

describe('a failing store', () => {
  const flaky = (failsOn) => {
    const { journal } = new InMemoryStore();
    const append = journal.append.bind(journal);
    journal.append = async (key, batch) => {
      if (batch.entries.some(failsOn)) throw new Error('disk full');
      return append(key, batch);
    };
    return new MemoryStore(journal);
  };

  test('keeps a tool from starting, and the turn resumes when it is back', async () => {
    let full = true;
    const pay = spy('pay');
    const session = await scripted(callThenSay(call('pay')))
      .builder.memoryStore(flaky(({ type }) => full && type === 'tool-start'))
      .tools(pay)
      .build()
      .session();
    const result = await session.send('hi');
    expect([result.status, result.error.code]).toEqual(['error', 'STORE_FAILED']);
    expect([outcomes(result), pay.runs]).toEqual([['pay:not-run'], []]);
    full = false;
    expect(outcomes(await session.resume())).toEqual(['pay:ok']);
  });

  test('leaves a run open, whose end the next message stores without taking it for its own', async () => {
    let full = true;
    const session = await scripted([call('pay'), 'fine'])
      .builder.memoryStore(flaky(({ type }) => full && type === 'tool-result'))
      .tools(spy('pay'))
      .build()
      .session();
    await session.send('hi');
    full = false;
    const bounds = (events) =>
      events.flatMap(({ type, result }) => (/^run-/.test(type) ? (result?.status ?? 'start') : []));
    const run = session.send('again');
    expect(bounds(await collect(run))).toEqual(['start', 'done']);
    expect(outcomes(await run)).toEqual(['pay:unknown']);
    expect(bounds(await session.events())).toEqual(['start', 'interrupted', 'start', 'done']);
  });

  test.each([
    [false, 'pay:unknown', 1],
    [true, 'pay:ok', 2],
  ])('loses a result; with idempotent %s, resume gives %s', async (idempotent, outcome, runs) => {
    let full = true;
    const keys = [];
    const pay = spy('pay', { idempotent, run: (_, { idempotencyKey }) => keys.push(idempotencyKey) });
    const session = await scripted(callThenSay(call('pay')))
      .builder.memoryStore(flaky(({ type }) => full && type === 'tool-result'))
      .tools(pay)
      .build()
      .session();
    await session.send('hi');
    full = false;
    expect(outcomes(await session.resume())).toEqual([outcome]);
    expect([keys.length, new Set(keys).size]).toEqual([runs, 1]);
  });
});

test('suspending a session while it is being read loses nothing', async () => {
  const session = await scripted(['a', 'b']).builder.build().session();
  await session.send('one');
  const reading = session.history();
  await Promise.resolve();
  session.suspend();
  await reading;
  await session.send('two');
  expect(await session.history()).toHaveLength(4);
});

test('closing with a hand-over finishes the step and leaves the turn for resume', async () => {
  const slow = spy('slow', { run: () => new Promise((resolve) => setTimeout(resolve, 10)) });
  const agent = scripted(callThenSay(call('slow')))
    .builder.tools(slow)
    .build();
  const session = await agent.session('s');
  const run = session.send('hi');
  await seen(run, 'tool-call-start');
  await session.close({ handOver: true });
  expect((await run).error.code).toBe('HANDED_OVER');
  expect(await (await agent.session('s')).resume()).toMatchObject({ status: 'done', receipt: [{ outcome: 'ok' }] });
  expect(slow.runs).toHaveLength(1);
});
