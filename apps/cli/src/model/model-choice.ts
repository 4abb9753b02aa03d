import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BehalfError, type LLMClient, registry } from '@behalf/core';
import { readDataFile } from '@behalf/core/spi';
import * as z from 'zod';
import type { Flags } from '../program/flags.js';
import { DataFolder } from '../setup/data-folder.js';
import { usageError } from '../setup/usage-error.js';
import { hideCredentialsOf } from '../terminal/secrets.js';
import { parseModelId } from './model-id.js';
import { cloudOffers, connectAdvice, localModels, type Offer } from './offers.js';

const FILE = 'model.json';

/** A model, and why it is the one. */
export interface Chosen {
  readonly id: string;
  readonly baseUrl?: string;
  readonly why: 'given' | 'remembered' | 'found in Ollama' | 'scripted';
  readonly client: LLMClient;
}

export const describeModel = ({ id, why }: Chosen): string => (why === 'given' ? id : `${id} (${why})`);

export const noModel = (): BehalfError => new BehalfError('NO_MODEL', connectAdvice());

const ABSENT: LLMClient = { generate: () => Promise.reject(noModel()) };

/** The model of a command: the given one, else the remembered one, else a local one. A cloud model is never assumed. */
export class ModelChoice {
  /** Stands for whichever model is chosen when a step begins, so agents need not be built again after a choice. */
  readonly client: LLMClient;
  readonly #flags: Flags;
  readonly #data: DataFolder;
  #chosen: Chosen | undefined;

  constructor(flags: Flags, chosen?: Chosen) {
    this.#flags = flags;
    this.#data = new DataFolder(flags);
    this.#chosen = chosen;
    const load = async (): Promise<LLMClient> => (await this.current())?.client ?? ABSENT;
    const id = (): string | undefined => this.#chosen?.id;
    this.client = {
      get id() {
        return id();
      },
      load,
      generate: async (...call) => (await load()).generate(...call),
    };
  }

  /** The model, if `current` has found one or one was chosen. */
  get known(): Chosen | undefined {
    return this.#chosen;
  }

  /** While there is none, each call looks again: Ollama may have started since. */
  async current(): Promise<Chosen | undefined> {
    if (this.#chosen) return this.#chosen;
    const found = await this.#find();
    this.#chosen ??= found;
    return this.#chosen;
  }

  async offers(): Promise<Offer[]> {
    const { usable } = await localModels(this.#flags);
    return [...usable.map((name) => ({ id: `ollama:${name}`, local: true })), ...cloudOffers()];
  }

  /** Uses a model from now on, and remembers it for later commands. */
  async choose(id: string, baseUrl?: string): Promise<Chosen> {
    const chosen = await this.#open(id, baseUrl, 'remembered');
    this.#data.write(FILE, `${JSON.stringify({ model: chosen.id, baseUrl }, null, 2)}\n`);
    this.#chosen = chosen;
    return chosen;
  }

  /** Takes one of the offers. --base-url is where Ollama was looked for, so it goes with no other provider. */
  accept(id: string): Promise<Chosen> {
    return this.choose(id, parseModelId(id).provider === 'ollama' ? this.#flags.baseUrl : undefined);
  }

  forget(): void {
    rmSync(join(this.#data.path, FILE), { force: true });
  }

  async #find(): Promise<Chosen | undefined> {
    const { model, baseUrl } = this.#flags;
    if (model) return this.#open(model, baseUrl, 'given');
    const file = join(this.#data.path, FILE);
    if (existsSync(file)) {
      const { value } = await readDataFile(file, z.object({ model: z.string(), baseUrl: z.string().optional() }));
      hideCredentialsOf(value.baseUrl ?? '');
      return this.#open(value.model, baseUrl ?? value.baseUrl, 'remembered');
    }
    const [name] = (await localModels(this.#flags)).usable;
    return name === undefined ? undefined : this.#open(`ollama:${name}`, baseUrl, 'found in Ollama');
  }

  async #open(id: string, baseUrl: string | undefined, why: Chosen['why']): Promise<Chosen> {
    const { provider, name } = parseModelId(id);
    const providers = registry.names('model');
    if (!providers.includes(provider)) {
      throw usageError(
        `"${provider}" is not a provider. Write provider:name, with one of ${providers.join(', ')}: for Ollama, ollama:${id}.`,
      );
    }
    // A key that was given for another address must not follow a remembered choice to its vendor.
    const apiKey = baseUrl || why === 'given' ? this.#flags.apiKey : undefined;
    const client = (await registry.get('model', provider))(name, { baseURL: baseUrl, apiKey });
    return { id: `${provider}:${name}`, baseUrl, why, client };
  }
}
