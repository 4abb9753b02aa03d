import { callsOf } from '../messages/message.js';
import type {
  Delta,
  Finish,
  GenerateOptions,
  LLMClient,
  ModelOptions,
  ModelReply,
  ModelRequest,
  ModelSettings,
  ModelUsage,
} from '../model/client.js';
import { ModelError } from '../model/model-error.js';
import { withRetries } from '../model/retry.js';
import { classify } from './classify.js';
import type { Dialect, Draft } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import { exchangeWith } from './exchange.js';
import { replyStream } from './reply-stream.js';
import { RequestWriter } from './request-writer.js';

/** What a provider knows of its client that the user's options do not say. */
export type ClientTraits = Pick<
  LLMClient,
  'contextWindow' | 'maxOutputTokens' | 'formatExcludesTools' | 'toolOverheadTokens'
>;

/** An endpoint names one objection at a time. */
const MOST_ADAPTATIONS = 4;

function withDefaults(request: ModelRequest, defaults: ModelSettings, provider: string): ModelRequest {
  const extra = { ...defaults.providerOptions?.[provider], ...request.providerOptions?.[provider] };
  return {
    messages: request.messages,
    tools: request.tools,
    responseFormat: request.responseFormat,
    temperature: request.temperature ?? defaults.temperature,
    topP: request.topP ?? defaults.topP,
    maxTokens: request.maxTokens ?? defaults.maxTokens,
    stop: request.stop ?? defaults.stop,
    seed: request.seed ?? defaults.seed,
    reasoningEffort: request.reasoningEffort ?? defaults.reasoningEffort,
    providerOptions: { [provider]: extra },
  };
}

/** Calls decide, not the endpoint's label: some say `stop` beside a call, and some `tool_calls` beside half of one. */
function finishOf({ content, cutBy }: Draft, usage: ModelUsage | undefined, limit = Number.POSITIVE_INFINITY): Finish {
  if (cutBy) return cutBy;
  const last = callsOf(content).at(-1);
  if (!last) return 'stop';
  return last.input === null && (usage?.outputTokens ?? 0) >= limit ? 'length' : 'tool-calls';
}

/** The deltas of one `generate` call. */
class Listener {
  /** Whether the current attempt has sent any. */
  heard = false;
  /** What `onDelta` threw. It is the caller's own error, and is neither wrapped nor retried. */
  failure: { readonly error: unknown } | undefined;

  constructor(private readonly onDelta: GenerateOptions['onDelta']) {}

  emit(delta: Delta): void {
    this.heard = delta.type !== 'attempt-reset';
    try {
      this.onDelta?.(delta);
    } catch (error) {
      this.failure = { error };
      throw error;
    }
  }
}

/** Makes the client for one model from its wire protocol. The client holds no credential where it could be printed. */
export function createModelClient<Item extends object, Event, Whole>(
  endpoint: Endpoint,
  dialect: Dialect<Item, Event, Whole>,
  options: ModelOptions,
  traits: ClientTraits = {},
): LLMClient {
  const exchange = exchangeWith(endpoint, dialect.send);
  const writer = new RequestWriter(endpoint, dialect, options.stream ?? true);
  const maxOutputTokens = options.maxTokens ?? traits.maxOutputTokens;
  const defaults = { ...options, maxTokens: maxOutputTokens };

  async function call(
    request: ModelRequest,
    body: readonly Buffer[],
    listener: Listener,
    signal?: AbortSignal,
  ): Promise<ModelReply> {
    if (listener.heard) listener.emit({ type: 'attempt-reset' });
    const reader = dialect.reader(
      {
        text: (text) => text && listener.emit({ type: 'text-delta', text }),
        reasoning: (text) => text && listener.emit({ type: 'reasoning-delta', text }),
        fail: (error) => {
          throw classify(endpoint, { body: error });
        },
      },
      request,
    );
    try {
      const draft = await exchange(replyStream(endpoint, dialect, reader), signal, body);
      const { content, refusal, warnings } = draft;
      for (const part of listener.heard ? [] : content) {
        if (part.type !== 'tool-call' && part.text) listener.emit({ type: `${part.type}-delta`, text: part.text });
      }
      const usage = reader.usage();
      const finish = finishOf(draft, usage, request.maxTokens);
      return { content, finish, ...(usage && { usage }), ...(refusal && { refusal }), ...(warnings && { warnings }) };
    } catch (error) {
      if (listener.failure) throw listener.failure.error;
      throw ModelError.is(error) && error !== signal?.reason ? Object.assign(error, { usage: reader.usage() }) : error;
    }
  }

  /** One attempt. A refusal that says how to ask instead costs no tokens, so asking again is part of the attempt. */
  async function attempt(asked: ModelRequest, listener: Listener, signal?: AbortSignal): Promise<ModelReply> {
    let request = writer.fit(asked);
    let body = writer.write(request);
    for (let adaptations = 0; ; adaptations++) {
      try {
        const reply = await call(request, body, listener, signal);
        const warnings = writer.warnings(asked);
        return warnings.length > 0 ? { ...reply, warnings: [...(reply.warnings ?? []), ...warnings] } : reply;
      } catch (error) {
        const refused = ModelError.is(error, 'MODEL_BAD_REQUEST') || ModelError.is(error, 'CONTEXT_OVERFLOW');
        if (!refused || adaptations === MOST_ADAPTATIONS) throw error;
        const sent = body;
        // The model's own name, such as `x-thinking`, is no part of what the endpoint said.
        request = writer.fit(writer.adapt(request, error.message.replaceAll(endpoint.id, '')));
        body = writer.write(request);
        if (Buffer.concat(body).equals(Buffer.concat(sent))) throw error;
      }
    }
  }

  return {
    id: endpoint.id,
    price: options.price,
    contextWindow: options.contextWindow ?? traits.contextWindow,
    maxOutputTokens,
    maxRetries: options.maxRetries,
    recoverToolCalls: options.recoverToolCalls,
    formatExcludesTools: traits.formatExcludesTools,
    toolOverheadTokens: traits.toolOverheadTokens,
    generate(request, { signal, onDelta, maxRetries = options.maxRetries } = {}) {
      const listener = new Listener(onDelta);
      const asked = withDefaults(request, defaults, endpoint.vendor.name);
      return withRetries(() => attempt(asked, listener, signal), { maxRetries, signal });
    },
  };
}
