import { callsOf, textOf } from '@behalf/core';
import { openai } from '@behalf/openai';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  ask,
  bodyOf,
  chunk,
  modelOn,
  refusing,
  sse,
  toolStep,
  user,
  weather,
} from '../../../core/test/provider/wire.js';

const OK = bodyOf('chat');
const piece = (fields, name, args) => ({ ...fields, function: { name, arguments: args } });
const callStream = (deltas, finish = 'tool_calls') =>
  sse(...deltas.map((each) => chunk({ tool_calls: [each] })), chunk({}, finish));
const replyTo = async (body, options?) =>
  (await modelOn('chat', [body], options)).model.generate(ask, { maxRetries: 0 });
const anyId = expect.stringMatching(/^call_\w+$/);

describe('streamed calls', () => {
  test.each([
    [
      'with no index',
      [piece({ id: 'a' }, 'f', '{"x":'), piece({}, undefined, '1}'), piece({ id: 'b' }, 'g', '{}')],
      [
        ['a', 'f', { x: 1 }],
        ['b', 'g', {}],
      ],
    ],
    [
      'all at index 0',
      [piece({ id: 'a', index: 0 }, 'f', '{"x":1}'), piece({ id: 'b', index: 0 }, 'f', '{"x":2}')],
      [
        ['a', 'f', { x: 1 }],
        ['b', 'f', { x: 2 }],
      ],
    ],
    [
      'with blank follow-up ids and names',
      [piece({ id: 'a', index: 0 }, 'f', '{"x"'), piece({ id: '', index: 0 }, '', ':1}')],
      [['a', 'f', { x: 1 }]],
    ],
    [
      'whose name comes late',
      [piece({ id: 'a', index: 0 }, undefined, ''), piece({ index: 0 }, 'f', '{"x":1}')],
      [['a', 'f', { x: 1 }]],
    ],
    [
      'whose id comes late',
      [piece({ index: 0 }, 'f', '{"x"'), piece({ id: 'a', index: 0 }, undefined, ':1}')],
      [['a', 'f', { x: 1 }]],
    ],
    [
      'with no id ever',
      [piece({ index: 0 }, 'f', '{"x":1}'), piece({ index: 0 }, 'f', '{"x":2}')],
      [
        [anyId, 'f', { x: 1 }],
        [anyId, 'f', { x: 2 }],
      ],
    ],
    [
      'that share an id',
      [piece({ id: 'a', index: 0 }, 'f', '{}'), piece({ id: 'a', index: 1 }, 'f', '{}')],
      [
        ['a', 'f', {}],
        ['a', 'f', {}],
      ],
    ],
    [
      'that repeat id and name',
      [piece({ id: 'a', index: 0 }, 'f', '{"x":'), piece({ id: 'a', index: 0 }, 'f', '{"y":1}}')],
      [['a', 'f', { x: { y: 1 } }]],
    ],
    ['with blank arguments', [piece({ id: 'a', index: 0 }, 'f', '')], [['a', 'f', {}]]],
    ['with an object for arguments', [piece({ id: 'a', index: 0 }, 'f', { x: 1 })], [['a', 'f', { x: 1 }]]],
  ])('are put together %s', async (_, deltas, expected) => {
    const { content } = await replyTo(callStream(deltas));
    expect(callsOf(content).map(({ id, name, input }) => [id, name, input])).toEqual(expected);
  });

  test('survive any interleaving of their pieces', async () => {
    const holds = fc.asyncProperty(
      fc.array(fc.dictionary(fc.string(), fc.string()), { minLength: 1, maxLength: 4 }),
      fc.infiniteStream(fc.nat()),
      async (inputs, picks) => {
        const left = inputs.map((input) => [...JSON.stringify(input)]);
        const deltas = inputs.map((_, index) => piece({ index, id: `id${index}` }, 'f', ''));
        while (left.some((each) => each.length > 0)) {
          const index = picks.next().value % left.length;
          deltas.push(piece({ index }, undefined, left[index].splice(0, 1 + (picks.next().value % 9)).join('')));
        }
        const model = openai('m', { baseURL: 'http://127.0.0.1', fetch: async () => new Response(callStream(deltas)) });
        expect(callsOf((await model.generate(ask)).content).map(({ input }) => JSON.stringify(input))).toEqual(
          inputs.map((input) => JSON.stringify(input)),
        );
      },
    );
    await fc.assert(holds, { seed: 1, numRuns: 50 });
  });

  test('count even when the finish reason is stop', async () => {
    expect((await replyTo(callStream([piece({ id: 'a' }, 'f', '{}')], 'stop'))).finish).toBe('tool-calls');
  });

  test('keep malformed arguments unrepaired, and go back as valid JSON', async () => {
    const { model, sent } = await modelOn('chat', [callStream([piece({ id: 'a' }, 'fn.read', '{"x": oops')]), OK]);
    const reply = await model.generate(ask);
    expect(reply).toMatchObject({ finish: 'tool-calls', content: [{ input: null, rawInput: '{"x": oops' }] });
    await model.generate({ messages: [...ask.messages, ...toolStep(reply.content)] });
    const { name, arguments: args } = sent().messages[1].tool_calls[0].function;
    expect([name, JSON.parse(args)]).toEqual(['fn_read', { invalid_arguments: '{"x": oops' }]);
  });

  test.each(['length', 'tool_calls'])('that the limit cut end as length when labelled %s', async (label) => {
    const body =
      callStream([piece({ id: 'a' }, 'write', '{"text":"ha')], label) +
      sse({ usage: { prompt_tokens: 5, completion_tokens: 16 } });
    expect((await replyTo(body, { maxTokens: 16 })).finish).toBe('length');
  });
});

