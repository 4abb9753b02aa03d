import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { setLogger, textOf } from '@behalf/core';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  ask,
  bodyOf,
  modelOn,
  ndjson,
  protocols,
  refusing,
  sse,
  toolStep,
  user,
  weather,
} from '../../test/provider/wire.js';

const WHOLE = {
  chat: { choices: [{ message: { content: 'ok' } }] },
  responses: { output: [{ type: 'message', content: [{ type: 'output_text', text: 'ok' }] }] },
  anthropic: { content: [{ type: 'text', text: 'ok' }] },
  ollama: { message: { content: 'ok' } },
};
const limitIn = (body) => body.max_tokens ?? body.max_output_tokens ?? body.options?.num_predict;

describe.each(Object.keys(protocols))('%s', (protocol) => {
  const OK = bodyOf(protocol);
  const { content: unfinished } = protocols[protocol].stream({ text: ['Half'], toolCalls: [], finish: 'stop' });

  async function deltasFrom(...replies) {
    const deltas = [];
    const { model } = await modelOn(protocol, replies);
    const reply = await model.generate(ask, { onDelta: (delta) => deltas.push(delta.text ?? delta.type) });
    expect(reply).toMatchObject({ content: [{ text: 'ok' }], finish: 'stop' });
    return deltas;
  }

  test.each([
    ['one JSON object with no finish reason', JSON.stringify(WHOLE[protocol])],
    ['the same on one line', `${JSON.stringify(WHOLE[protocol])}\n`],
    ['the same, indented, after a BOM', `\ufeff\n${JSON.stringify(WHOLE[protocol], null, 2)}\n`],
    ['CRLF line ends', OK.replaceAll('\n', '\r\n')],
    ['a stream with no final line end', OK.trimEnd()],
  ])('reads %s', async (_, body) => {
    expect(await deltasFrom(body)).toEqual(['ok']);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('reads a reply in %s', async (encoding, compress) => {
    expect(
      await deltasFrom((response) => response.writeHead(200, { 'content-encoding': encoding }).end(compress(OK))),
    ).toEqual(['ok']);
  });

  test('answers at the last event, though the connection stays open', async () => {
    expect(await deltasFrom((response) => response.write(OK))).toEqual(['ok']);
  });

  test('retries an overload inside a 200, and resets only if there was output', async () => {
    const failure = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
    const overloaded = protocol === 'ollama' ? ndjson(failure) : sse(failure);
    const bodies = [overloaded, unfinished + overloaded, OK];
    const deltas = [];
    const model = protocols[protocol].provider('m', { apiKey: 'k', fetch: async () => new Response(bodies.shift()) });
    await model.generate(ask, { onDelta: (delta) => deltas.push(delta.text ?? delta.type) });
    expect(deltas).toEqual(['Half', 'attempt-reset', 'ok']);
  });

  test.each([
    ['nothing', '', 'STREAM_LOST'],
    ['half a JSON object', '{"choices":[{"mess', 'STREAM_LOST'],
    ['JSON that is no reply', '{"status":"completed"}', 'STREAM_LOST'],
    ['a damaged event in mid-stream', `${unfinished}data: {"cho\n\n${OK}`, 'STREAM_LOST'],
    ['a web page', '<!doctype html>\n<title>Router</title>\n', 'MODEL_NOT_FOUND'],
  ])('does not take %s for a reply', async (_, body, code) => {
    await expect((await modelOn(protocol, [body], { maxRetries: 0 })).model.generate(ask)).rejects.toMatchObject({
      code,
    });
  });

  test("passes on a listener's own error, and hangs up", async () => {
    const { model, requests } = await modelOn(protocol, [(response) => response.write(unfinished)]);
    const error = new Error('mine');
    const onDelta = () => {
      throw error;
    };
    await expect(model.generate(ask, { onDelta })).rejects.toBe(error);
    await requests[0].closed;
    expect(requests).toHaveLength(1);
  });

  test('uses one connection for call after call', async () => {
    const sockets = new Set();
    const { model } = await modelOn(protocol, [(response) => sockets.add(response.socket) && response.end(OK)]);
    for (const _ of [1, 2, 3]) await model.generate(ask);
    expect(sockets.size).toBe(1);
  });

  test('serialises a message and a tool for the first request only', async () => {
    const toJSON = vi.fn(() => 'Oslo');
    const messages = [user('a'), ...toolStep('a')];
    messages[1].content[0].input.city = { toJSON };
    const tools = [{ ...weather, parameters: { ...weather.parameters, title: { toJSON } } }];
    const { model, requests } = await modelOn(protocol);
    await model.generate({ messages, tools });
    expect(requests[0].body.match(/Oslo/g)).toHaveLength(2);
    toJSON.mockClear();
    for (const _ of [1, 2]) await model.generate({ messages: [...messages], tools });
    expect(toJSON).not.toHaveBeenCalled();
    expect(requests[2].body).toBe(requests[0].body);
  });

  test('sends no blank block and no half character, and leaves escapes alone', async () => {
    const { model, requests } = await modelOn(protocol);
    const call = { type: 'tool-call', id: 'a', name: 'weather', input: { city: 'x\ud83c' } };
    const messages = [
      user(`${'x'.repeat(9999)}🌍`.slice(0, 10_000)),
      ...toolStep([{ type: 'text', text: ' ' }, call], ''),
      { role: 'assistant', content: [] },
      user('C:\\udd00 🌍'),
    ];
    await model.generate({ messages });
    expect(requests[0].body).not.toMatch(/"text":" *"|"content":(" "|\[\])|ud83c/);
    expect(requests[0].body).toContain('x\ufffd');
    expect(requests[0].body).toContain('C:\\\\udd00 🌍');
  });

  test('leaves no reference into a union that it has flattened', async () => {
    const { model, requests } = await modelOn(protocol);
    const anyOf = [
      { type: 'object', properties: { from: { type: 'string', description: 'A city' } } },
      { type: 'object', properties: { to: { $ref: '#/anyOf/0/properties/from' } } },
    ];
    await model.generate({ ...ask, tools: [{ ...weather, parameters: { anyOf } }] });
    expect(requests[0].body).toContain('"to":{"type":"string","description":"A city"}');
  });

  test('flattens a union at the root of a tool schema', async () => {
    const { model, sent } = await modelOn(protocol);
    const member = (kind, field) => ({
      type: 'object',
      properties: { kind: { enum: [kind] }, [field]: { type: 'string' } },
      required: ['kind', field],
    });
    await model.generate({
      ...ask,
      tools: [{ ...weather, parameters: { anyOf: [member('a', 'x'), member('b', 'y')] } }],
    });
    const [tool] = sent().tools;
    expect(tool.input_schema ?? tool.parameters ?? tool.function.parameters).toEqual({
      type: 'object',
      properties: { kind: { anyOf: [{ enum: ['a'] }, { enum: ['b'] }] }, x: { type: 'string' }, y: { type: 'string' } },
      required: ['kind'],
    });
  });

  test('sends a text file as text, and says so when it leaves a file out', async () => {
    const logger = vi.fn();
    setLogger(logger);
    onTestFinished(() => setLogger());
    const { model, requests } = await modelOn(protocol);
    const csv = {
      type: 'file',
      mediaType: 'text/csv',
      name: 'a.csv',
      data: Buffer.from('\ufeffå,b').toString('base64'),
    };
    await model.generate({
      messages: [user([csv, { type: 'file', mediaType: `application/x-${protocol}`, name: 'b.bin', data: 'ZZZZ' }])],
    });
    expect(requests[0].body).toMatch(/a\.csv\\">\\nå,b.*b\.bin\\" was left out/);
    expect(logger).toHaveBeenCalledWith('warn', expect.objectContaining({ code: 'MEDIA_NOT_SUPPORTED' }));
  });

  test('asks for JSON in words too, since no endpoint does that for the model', async () => {
    const { model, requests } = await modelOn(protocol);
    await model.generate({
      messages: [{ role: 'system', content: 'Rules' }, user('a')],
      responseFormat: { type: 'json' },
    });
    expect(requests[0].body).toMatch(/Rules\\n\\n[^"]*JSON/);
  });

  test('keeps to an output cap that the endpoint names', async () => {
    const refusal = refusing(400, 'max_tokens is too large: 8192. This model supports at most 4096 completion tokens.');
    const { model, requests } = await modelOn(protocol, [refusal, OK], { maxRetries: 0 });
    for (const maxTokens of [8192, 8192, 100]) await model.generate({ ...ask, maxTokens });
    expect(requests.map(({ body }) => limitIn(JSON.parse(body)))).toEqual([8192, 4096, 4096, 100]);
  });

  test('leaves out a temperature that the model refuses, with a warning', async () => {
    const refusal = refusing(400, "Unsupported value: 'temperature' does not support 0.7 with this model.");
    const { model, requests } = await modelOn(protocol, [refusal, OK], { temperature: 0.7 });
    expect((await model.generate(ask)).warnings).toMatchObject([{ code: 'SETTING_NOT_SUPPORTED' }]);
    expect(requests[1].body).not.toContain('temperature');
  });

  test('carries its options for the loop, and adds fields and headers', async () => {
    const shown = {
      price: { inputPerMTok: 1, outputPerMTok: 2 },
      contextWindow: 9000,
      maxRetries: 5,
      recoverToolCalls: true,
    };
    const providerOptions = Object.fromEntries(
      ['openai', 'anthropic', 'ollama'].map((name) => [name, { extra: name }]),
    );
    const { model, sent, requests } = await modelOn(protocol, [OK], {
      ...shown,
      maxTokens: 77,
      providerOptions,
      headers: { 'X-Team': 'a' },
    });
    await model.generate(ask);
    expect(model).toMatchObject({ ...shown, maxOutputTokens: 77, id: `${sent().extra}:m` });
    expect(limitIn(sent())).toBe(77);
    expect(requests[0].headers).toMatchObject({ 'x-team': 'a', 'content-type': 'application/json' });
  });
});

test.each([
  ['max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens for claude-3-haiku', [4096, 4096]],
  ['Invalid max_tokens value, the valid range of max_tokens is [1, 4000]', [4000, 4000]],
  ['`max_tokens` must be less than or equal to `2048`', [2048, 2048]],
  [
    "This model's maximum context length is 4096 tokens. However, you requested 8288 tokens (96 in the messages, 8192 in the completion).",
    [4000, 8192],
  ],
  ['input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000, decrease input length', [2000, 8192]],
])('the limit follows "%s"', async (refusal, limits) => {
  const { model, requests } = await modelOn('chat', [refusing(400, refusal), bodyOf('chat')], { maxTokens: 8192 });
  for (const _ of limits) await model.generate(ask);
  expect(requests.slice(1).map(({ body }) => JSON.parse(body).max_tokens)).toEqual(limits);
});

test('calls that are refused together all recover', async () => {
  const capped = (response, request) =>
    JSON.parse(request.body).max_tokens > 10
      ? refusing(400, 'max_tokens: 99 > 10')(response, request)
      : response.end(bodyOf('chat'));
  const { model } = await modelOn('chat', [capped], { maxTokens: 99 });
  const replies = await Promise.all([1, 2, 3].map(() => model.generate(ask)));
  expect(replies.map(({ content }) => textOf(content))).toEqual(['ok', 'ok', 'ok']);
});

test.each([
  [429, 'insufficient_quota', {}, { code: 'MODEL_QUOTA', retryable: false }],
  [529, 'Overloaded', { 'retry-after-ms': '250' }, { code: 'MODEL_UNAVAILABLE', retryable: true, retryAfterMs: 250 }],
  [503, 'Down', { 'retry-after': 'Thu, 01 Jan 2015 00:00:00 GMT' }, { retryAfterMs: 0 }],
  [500, 'Final', { 'x-should-retry': 'false' }, { retryable: false }],
  [400, 'Incorrect API key provided', {}, { code: 'MODEL_AUTH' }],
  [
    308,
    '',
    { location: 'https://moved.test/v1' },
    { retryable: false, message: expect.stringContaining('https://moved.test/v1') },
  ],
])('HTTP %i "%s" is classified', async (status, message, headers, expected) => {
  const { model } = await modelOn('chat', [refusing(status, message, headers)], { maxRetries: 0 });
  await expect(model.generate(ask)).rejects.toMatchObject({ status, ...expected });
});

test('the silence timer starts again with every byte, and names itself', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const { promise: opened, resolve } = deferred();
  const { model } = await modelOn('ollama', [resolve], { idleTimeout: '10s', maxRetries: 0 });
  let heard = deferred();
  const outcome = model.generate(ask, { onDelta: () => heard.resolve() }).catch((error) => error);
  const response = await opened;
  for (const _ of [1, 2, 3]) {
    vi.advanceTimersByTime(9000);
    heard = deferred();
    response.write(ndjson({ message: { content: 'a' }, done: false }));
    await heard.promise;
  }
  vi.advanceTimersByTime(10_000);
  expect((await outcome).message).toMatch(/nothing for 10 s.*idleTimeout/);
});

function deferred() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

test('a long history is sent as it stands, however it changed since the last request', async () => {
  const { model, sent } = await modelOn('chat');
  const messages = Array.from({ length: 120 }, (_, index) => user(`${index} å🌍`));
  const change = fc.record({ at: fc.nat(119), removed: fc.nat(3), added: fc.array(fc.uuid(), { maxLength: 3 }) });
  const holds = fc.asyncProperty(change, async ({ at, removed, added }) => {
    messages.splice(at, removed, ...added.map(user));
    await model.generate({ messages });
    expect(sent().messages).toEqual(messages);
  });
  await fc.assert(holds, { seed: 1, numRuns: 60 });
});
