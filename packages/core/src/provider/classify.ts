import type { ModelError, ModelErrorCode } from '../model/model-error.js';
import type { Endpoint } from './endpoint.js';

/** A request that an endpoint turned down, by its status or by an error inside a 200. */
interface Rejection {
  /** The parsed body or event, or its text where that is not JSON. */
  readonly body: unknown;
  readonly status?: number;
  readonly header?: (name: string) => string | undefined;
}

const HAPPENED: Partial<Record<ModelErrorCode, string>> = {
  MODEL_AUTH: 'refused the credentials',
  MODEL_NOT_FOUND: 'was not found',
  MODEL_QUOTA: 'is out of quota',
  CONTEXT_OVERFLOW: 'cannot take a prompt this long',
  MODEL_RATE_LIMITED: 'is rate limited',
  MODEL_UNAVAILABLE: 'failed',
};

/** Wordings that mean more than their status does. The first match wins. */
const BY_WORDING: readonly (readonly [RegExp, ModelErrorCode])[] = [
  [/insufficient_quota|billing_error|credit balance is too low|insufficient (balance|credits)/i, 'MODEL_QUOTA'],
  [
    /context_length_exceeded|exceed_context_size|request_too_large|request too large|prompt (is )?too long|maximum (context|prompt) length|(exceeds?|longer than) (the )?(available )?context|exceeds the maximum number of tokens/i,
    'CONTEXT_OVERFLOW',
  ],
  [/invalid_api_key|authentication_error|(incorrect|invalid) api key|api key not valid/i, 'MODEL_AUTH'],
  [/model_not_found|invalid[_ ]model|not a valid model|model not exist/i, 'MODEL_NOT_FOUND'],
  // Ollama and llama.cpp answer 500 to these, though no retry can help.
  [
    /invalid JSON schema|invalid format|jinja|roles must alternate|does not support (tools|embeddings)|image input/i,
    'MODEL_BAD_REQUEST',
  ],
];

/** The status that an error inside a 200 stands for, where it gives only a type. */
const IMPLIED_STATUS: readonly (readonly [RegExp, number])[] = [
  [/rate_limit/, 429],
  [/permission_error/, 403],
  [/not_found_error/, 404],
  [/invalid_(request|prompt|image)/, 400],
];

function codeOfStatus(status: number): ModelErrorCode {
  if (status === 401 || status === 403) return 'MODEL_AUTH';
  if (status === 402) return 'MODEL_QUOTA';
  if (status === 404) return 'MODEL_NOT_FOUND';
  if (status === 413) return 'CONTEXT_OVERFLOW';
  if (status === 429) return 'MODEL_RATE_LIMITED';
  return status === 408 || status === 409 || status >= 500 ? 'MODEL_UNAVAILABLE' : 'MODEL_BAD_REQUEST';
}

const field = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

function retryAfterMs(header: Rejection['header']): number | undefined {
  const exact = Number.parseFloat(header?.('retry-after-ms') ?? '');
  if (exact >= 0) return exact;
  const value = header?.('retry-after');
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Reads any vendor's error shape into a `ModelError`. */
export function classify(endpoint: Endpoint, { body, status, header }: Rejection): ModelError {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = field(outer, 'error') ?? outer;
  const detail = field(error, 'message') ?? field(error, 'detail') ?? error ?? '';
  const said = typeof detail === 'string' ? detail : JSON.stringify(detail);
  const marks = `${field(error, 'type')} ${field(error, 'code')} ${said}`;

  const stated = [status, field(error, 'status_code'), field(error, 'code')]
    .map(Number)
    .find((n) => n >= 300 && n < 600);
  const meant = stated ?? IMPLIED_STATUS.find(([wording]) => wording.test(marks))?.[1] ?? 500;
  const code = BY_WORDING.find(([wording]) => wording.test(marks))?.[1] ?? codeOfStatus(meant);

  const location = meant < 400 ? header?.('location') : undefined;
  if (location) {
    return endpoint.error(code, 'redirects; set baseURL to where it has moved', location.split('?')[0], { status });
  }
  const happened = `${HAPPENED[code] ?? 'refused the request'}${status ? ` (HTTP ${status})` : ''}`;
  const verdict = header?.('x-should-retry');
  return endpoint.error(code, happened, said, {
    status,
    retryAfterMs: retryAfterMs(header),
    retryable: verdict ? verdict === 'true' : undefined,
  });
}