describe('the end of a reply', () => {
  test('is read past chunks with no choices or no delta, up to the usage', async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 90 } };
    const reply = await replyTo(
      sse({ choices: [] }, { choices: [{ index: 0 }] }, chunk({ content: 'Hi' }, 'stop'), { choices: [], usage }),
    );
    expect(reply).toEqual({
      content: [{ type: 'text', text: 'Hi' }],
      finish: 'stop',
      usage: { inputTokens: 100, outputTokens: 2, cachedInputTokens: 90 },
    });
  });

  test('needs a finish reason, unless the endpoint is excused', async () => {
    const body = `${sse(chunk({ content: 'Hi' }))}data: [DONE]\n\n`;
    await expect(replyTo(body)).rejects.toMatchObject({
      code: 'STREAM_LOST',
      message: expect.stringContaining('requireFinishReason'),
    });
    expect((await replyTo(body, { requireFinishReason: false })).finish).toBe('stop');
  });

  test.each([
    ['content_filter', 'refusal'],
    ['eos', 'stop'],
  ])('labelled %s is %s', async (label, finish) => {
    expect((await replyTo(sse(chunk({ content: 'Hi' }, label)))).finish).toBe(finish);
  });

  const both = (delta, message, finish_reason) => ({ choices: [{ delta, message, finish_reason }] });
  test.each([
    ['a whole reply with an empty delta', JSON.stringify(both({ content: '' }, { content: 'Hi' }, 'stop'))],
    ['a stream that ends with the whole message', sse(chunk({ content: 'Hi' }), both(null, { content: 'Hi' }, 'stop'))],
    ['a stream of messages', sse(both(null, { content: 'H' }), both(null, { content: 'i' }, 'stop'))],
  ])('gives the text once from %s', async (_, body) => {
    expect(textOf((await replyTo(body)).content)).toBe('Hi');
  });

  test('labelled error is a failure', async () => {
    await expect(replyTo(sse(chunk({ content: 'Hi' }, 'error')))).rejects.toMatchObject({ code: 'MODEL_UNAVAILABLE' });
  });
});

describe('reasoning', () => {
  const call = chunk({ tool_calls: [piece({ id: 'a', index: 0 }, 'weather', '{}')] }, 'tool_calls');
  const signed = { type: 'reasoning.text', index: 0 };
  const extra_content = { google: { thought_signature: 'SIG' } };

  test.each([
    [
      'reasoning_content',
      [chunk({ reasoning_content: 'Th' }), chunk({ reasoning_content: 'ink' }), call],
      { reasoning_content: 'Think' },
    ],
    ['an empty reasoning_content', [chunk({ reasoning_content: '' }), call], { reasoning_content: '' }],
    [
      'signed details',
      [
        chunk({ reasoning: 'Th', reasoning_details: [{ ...signed, text: 'Th' }] }),
        chunk({
          reasoning: 'ink',
          reasoning_details: [
            { ...signed, text: 'ink' },
            { ...signed, signature: 'SIG' },
          ],
        }),
        call,
      ],
      { reasoning: 'Think', reasoning_details: [{ ...signed, text: 'Think', signature: 'SIG' }] },
    ],
    [
      'a thought signature',
      [chunk({ tool_calls: [piece({ id: 'a', extra_content }, 'weather', '{}')] }, 'stop')],
      { tool_calls: [{ extra_content }] },
    ],
    [
      'a thought signature of its own delta',
      [call, chunk({ tool_calls: [{ extra_content }] })],
      { tool_calls: [{ extra_content }] },
    ],
  ])('in %s goes back to its endpoint, and to no other', async (_, chunks, expected) => {
    const own = await modelOn('chat', [sse(...chunks), OK]);
    const other = await modelOn('chat');
    const messages = [...ask.messages, ...toolStep((await own.model.generate(ask)).content)];
    await own.model.generate({ messages });
    await other.model.generate({ messages });
    expect(own.sent().messages[1]).toMatchObject(expected);
    expect(other.requests[0].body).not.toMatch(/reasoning|Think|SIG/);
  });
});

