import { BehalfError } from '@behalf/core';
import { z } from 'zod';
import type { ServiceCall } from './service.js';
import { endpoint } from './web-url.js';

/** The service behind `web_search`. A key that is left out is read from `BRAVE_API_KEY` or `TAVILY_API_KEY`. */
export type SearchConfig =
  | { readonly provider: 'brave' | 'tavily'; readonly apiKey?: string; readonly baseURL?: string }
  | { readonly provider: 'searxng'; readonly baseURL: string };

interface SearchQuery {
  readonly query: string;
  readonly count: number;
  /** The periods that all three services take. */
  readonly within?: 'day' | 'month' | 'year';
}

export interface SearchResult {
  readonly title: string;
  readonly url: string;
  readonly snippet: string;
}

const KEY_NAMES = { brave: 'BRAVE_API_KEY', tavily: 'TAVILY_API_KEY' } as const;
const BAD_KEY = 'Tell the user to check the API key.';

const notConfigured = (what: string): BehalfError =>
  new BehalfError(
    'SEARCH_NOT_CONFIGURED',
    `Web search is not set up: the user must set ${what}. Try wikipedia or web_fetch.`,
  );

function fromEnvironment(): SearchConfig {
  if (process.env.BRAVE_API_KEY) return { provider: 'brave' };
  if (process.env.TAVILY_API_KEY) return { provider: 'tavily' };
  if (process.env.SEARXNG_URL) return { provider: 'searxng', baseURL: process.env.SEARXNG_URL };
  throw notConfigured('BRAVE_API_KEY, TAVILY_API_KEY or SEARXNG_URL');
}

/** A list of results whose snippet is under `key`. */
const resultsWith = (key: 'description' | 'content'): z.ZodType<SearchResult[]> =>
  z.array(
    z
      .object({
        url: z.string(),
        title: z.string().nullish(),
        description: z.string().nullish(),
        content: z.string().nullish(),
      })
      .transform((each) => ({ title: each.title ?? '', url: each.url, snippet: each[key] ?? '' })),
  );

const topLevelResults = (): z.ZodType<SearchResult[]> =>
  z.object({ results: resultsWith('content') }).transform(({ results }) => results);

/** The request for a search, in the configured service's own terms. */
export function searchCall(
  { query, count, within }: SearchQuery,
  config: SearchConfig = fromEnvironment(),
): ServiceCall<SearchResult[]> {
  if (config.provider === 'searxng') {
    return {
      service: 'SearXNG',
      url: endpoint(config.baseURL, '/search', { q: query, format: 'json', time_range: within }),
      answer: topLevelResults(),
      ifForbidden: 'Tell the user to add json to search.formats in its settings.yml.',
    };
  }
  const apiKey = (config.apiKey ?? process.env[KEY_NAMES[config.provider]])?.trim();
  if (!apiKey || /[^!-~]/.test(apiKey)) throw notConfigured(`${KEY_NAMES[config.provider]} to a valid key`);
  if (config.provider === 'tavily') {
    return {
      service: 'Tavily',
      url: endpoint(config.baseURL ?? 'https://api.tavily.com', '/search'),
      headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, max_results: count, time_range: within }),
      answer: topLevelResults(),
      ifForbidden: BAD_KEY,
      apiKey,
    };
  }
  const parameters = { q: query, count, freshness: within && `p${within[0]}`, text_decorations: 'false' };
  return {
    service: 'Brave Search',
    url: endpoint(config.baseURL ?? 'https://api.search.brave.com', '/res/v1/web/search', parameters),
    headers: { 'x-subscription-token': apiKey },
    // With nothing found, there is no `web`.
    answer: z
      .object({
        type: z.literal('search').optional(),
        web: z.object({ results: resultsWith('description') }).nullish(),
      })
      .refine(({ type, web }) => type || web)
      .transform(({ web }) => web?.results ?? []),
    ifForbidden: BAD_KEY,
    apiKey,
  };
}
