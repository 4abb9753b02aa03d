import { assertInForce } from '../authority/authority.js';
import { type Reservation, reserve } from '../authority/reservation.js';
import { gaugeOf, tokensOf } from '../context/estimate.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { UsageEntry } from '../journal/entry.js';
import { BYTES_PER_TOKEN, messageBytes, requestBytes } from '../messages/size.js';
import { listingOf, type Pricing, pricingOf } from '../model/catalog.js';
import type { Delta, LLMClient, ModelRequest, ModelUsage } from '../model/client.js';
import { ModelError } from '../model/model-error.js';
import type { Cancellation } from './cancellation.js';
import type { Frame } from './frame.js';
import type { StepReply } from './strategy.js';

/** The output that a budget reserves when neither the request nor the client sets a limit. */
const DEFAULT_OUTPUT_TOKENS = 8_192;
const NOTHING: ModelUsage = { inputTokens: 0, outputTokens: 0 };
const NEVER_SENT: ReadonlySet<string> = new Set(['MISSING_API_KEY', 'MODEL_UNREACHABLE']);

export interface CallOptions {
  /** Whether listeners get the deltas. */
  readonly stream?: boolean;
  /** The request's size. It is given only for a step's own request, which is the view and nothing else. */
  readonly bytes?: number;
  /** Narrower than the run's, for a call from a tool. */
  readonly cancellation?: Cancellation;
}

async function listedPricing(frame: Frame, model: LLMClient): Promise<Pricing | undefined> {
  const pricing = (await listingOf(model))?.pricing;
  if (pricing || !hasCeiling(frame)) return pricing;
  throw new BehalfError(
    'PRICE_UNKNOWN',
    `The scope has a spend ceiling, and no price is known for ${model.id ?? 'this model'}. Give its client a price: { inputPerMTok, outputPerMTok }.`,
  );
}

const hasCeiling = ({ authority }: Frame): boolean =>
  authority.own.accounts.some(({ limits }) => limits.spendCeilingUSD !== undefined);

/** No tokenizer makes more tokens than bytes, so what the endpoint has not yet counted is taken at that rate. */
function mostInputTokens(
  { thread }: Frame,
  model: LLMClient,
  request: ModelRequest,
  bytes: number | undefined,
): number {
  const { counted } = thread.view;
  if (bytes !== undefined && counted?.whole && bytes >= counted.bytes && counted.model === model.id) {
    return counted.tokens + counted.replyTokens + bytes - counted.bytes;
  }
  return (bytes ?? requestBytes(request)) + (request.tools?.length ? (model.toolOverheadTokens ?? 0) : 0);
}

/** A custom client can report anything, and one `NaN` in an account would lift its limit for good. */
const isCount = (usage: ModelUsage | undefined): usage is ModelUsage =>
  Number.isFinite(usage?.inputTokens) && Number.isFinite(usage?.outputTokens);

const malformed = ({ id = 'The model client' }: LLMClient): BehalfError =>
  new BehalfError(
    'MODEL_FAILED',
    `${id} gave a reply with no list of parts. generate() must resolve to { content: [{ type: 'text', text }], finish, usage }.`,
  );

/** One attempt at a model call. Its worst case is reserved first, and what it used is recorded however it ends. */
export async function attempt(
  frame: Frame,
  model: LLMClient,
  request: ModelRequest,
  options: CallOptions,
): Promise<StepReply> {
  const { stream, bytes, cancellation = frame.cancellation } = options;
  const { log } = frame.host;
  let pricing = model.price && pricingOf(model.price, model.id);
  if (!pricing && (hasCeiling(frame) || frame.lineage.some(({ trackCost }) => trackCost)))
    pricing = await listedPricing(frame, model);

  // Another process may have revoked a shared account. For a metered one, the reservation finds that out.
  for (const account of frame.authority.own.accounts) if (account.shared && !account.metered) await account.read();
  let reservation: Reservation | undefined;
  const accounts = frame.authority.own.accounts.filter(({ metered }) => metered);
  if (accounts.length > 0) {
    assertInForce(frame.authority.own);
    const inputTokens = mostInputTokens(frame, model, request, bytes);
    const limit = request.maxTokens ?? model.maxOutputTokens ?? 0;
    // Local servers take -1 for no limit, which must not reserve less than nothing.
    const outputTokens = limit > 0 ? limit : DEFAULT_OUTPUT_TOKENS;
    reservation = await reserve(accounts, { inputTokens, outputTokens, pricing }, cancellation.signal);
  }

  let sent = false;
  let outputBytes = 0;
  let accounted: Promise<void> | undefined;
  let open = true;
  const estimate = (): ModelUsage => ({
    inputTokens: tokensOf(gaugeOf(frame.thread.view), bytes ?? requestBytes(request)),
    outputTokens: Math.min(Math.ceil(outputBytes / BYTES_PER_TOKEN), reservation?.outputTokens ?? Infinity),
  });
  const account = (usage: ModelUsage, details: Partial<UsageEntry>): void => {
    if (!open) return;
    open = false;
    const costUSD = pricing?.(usage);
    accounted = reservation?.settle({ calls: 0, tokens: usage.inputTokens + usage.outputTokens, usd: costUSD ?? 0 });
    // After an abort nobody waits for the ledger. If it fails, the hold stays and counts in full.
    accounted?.catch(() => {});
    // This goes past the frame, which refuses entries once cancelled: an aborted call is still paid for.
    if (sent && log.writing)
      log.record(frame.thread.id, { type: 'usage', v: 0, seq: 0, at: 0, model: model.id, usage, costUSD, ...details });
  };
  const onDelta = (delta: Delta): void => {
    if (!open) return;
    if (delta.type !== 'attempt-reset') outputBytes += delta.text.length;
    if (stream) frame.stream(delta);
  };

  const stopListening = cancellation.onCancel((reason) =>
    account(sent ? estimate() : NOTHING, { estimated: true, failure: reason.toJSON() }),
  );
  try {
    if (cancellation.reason) throw cancellation.reason;
    frame.assertLive();
    assertInForce(frame.authority.own);
    sent = true;
    const reply = await model.generate(reservation ? { ...request, maxTokens: reservation.outputTokens } : request, {
      onDelta,
      maxRetries: 0,
      signal: cancellation.signal,
    });
    if (!Array.isArray(reply?.content)) throw malformed(model);
    const usage = isCount(reply.usage) ? reply.usage : undefined;
    if (!usage) outputBytes = messageBytes({ role: 'assistant', content: reply.content });
    account(usage ?? estimate(), usage ? { bytes } : { estimated: true });
    if (accounted) await accounted;
    const cappedBy = reply.finish === 'length' ? reservation?.cappedBy : undefined;
    return cappedBy ? { ...reply, shortfall: cappedBy.toJSON() } : reply;
  } catch (error) {
    const known = ModelError.is(error) ? error : undefined;
    const refused = !sent || (outputBytes === 0 && known && ((known.status ?? 0) >= 400 || NEVER_SENT.has(known.code)));
    const guess = refused ? NOTHING : estimate();
    const usage = known?.usage
      ? { ...known.usage, outputTokens: Math.max(known.usage.outputTokens, guess.outputTokens) }
      : guess;
    const reset = open && stream && outputBytes > 0 ? true : undefined;
    if (reset) frame.streamed = '';
    account(usage, { estimated: true, failure: BehalfError.from(error, 'MODEL_FAILED').toJSON(), reset });
    await accounted;
    await log.commit();
    throw error;
  } finally {
    stopListening();
  }
}
