import { BehalfError, ModelError } from '@behalf/core';
import { describe, expect, test } from 'vitest';
import { obedient, puppet, range, serve, sqlite, until } from '../../test/harness.js';

describe('a turn', () => {
  test('streams numbered events and deltas, from run-start to run-end', async () => {
    const client = await (await serve()).connect();
    const result = await client.chat('hello there');
    expect(result).toMatchObject({ status: 'done', text: 'You said hello there', sessionId: 's' });
    expect(result.usage.costUSD).toBeGreaterThan(0);
    expect(client.text()).toBe('You said hello there');
    expect(client.frames.every(({ v, type, sessionId }) => v === 1 && type === 'event' && sessionId === 's')).toBe(
      true,
    );
    const numbered = client.frames.filter(({ event }) => event.type !== 'text-delta');
    expect(numbered.map(({ event, seq }) => [seq, event.type])).toEqual([
      [1, 'run-start'],
      [2, 'step-start'],
      [3, 'reply'],
      [4, 'run-end'],
    ]);
  });

  test('sends the first delta alone, and joins those that arrive together', async () => {
    const client = await (await serve()).connect();
    await client.chat('one two three');
    const deltas = client.frames.filter(({ event }) => event.type === 'text-delta');
    expect(deltas.map(({ offset, event }) => [offset, event.text])).toEqual([
      [0, 'You '],
      [4, 'said one two three'],
    ]);
  });

  test('carries short and long text of any script whole', async () => {
    const client = await (await serve()).connect();
    const texts = [1, 200, 70_000].map((length) => `é😀${'x'.repeat(length)}`);
    for (const text of texts) await client.chat(text);
    expect(client.text() === texts.map((text) => `You said ${text}`).join('')).toBe(true);
  });

  test('sees the earlier turns of its own session only, and calls the supplier once for each agent', async () => {
    const models = [];
    const supplier = () => models[models.push(obedient()) - 1];
    const client = await (await serve((builder) => builder.llmClientSupplier(supplier))).connect();
    await client.chat('aardvark');
    await client.chat('other', { sessionId: 't' });
    await client.chat('second');
    expect(models).toHaveLength(2);
    expect(JSON.stringify(models[0].requests[1])).toContain('aardvark');
    expect(JSON.stringify(models[1].requests)).not.toContain('aardvark');
  });

  test('is not repeated for the same requestId', async () => {
    const client = await (await serve()).connect();
    client.send('chat', { message: 'pay', requestId: 'r1' });
    await client.chat('pay', { requestId: 'r1' });
    expect(await client.ask('chat', { message: 'pay', requestId: 'r1', ref: 'x' }, 'ack')).toMatchObject({
      repeat: true,
    });
    expect(client.events().filter(({ type }) => type.startsWith('run-'))).toHaveLength(2);
  });

  test('waits for the one before it, up to the limit of the queue', async () => {
    const model = puppet();
    const { connect } = await serve((builder) => builder.llmClientSupplier(model.supplier).limits({ queuedTurns: 2 }));
    const client = await connect();
    for (const message of ['a', 'b', 'c', 'd']) client.send('chat', { message, ref: message });
    await until(() =>
      expect(client.frames.find(({ type }) => type === 'error')).toMatchObject({ code: 'LIMIT_EXCEEDED', ref: 'd' }),
    );
    for (const _ of range(1, 3)) {
      const reply = await model.next();
      reply.say('ok');
      reply.end();
    }
    await until(() => expect(client.seqs()).toEqual(range(1, 12)));
    expect(client.events().flatMap(({ input }) => input ?? [])).toEqual(['a', 'b', 'c']);
  });

  test('with no model says how to connect one, and works once the owner has picked an offer', async () => {
    let chosen: string | undefined;
    const supplier = () => {
      if (!chosen) throw new BehalfError('NO_MODEL', 'Start Ollama.');
      return { ...obedient(), id: chosen };
    };
    const picker = { offers: () => [{ id: 'a:1' }, { id: 'b:2' }], choose: (id) => void (chosen = id) };
    const { api, connect } = await serve((builder) =>
      builder.llmClientSupplier(supplier).modelPicker(picker).demo('Scripted.'),
    );
    const client = await connect();
    expect((await client.chat('hi')).error).toEqual({ code: 'NO_MODEL', message: 'Start Ollama.' });
    expect((await api('GET', '/api/info')).json).toMatchObject({
      model: null,
      modelProblem: 'Start Ollama.',
      demo: 'Scripted.',
      search: true,
      teams: false,
    });
    expect((await api('PUT', '/api/model', { id: 'c:3' })).status).toBe(404);
    for (const id of ['a:1', 'b:2']) {
      expect((await api('PUT', '/api/model', { id })).json.model).toBe(id);
      expect((await client.chat('hi')).status).toBe('done');
    }
    const { entries } = (await api('GET', '/api/sessions/s/audit?entries=true')).json;
    expect(entries.flatMap(({ model }) => model ?? [])).toEqual(['a:1', 'b:2']);
  });
});

