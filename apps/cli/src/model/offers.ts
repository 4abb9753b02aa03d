import { messageOf } from '@behalf/core/spi';
import type { Flags } from '../program/flags.js';

/** A model that is ready to use. */
export interface Offer {
  readonly id: string;
  /** Whether prompts stay on the user's own Ollama. */
  readonly local: boolean;
}

/** The vendors, the variables that hold their keys, and a model of each to suggest. */
export const VENDORS = [
  { provider: 'openai', keys: ['OPENAI_API_KEY'], suggested: 'gpt-5.4' },
  { provider: 'anthropic', keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'], suggested: 'claude-sonnet-5' },
] as const;

const OLLAMA_CLOUD = /(^|[/.@])ollama\.com\.?([:/]|$)/i;
const OLLAMA_WAIT_MS = 3000;

/** The vendors whose keys are in the environment. Nothing is sent to them. */
export const cloudOffers = (): Offer[] =>
  VENDORS.filter(({ keys }) => keys.some((name) => process.env[name]?.trim())).map(({ provider, suggested }) => ({
    id: `${provider}:${suggested}`,
    local: false,
  }));

/** What Ollama has, or why it has nothing to offer. */
interface LocalModels {
  /** All of them, or nothing where it did not answer. */
  readonly installed?: readonly string[];
  /** Those that can call tools, newest first. */
  readonly usable: readonly string[];
  readonly problem?: string;
}

export async function localModels({ baseUrl, apiKey }: Flags): Promise<LocalModels> {
  if (OLLAMA_CLOUD.test(baseUrl ?? process.env.OLLAMA_HOST?.trim() ?? '')) {
    return { usable: [], problem: 'The Ollama address is its cloud service, which is used only with --model.' };
  }
  const { listOllamaModels } = await import('@behalf/ollama');
  try {
    const models = await listOllamaModels({ baseURL: baseUrl, apiKey, idleTimeout: OLLAMA_WAIT_MS });
    const usable = models.filter(({ capabilities }) => capabilities.includes('tools')).map(({ name }) => name);
    const problem = usable.length > 0 ? undefined : 'Ollama runs, but has no local model that can call tools.';
    return { installed: models.map(({ name }) => name), usable, problem };
  } catch (error) {
    return { usable: [], problem: messageOf(error) };
  }
}

/** How to connect a model, as Markdown. A server that is running would not see a key that is set later. */
export function connectAdvice(): string {
  const ready = cloudOffers();
  const cloud = VENDORS.map(({ provider, keys: [key], suggested }) => {
    const id = `${provider}:${suggested}`;
    return ready.some((offer) => offer.id === id)
      ? `  - ${key} is set, so run \`behalf model ${id}\``
      : `  - set ${key}, and start again with \`--model ${id}\``;
  });
  return [
    'No model is connected. To connect one:',
    '  - start Ollama and run `ollama pull qwen3:8b`; it is local, and is found by itself',
    ...cloud,
    '\n`--model` takes any provider:name. `--demo` needs no model.',
  ].join('\n');
}
