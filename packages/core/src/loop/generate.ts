import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { isStoreFailure } from '../journal/journal.js';
import type { LLMClient, ModelRequest } from '../model/client.js';
import { withRetries } from '../model/retry.js';
import { attempt, type CallOptions } from './attempt.js';
import type { Frame } from './frame.js';
import { nest } from './middleware.js';
import type { StepReply } from './strategy.js';

/** Failures that another model would not mend. */
const FINAL: ReadonlySet<string> = new Set([
  'CONTEXT_OVERFLOW',
  'TOKEN_LIMIT',
  'SPEND_LIMIT',
  'SCOPE_EXPIRED',
  'SCOPE_REVOKED',
]);

function call(frame: Frame, model: LLMClient, request: ModelRequest, options: CallOptions): Promise<StepReply> {
  const cancellation = options.cancellation ?? frame.cancellation;
  const send = (sent: ModelRequest): Promise<StepReply> =>
    withRetries(() => attempt(frame, model, sent, sent === request ? options : { ...options, bytes: undefined }), {
      maxRetries: model.maxRetries,
      signal: cancellation.signal,
    });
  if (!frame.middleware.some((layer) => layer.model)) return send(request);
  const info = { ...frame.info, model };
  return nest(
    frame.middleware,
    (layer, sent: ModelRequest, next) => (layer.model ? layer.model(sent, next, info) : next(sent)),
    send,
  )(request);
}

/** Every model call of a run comes through here: fallback, then middleware, then retries, then the budget. */
export async function generate(
  frame: Frame,
  request: ModelRequest,
  options: CallOptions & { readonly models: readonly LLMClient[] },
): Promise<StepReply> {
  for (const [index, named] of options.models.entries()) {
    try {
      return await call(frame, named.load ? await named.load() : named, request, options);
    } catch (error) {
      const next = options.models[index + 1];
      if (
        !next ||
        options.cancellation?.reason ||
        (BehalfError.is(error) && (FINAL.has(error.code) || isStoreFailure(error)))
      ) {
        throw BehalfError.from(error, 'MODEL_FAILED');
      }
      frame.warn(
        'MODEL_FALLBACK',
        `${named.id ?? 'The model'} failed, so ${next.id ?? 'the next one'} is tried: ${messageOf(error)}`,
      );
    }
  }
  throw new BehalfError(
    'NO_MODEL',
    `Agent "${frame.agent.name}" has no model. Give it one with .llm(client) or .model('provider:name').`,
  );
}
