import { callsOf, textOf } from '@behalf/core';
import { describe, expect, test } from 'vitest';
import { ask, bodyOf, modelOn } from '../../../core/test/provider/wire.js';

const text = { type: 'string' };
const parameters = {
  type: 'object',
  properties: {
    query: text,
    limit: { type: 'number' },
    note: { type: ['string', 'null'] },
    filters: { type: 'array', items: { $ref: '#/$defs/filter' } },
  },
  required: ['query'],
  $defs: { filter: { type: 'object', properties: { field: text, value: text }, required: ['field'] } },
};
const search = { name: 'search', description: '', parameters };
const padded = { query: 'q', limit: null, note: null, filters: [{ field: 'f', value: null }] };
const meant = { query: 'q', note: null, filters: [{ field: 'f' }] };

describe.each(['chat', 'responses'])('strict mode on %s', (api) => {
  const toolIn = ({ tools: [tool] }) => tool.function ?? tool;

  test('is off unless asked for', async () => {
    const { model, sent } = await modelOn(api);
    await model.generate({ ...ask, tools: [search] });
    expect(toolIn(sent()).strict).toBeFalsy();
    expect(toolIn(sent()).parameters).toEqual(parameters);
  });

  test('sends optional fields as nullable, and takes the nulls out again', async () => {
    const body = bodyOf(api, { toolCalls: [{ id: 'a', name: 'search', input: padded }] });
    const { model, sent } = await modelOn(api, [body], { strict: true });
    const { content } = await model.generate({ ...ask, tools: [search] });
    expect(toolIn(sent())).toMatchObject({
      strict: true,
      parameters: {
        required: ['query', 'limit', 'note', 'filters'],
        additionalProperties: false,
        properties: { query: text, limit: { anyOf: [{ type: 'number' }, { type: 'null' }] } },
        $defs: { filter: { required: ['field', 'value'], additionalProperties: false } },
      },
    });
    expect(callsOf(content)[0].input).toEqual(meant);
  });

  test('does the same for a response format', async () => {
    const { model } = await modelOn(api, [bodyOf(api, { text: [JSON.stringify(padded)] })]);
    const responseFormat = { type: 'json_schema', name: 'n', schema: parameters, strict: true };
    expect(JSON.parse(textOf((await model.generate({ ...ask, responseFormat })).content))).toEqual(meant);
  });

  test.each([{ type: 'object', additionalProperties: text }, { type: 'array' }])(
    'names a field that it cannot express: %j',
    async (labels) => {
      const { model, requests } = await modelOn(api, undefined, { strict: true });
      const open = { type: 'object', properties: { labels } };
      await expect(model.generate({ ...ask, tools: [{ ...search, parameters: open }] })).rejects.toThrow(
        '"labels" of the tool "search"',
      );
      expect(requests).toHaveLength(0);
    },
  );
});