describe('cancel', () => {
  test('aborts the model, ends the run as interrupted, and leaves the session usable', async () => {
    const model = puppet();
    const client = await (await serve((builder) => builder.llmClientSupplier(model.supplier))).connect();
    client.send('chat', { message: 'go' });
    const reply = await model.next();
    reply.say('Half');
    expect((await client.ask('cancel', {}, 'run-end')).result).toMatchObject({ status: 'interrupted', text: 'Half' });
    expect(reply.signal.aborted).toBe(true);
    const again = client.chat('again');
    const second = await model.next();
    second.say('Whole');
    second.end();
    expect((await again).text).toBe('Whole');
  });

  test('stops a turn that was sent just before it', async () => {
    const client = await (
      await serve((builder) => builder.llmClientSupplier(puppet().supplier).store(sqlite()))
    ).connect();
    client.send('chat', { message: 'go' });
    expect((await client.ask('cancel', {}, 'run-end')).result.status).toBe('interrupted');
  });
});

describe('attach', () => {
  async function midStream() {
    const model = puppet();
    const served = await serve((builder) => builder.llmClientSupplier(model.supplier).store(sqlite()));
    const first = await served.connect();
    first.send('chat', { message: 'go' });
    const reply = await model.next();
    reply.say('One ');
    await first.next('text-delta');
    first.socket.terminate();
    await first.closed;
    reply.say('two ');
    return { ...served, model, reply, first };
  }

  test('after a disconnect gives what was missed, the text so far and then the rest, and the run goes on', async () => {
    const { connect, reply } = await midStream();
    const second = await connect();
    const { session } = await second.ask('attach', {}, 'attached');
    expect(session).toMatchObject({
      status: 'running',
      seq: 2,
      title: 'go',
      autonomy: 'CAUTIOUS',
      activeAgentId: 'assistant',
    });
    await until(() => expect(second.text()).toBe('One two '));
    reply.say('three');
    reply.end();
    await second.next('run-end');
    expect(reply.signal.aborted).toBe(false);
    expect(second.text()).toBe('One two three');
    expect(second.seqs()).toEqual(range(1, 4));
  });

  test('after the turn has ended gives its text as a delta, and only the events after the cursor', async () => {
    const { connect, reply, first } = await midStream();
    reply.end();
    const second = await connect();
    await second.ask('attach', { afterSeq: first.seqs().at(-1) }, 'run-end');
    expect(second.seqs()).toEqual([3, 4]);
    expect(second.text()).toBe('One two ');
    expect(second.frames[0].offset).toBe(0);
  });

  test('gives the text of a cancelled turn', async () => {
    const { connect, api } = await midStream();
    await api('POST', '/api/sessions/s/cancel');
    await until(async () => expect((await api('GET', '/api/sessions/s')).json.status).toBe('idle'));
    const second = await connect();
    await second.ask('attach', {}, 'attached');
    expect(second.text()).toBe('One two ');
  });

  test("drops a failed attempt's text", async () => {
    const { connect, reply, model } = await midStream();
    reply.fail(new ModelError('STREAM_LOST', 'Lost.', { retryable: true, retryAfterMs: 1 }));
    (await model.next()).say('Anew');
    const second = await connect();
    await second.ask('attach', {}, 'text-delta');
    expect(second.text()).toBe('Anew');
  });

  test('lets several sockets watch, without doubling text for those that were there', async () => {
    const { connect, reply } = await midStream();
    const watchers = [];
    for (const word of ['a ', 'b ', 'c']) {
      watchers.push(await connect());
      watchers.at(-1).send('attach');
      reply.say(word);
    }
    reply.end();
    for (const watcher of watchers) {
      await watcher.next('run-end');
      expect([watcher.text(), watcher.seqs()]).toEqual(['One two a b c', range(1, 4)]);
    }
  });

  test('does not bring back a session that is gone, and detach ends the watching', async () => {
    const { connect } = await serve();
    const [client, other] = [await connect(), await connect()];
    expect((await client.ask('attach', { afterSeq: 4 }, 'error')).code).toBe('NOT_FOUND');
    await client.ask('attach', {}, 'attached');
    await client.ask('detach', { ref: 'bye' }, 'ack');
    await other.chat('hi');
    await client.ask('ping', {}, 'pong');
    expect(client.events()).toEqual([]);
  });
});
