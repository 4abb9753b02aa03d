import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { warnOnce } from '../errors/logger.js';
import { applicationRoot, type Discovered, discover } from './discovery.js';
import { installAdvice } from './official.js';
import { type Plugin, type PluginKind, type Providers, SPI_VERSION } from './plugin.js';
import { processWide } from './process-wide.js';

/** A plugin that says it provides a name. */
interface Claim {
  readonly name: string;
  readonly plugin: Plugin | Discovered;
}

function checkVersion({ name, spi }: Plugin | Discovered): void {
  if (spi === SPI_VERSION) return;
  throw new BehalfError(
    'PLUGIN_VERSION',
    `Plugin ${name} is written for SPI version ${spi}, and this Behalf has version ${SPI_VERSION}. Install matching releases of the two.`,
  );
}

async function load(found: Discovered): Promise<Plugin> {
  checkVersion(found);
  let exported: { readonly plugin?: Plugin; readonly default?: Plugin & { readonly plugin?: Plugin } };
  try {
    exported = await import(/* @vite-ignore */ pathToFileURL(found.entry).href);
  } catch (cause) {
    throw new BehalfError('PLUGIN_FAILED', `Plugin ${found.name} failed to load: ${messageOf(cause)}`, { cause });
  }
  const plugin = exported.plugin ?? exported.default?.plugin ?? exported.default;
  if (plugin?.provides) return plugin;
  throw new BehalfError('PLUGIN_INVALID', `The entry of plugin ${found.name} does not export a \`plugin\`.`);
}

/** Finds providers among the application's direct dependencies, and imports each only when it is asked for. */
class Registry {
  readonly #used = new Map<string, Plugin>();
  #root: string | false | undefined;
  #discovered: readonly Discovered[] | undefined;

  /** Makes plugins available without discovery, as a bundled program must. One replaces a discovered plugin of its name. */
  use(...plugins: readonly Plugin[]): this {
    for (const plugin of plugins) {
      checkVersion(plugin);
      this.#used.set(plugin.name, plugin);
    }
    return this;
  }

  /** Sets the folder of the `package.json` whose dependencies are read. `false` turns discovery off. */
  setRoot(root: string | false): this {
    this.#root = root && resolve(root);
    this.#discovered = undefined;
    return this;
  }

  /** Forgets what was used, set and discovered. */
  reset(): this {
    this.#used.clear();
    this.#root = this.#discovered = undefined;
    return this;
  }

  /** The names that are available of one kind. */
  names(kind: PluginKind): string[] {
    return [...new Set(this.#claims(kind).map(({ name }) => name))].sort();
  }

  /** The provider of a name, or the only one of its kind. Throws, saying what to do, if there is none. */
  async get<Kind extends PluginKind>(kind: Kind, name?: string): Promise<Providers[Kind]> {
    const [claim, rival] = this.#claims(kind).filter((each) => name === undefined || each.name === name);
    if (!claim) throw this.#missing(kind, name);
    if (rival) {
      throw new BehalfError(
        'PLUGIN_CONFLICT',
        `Plugins ${claim.plugin.name} and ${rival.plugin.name} both provide ${name ? `the ${kind} "${name}"` : `a ${kind}`}. Remove one of them.`,
      );
    }
    const { provides }: Plugin = 'entry' in claim.plugin ? await load(claim.plugin) : claim.plugin;
    const provider = provides[kind]?.[claim.name];
    if (provider) return provider;
    throw new BehalfError(
      'PLUGIN_INVALID',
      `Plugin ${claim.plugin.name} declares the ${kind} "${claim.name}" but does not export it.`,
    );
  }

  /** Like `get`, but when nothing of the kind is installed it warns once and gives nothing. */
  async optional<Kind extends PluginKind>(kind: Kind, name?: string): Promise<Providers[Kind] | undefined> {
    if (this.#claims(kind).length > 0) return this.get(kind, name);
    const message = `No ${kind} module is installed, so agents run without one. ${installAdvice(kind, name) ?? ''}`;
    warnOnce({ code: 'MODULE_ABSENT', message: message.trim() });
    return undefined;
  }

  #missing(kind: PluginKind, name: string | undefined): BehalfError {
    const names = this.names(kind);
    const advice = installAdvice(kind, names.length > 0 ? name : (name ?? '*'));
    const asked =
      name === undefined ? `No ${kind} is installed.` : `No installed plugin provides the ${kind} "${name}".`;
    const misspelt = names.length > 0 && (!advice || advice === installAdvice(kind, '*'));
    if (misspelt) return new BehalfError('UNKNOWN_PROVIDER', `${asked} The names are: ${names.join(', ')}.`);
    return new BehalfError(
      'PLUGIN_MISSING',
      `${asked} ${advice ?? 'Add the package that provides it to your dependencies, or pass its plugin to registry.use().'}`,
    );
  }

  #claims(kind: PluginKind): Claim[] {
    if (!this.#discovered) {
      const root = this.#root ?? applicationRoot();
      this.#discovered = root ? discover(root) : [];
    }
    return [
      ...[...this.#used.values()].flatMap((plugin) =>
        Object.keys(plugin.provides[kind] ?? {}).map((name) => ({ name, plugin })),
      ),
      ...this.#discovered
        .filter((plugin) => !this.#used.has(plugin.name))
        .flatMap((plugin) => (plugin.provides[kind] ?? []).map((name) => ({ name, plugin }))),
    ];
  }
}

/** The registry of this process. */
export const registry: Registry = processWide('registry', () => new Registry());
