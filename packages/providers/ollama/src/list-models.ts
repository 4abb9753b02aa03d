import type { ModelOptions } from '@behalf/core';
import { callJson } from '@behalf/core/provider';
import { clientFor, endpointOf } from './connection.js';

/** A model that an Ollama server holds. */
export interface OllamaModel {
  /** What `ollama()` takes, such as `qwen3:8b`. */
  readonly name: string;
  readonly bytes: number;
  /** Such as `completion`, `tools`, `vision` and `embedding`. Empty where the server does not say. */
  readonly capabilities: readonly string[];
}

/** The options of `listOllamaModels()`. */
export interface ListOptions extends Pick<ModelOptions, 'baseURL' | 'apiKey' | 'headers' | 'fetch' | 'idleTimeout'> {
  readonly signal?: AbortSignal;
}

interface Tags {
  readonly models?: readonly { readonly name: string; readonly size: number; readonly remote_host?: string }[];
}

/**
 * The models that run on an Ollama server's own machine, newest first. Cloud models are left out.
 * It does not retry, so it fails at once with `MODEL_UNREACHABLE` where no server runs.
 */
export async function listOllamaModels(options: ListOptions = {}): Promise<OllamaModel[]> {
  const endpoint = endpointOf('', { idleTimeout: '5s', ...options });

  const once = { maxRetries: 0, signal: options.signal };
  const { models = [] } = await callJson<Tags>(
    endpoint,
    async (fetch) => (await clientFor(endpoint, fetch)).list(),
    once,
  );
  const capabilitiesOf = (model: string): Promise<{ readonly capabilities?: string[] }> =>
    callJson(endpoint, async (fetch) => (await clientFor(endpoint, fetch)).show({ model }), once);
  const local = models.filter(({ remote_host: remote }) => !remote);
  const listed = local.map(async ({ name, size }) => {
    // One damaged model must not hide the others.
    const shown = await capabilitiesOf(name).catch(() => options.signal?.throwIfAborted());
    return { name, bytes: size, capabilities: shown?.capabilities ?? [] };
  });
  return Promise.all(listed);
}
