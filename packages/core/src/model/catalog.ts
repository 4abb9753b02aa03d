import { BehalfError } from '../errors/behalf-error.js';
import type { LLMClient, ModelUsage, Price } from './client.js';
import { splitModelId } from './model-id.js';

/** The cost of some usage, in US dollars. */
export type Pricing = (usage: ModelUsage) => number;

/** What the price library knows of a model. Its data ships in the package; nothing is fetched. */
interface Listing {
  readonly pricing: Pricing;
  readonly contextWindow: number | undefined;
}

const listings = new Map<string, Promise<Listing | undefined>>();

async function lookUp(id: string): Promise<Listing | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const { provider: providerId, model } = splitModelId(id);
  const price = (usage: ModelUsage): ReturnType<typeof calcPrice> => {
    const counts = {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      cache_read_tokens: Math.min(usage.cachedInputTokens ?? 0, usage.inputTokens),
      cache_write_tokens: usage.cacheWriteTokens ?? 0,
    };
    return calcPrice(counts, model, { providerId });
  };
  const probe = price({ inputTokens: 1, outputTokens: 1 });
  // The library also lists models for which it has no price.
  if (!probe || probe.total_price === 0) return undefined;
  return { pricing: (usage) => price(usage)?.total_price ?? 0, contextWindow: probe.model.context_window };
}

/** The library's entry for a model. The library is loaded on first use. */
export function listingOf({ id }: LLMClient): Promise<Listing | undefined> {
  if (id === undefined) return Promise.resolve(undefined);
  const listing = listings.get(id) ?? lookUp(id);
  listings.set(id, listing);
  return listing;
}

const isRate = (rate: number): boolean => Number.isFinite(rate) && rate >= 0;

/** Throws `INVALID_SETTING` for a missing or negative rate, under which no ceiling would ever be reached. */
export function pricingOf(price: Price, modelId = 'the model'): Pricing {
  const rates = [price.inputPerMTok, price.outputPerMTok, price.cachedInputPerMTok ?? 0, price.cacheWritePerMTok ?? 0];
  if (!rates.every(isRate)) {
    throw new BehalfError(
      'INVALID_SETTING',
      `The price of ${modelId} cannot be used. Give { inputPerMTok, outputPerMTok } in US dollars, with every rate a number from 0.`,
    );
  }
  return ({ inputTokens, outputTokens, cachedInputTokens = 0, cacheWriteTokens = 0 }) =>
    ((inputTokens - cachedInputTokens - cacheWriteTokens) * price.inputPerMTok +
      cachedInputTokens * (price.cachedInputPerMTok ?? price.inputPerMTok) +
      cacheWriteTokens * (price.cacheWritePerMTok ?? price.inputPerMTok) +
      outputTokens * price.outputPerMTok) /
    1e6;
}
