import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { ModelRequest } from '@behalf/core';
import { type Dialect, type Endpoint, type Json, lazyClient, through } from '@behalf/core/provider';
import { cacheMarker, opened, type Turn, toolsUsedIn, turnOf } from './messages.js';
import type { AnthropicOptions } from './options.js';
import { outputSchemaOf } from './output-schema.js';
import { type MessageBody, MessagesReader } from './reader.js';

const LEAST_THINKING_BUDGET = 1024;
const READABLE = /^(image\/(jpeg|png|gif|webp)|application\/pdf)$/;

/** A budget has to stay under the output limit, which a spending ceiling may have lowered. */
function thinkingOf({ thinking }: AnthropicOptions, { maxTokens = 0 }: ModelRequest): Json | undefined {
  if (typeof thinking !== 'number') return thinking && { type: thinking, display: 'summarized' };
  if (maxTokens <= LEAST_THINKING_BUDGET) return undefined;
  const budget = thinking < maxTokens ? thinking : Math.max(LEAST_THINKING_BUDGET, Math.floor(maxTokens / 2));
  return { type: 'enabled', budget_tokens: budget };
}

/** The Messages API. */
export function messagesDialect(
  endpoint: Endpoint,
  options: AnthropicOptions,
): Dialect<Turn, RawMessageStreamEvent, MessageBody> {
  const origin = `anthropic ${endpoint.baseURL} ${endpoint.model}`;
  const client = lazyClient(endpoint, 'ANTHROPIC_CUSTOM_HEADERS', async (settings) => {
    // Its CommonJS build loads up to a third sooner.
    const { Anthropic } = await import('@anthropic-ai/sdk/client.js');
    return new Anthropic({ ...settings, openTelemetry: false });
  });
  const { cache = '5m' } = options;
  const marker = cache ? cacheMarker({ type: 'ephemeral', ttl: cache === '5m' ? undefined : cache }) : undefined;
  let structuredOutput = true;

  function formatOf({ responseFormat: format }: ModelRequest): Json | undefined {
    const schema = structuredOutput && format?.type === 'json_schema' && outputSchemaOf(format.schema);
    return schema ? { type: 'json_schema', schema } : undefined;
  }

  return {
    origin,
    framing: 'sse',
    lacks: ['seed'],
    accepts: ({ mediaType }) => READABLE.test(mediaType),
    // Compatible servers, Ollama among them, ignore the format without a word.
    spellsOutFormat: (request) => !endpoint.official || !formatOf(request),
    instructions: (text) => ({ type: 'text', text }),
    message: (message) => [turnOf(message)],
    tool: ({ name, description, parameters }) => ({ name, description, input_schema: parameters }),
    request({ request, instructions: system, items, tools: offered, stream }) {
      const tools = offered.length > 0 ? offered : toolsUsedIn(items);
      const messages = opened(items);
      const format = formatOf(request);
      const effort = request.reasoningEffort;
      return {
        fields: {
          model: endpoint.model,
          stream,
          max_tokens: request.maxTokens,
          temperature: request.temperature,
          top_p: request.topP,
          stop_sequences: request.stop,
          thinking: thinkingOf(options, request),
          output_config: format || effort ? { format, effort } : undefined,
          tool_choice: tools.length > offered.length ? { type: 'none' } : undefined,
        },
        lists: marker
          ? { tools: marker.last(tools), system: marker.last(system), messages: marker.turns(messages) }
          : { tools, system, messages },
      };
    },
    send: async (fetch) => (await client()).post('/v1/messages', through(fetch)).asResponse(),
    reader: (output) => new MessagesReader(output, origin),
    learn(refusal) {
      const refused = /output_config\.format|output.format|structured output|grammar|schema is too complex/i.test(
        refusal,
      );
      if (refused) structuredOutput = false;
      return refused;
    },
  };
}
