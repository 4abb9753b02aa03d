import { fileURLToPath } from 'node:url';
import { listOllamaModels, ollama } from '@behalf/ollama';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { ask, bodyOf, modelOn, ndjson, serve, toolStep, user, weather } from '../../../core/test/provider/wire.js';

afterEach(() => vi.unstubAllEnvs());

test('the window is always sent, is the budget of the client, and is never cut to fit', async () => {
  for (const [options, window] of [
    [{}, 32_768],
    [{ contextWindow: 9000 }, 9000],
    [{ providerOptions: { ollama: { options: { num_ctx: 5000 } } } }, 5000],
  ]) {
    const { model, sent } = await modelOn('ollama', undefined, { seed: 1, ...options });
    await model.generate(ask);
    expect(model.contextWindow).toBe(window);
    expect(sent()).toMatchObject({ truncate: false, shift: false, options: { num_ctx: window, seed: 1 } });
  }
});

test.each([
  [2048, ['PROMPT_TRUNCATED']],
  [8000, undefined],
])('reading %i tokens of a long prompt warns %j', async (inputTokens, codes) => {
  const { model } = await modelOn('ollama', [bodyOf('ollama', { usage: { inputTokens, outputTokens: 1 } })]);
  const { warnings } = await model.generate({ messages: [user('word '.repeat(8000))] });
  expect(warnings?.map(({ code }) => code)).toEqual(codes);
});

test('a response format is marked as excluding tools, and its schema is shown to the model', async () => {
  const { model, sent } = await modelOn('ollama');
  await model.generate({ ...ask, responseFormat: { type: 'json_schema', name: 'n', schema: weather.parameters } });
  expect(model.formatExcludesTools).toBe(true);
  expect(sent().format).toEqual(weather.parameters);
  expect(sent().messages[0].content).toContain(JSON.stringify(weather.parameters));
});

test('a tool schema is written in the keywords that the server keeps', async () => {
  const { model, sent } = await modelOn('ollama');
  const node = { type: 'object', properties: { kind: { oneOf: [{ const: 'a' }] }, next: { $ref: '#/$defs/node' } } };
  const parameters = { type: 'object', properties: { root: { $ref: '#/$defs/node' } }, $defs: { node } };
  await model.generate({ ...ask, tools: [{ ...weather, parameters }] });
  expect(sent().tools[0].function.parameters).toEqual({
    type: 'object',
    properties: {
      root: { type: 'object', properties: { kind: { anyOf: [{ enum: ['a'] }] }, next: { type: 'object' } } },
    },
  });
});

test('calls get distinct ids, and thinking, results and images go back in their fields', async () => {
  const call = { function: { name: 'weather', arguments: { city: 'Oslo' } } };
  const { model, sent } = await modelOn('ollama', [
    ndjson({ message: { thinking: 'Hmm', tool_calls: [call, call] }, done: true }),
  ]);
  const { content } = await model.generate(ask);
  const [, { id: first }, { id: second }] = content;
  expect(first).not.toBe(second);
  // An image that happens to name a file must not be read from disk.
  const path = fileURLToPath(import.meta.url);
  await model.generate({
    messages: [...ask.messages, ...toolStep(content, [{ type: 'image', mediaType: 'image/png', data: path }])],
  });
  expect(sent().messages.slice(1)).toMatchObject([
    { thinking: 'Hmm', tool_calls: [{ id: first, ...call }, { id: second }] },
    { role: 'tool', tool_name: 'weather', tool_call_id: first, images: [path] },
    { tool_call_id: second },
  ]);
});

test.each([
  ['box', 'http://box:11434/api/chat'],
  [':11500', 'http://127.0.0.1:11500/api/chat'],
  ['0.0.0.0', 'http://127.0.0.1:11434/api/chat'],
  ['http://box:8080/v1/', 'http://box:8080/api/chat'],
])('OLLAMA_HOST=%s means %s', async (host, url) => {
  vi.stubEnv('OLLAMA_HOST', host);
  const fetch = vi.fn(async () => new Response(bodyOf('ollama')));
  await ollama('m', { fetch }).generate(ask);
  expect(fetch.mock.calls[0][0]).toBe(url);
});

test('a server that is not running, and a model that is not there, each get one line with the command', async () => {
  const stopped = await serve();
  await stopped.close();
  const advice = /^ollama[^\n]* cannot be reached[^\n]*`ollama serve`[^\n]*$/;
  await expect(ollama('m', { baseURL: stopped.url, maxRetries: 0 }).generate(ask)).rejects.toThrow(advice);
  await expect(listOllamaModels({ baseURL: stopped.url })).rejects.toThrow(advice);

  const log = vi.spyOn(console, 'log');
  onTestFinished(() => log.mockRestore());
  const { model } = await modelOn('ollama', [(response) => response.writeHead(404).end('not\nfound')]);
  await expect(model.generate(ask)).rejects.toThrow(/^[^\n]*`ollama pull m`[^\n]*$/);
  expect(log).not.toHaveBeenCalled();
});

test('cloud models are not listed as local', async () => {
  const models = [
    { name: 'big:cloud', size: 1, remote_host: 'https://ollama.com' },
    { name: 'small', size: 2 },
  ];
  const { url } = await serve({ models }, { capabilities: ['completion'] });
  expect(await listOllamaModels({ baseURL: url })).toEqual([{ name: 'small', bytes: 2, capabilities: ['completion'] }]);
});

test("the key for Ollama's cloud goes to no other host", async () => {
  const { url, requests } = await serve(bodyOf('ollama'));
  vi.stubEnv('OLLAMA_HOST', url);
  vi.stubEnv('OLLAMA_API_KEY', 'cloud-key');
  await ollama('m').generate(ask);
  expect(requests[0].headers.authorization).toBeUndefined();
});