describe('an endpoint that names what it wants', () => {
  const history = [
    { role: 'system', content: 'Rules' },
    user('a'),
    ...toolStep('functions.read:0'),
    user('b'),
    { role: 'system', content: 'Note' },
  ];
  const responseFormat = { type: 'json_schema', name: 'n', schema: weather.parameters };

  test.each([
    [
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      (body) => body.max_completion_tokens === 99 && !body.max_tokens,
    ],
    ['Unrecognized request argument supplied: stream_options', (body) => !body.stream_options],
    [
      'This response_format type is unavailable now',
      (body) => body.response_format.type === 'json_object' && body.messages[0].content.includes('"city"'),
    ],
    [
      'Tool call id was functions.read:0 but must be a-z, A-Z, 0-9, with a length of 9.',
      ({ messages }) =>
        /^[a-z\d]{9}$/i.test(messages[3].tool_call_id) && messages[3].tool_call_id === messages[2].tool_calls[0].id,
    ],
    [
      'Conversation roles must alternate user/assistant/user/assistant/...',
      ({ messages }) =>
        messages.map(({ role }) => role).join() === 'system,user,assistant,tool,assistant,user' &&
        /b.*Note/s.test(messages[5].content),
    ],
    [
      'The reasoning_content in the thinking mode must be passed back to the API.',
      ({ messages }) => messages[2].reasoning_content === '',
    ],
  ])('is asked again, and so from then on: %s', async (refusal, satisfied) => {
    const picky = (response, request) =>
      satisfied(JSON.parse(request.body)) ? response.end(OK) : refusing(400, refusal)(response, request);
    const { model, requests } = await modelOn('chat', [picky], { maxTokens: 99, maxRetries: 0 });
    for (const _ of [1, 2])
      expect(textOf((await model.generate({ messages: history, responseFormat })).content)).toBe('ok');
    expect(requests).toHaveLength(3);
  });

  test('is not obeyed over a field that the user chose', async () => {
    const refusal = refusing(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    await expect(replyTo(refusal, { maxTokens: 9, maxTokensField: 'max_tokens' })).rejects.toMatchObject({
      code: 'MODEL_BAD_REQUEST',
    });
  });

  test("is not needed for OpenAI's reasoning models, also behind another URL", async () => {
    const { url, sent } = await modelOn('chat');
    await openai('gpt-5-mini', { baseURL: url, maxTokens: 50 }).generate(ask);
    expect(Object.keys(sent()).sort()).toEqual([
      'max_completion_tokens',
      'messages',
      'model',
      'stream',
      'stream_options',
    ]);
  });
});

test("a tool result's image follows the results in a user message", async () => {
  const { model, sent } = await modelOn('chat');
  const image = { type: 'image', mediaType: 'image/png', data: 'AAAA' };
  const pdf = { type: 'file', mediaType: 'application/pdf', data: 'BBBB', name: 'a.pdf' };
  await model.generate({
    messages: [user([{ type: 'text', text: 'See' }, pdf]), ...toolStep('a', [{ type: 'text', text: 'Map' }, image])],
  });
  expect(sent().messages).toMatchObject([
    {
      content: [
        { text: 'See' },
        { type: 'file', file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,BBBB' } },
      ],
    },
    { role: 'assistant' },
    { role: 'tool', content: 'Map' },
    { role: 'user', content: [{ type: 'text' }, { image_url: { url: 'data:image/png;base64,AAAA' } }] },
  ]);
});

test('a model that takes no images is told of them instead, so that the session goes on', async () => {
  const { model, requests } = await modelOn('chat', [
    refusing(400, 'unknown variant `image_url`, expected `text`'),
    OK,
  ]);
  await model.generate({
    messages: [user([{ type: 'image', mediaType: 'image/JPG', data: 'data:image/jpeg;base64,AAAA' }])],
  });
  expect(requests[0].body).toContain('"data:image/jpeg;base64,AAAA"');
  expect(requests[1].body).toContain('was left out');
});

test('an array that does not say what it holds is given items', async () => {
  const { model, sent } = await modelOn('chat');
  await model.generate({
    ...ask,
    tools: [{ ...weather, parameters: { type: 'object', properties: { list: { type: 'array' } } } }],
  });
  expect(sent().tools[0].function.parameters.properties.list).toEqual({ type: 'array', items: {} });
});
