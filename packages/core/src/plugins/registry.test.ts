import { join } from 'node:path';
import { BuiltInTool, LLMClientFactory, registry, setLogger } from '@behalf/core';
import { afterEach, expect, test } from 'vitest';
import { put, temporaryFolder } from '../../../../tests/support/folders.js';
import { base, scripted } from '../../test/agents.js';

afterEach(() => {
  registry.reset();
  setLogger();
});

const model = (name) =>
  `export const plugin = { name: '${name}', spi: 1, provides: { model: { acme: (model, options) => ({ generate: async () => ({ content: [{ type: 'text', text: '${name} ' + model + ' ' + options?.temperature }], finish: 'stop' }) }) } } };`;

/** Installs packages, and lists those in `direct` as the application's dependencies. */
function install(packages, direct = Object.keys(packages)) {
  const dependencies = Object.fromEntries([...direct, 'absent'].map((name) => [name, '*']));
  const root = temporaryFolder({ 'package.json': `\ufeff${JSON.stringify({ name: 'app', dependencies })}` });
  for (const [name, { source = model(name), ...behalf }] of Object.entries(packages)) {
    const manifest = { name, behalf: { spi: 1, entry: './entry.mjs', provides: { model: ['acme'] }, ...behalf } };
    put(join(root, 'node_modules', name), { 'package.json': JSON.stringify(manifest), 'entry.mjs': source });
  }
  registry.setRoot(root);
}

const chat = (id) => base().model(id).build().chat('hi');

test('a direct dependency is found, and imported only when its name is asked for', async () => {
  install({ '@acme/models': {}, broken: { source: 'throw new Error("imported")', provides: { toolset: ['other'] } } });
  const agent = base()
    .llm(LLMClientFactory.create('acme', 'big:7b', 0.5))
    .build();
  expect(await agent.chat('hi')).toBe('@acme/models big:7b 0.5');
  expect(agent.tools).toEqual([]);
});

test('a package that is installed but not a direct dependency is not found', async () => {
  install({ stranger: {} }, []);
  await expect(chat('acme:x')).rejects.toMatchObject({ code: 'PLUGIN_MISSING' });
});

test('a missing provider or toolkit is an error with the install command', async () => {
  install({ one: {} });
  await expect(chat('openai:gpt-4o')).rejects.toThrow('npm install @behalf/openai');
  await expect(base().builtInTools(BuiltInTool.FILE_TOOLS).build().start()).rejects.toThrow(
    'npm install @behalf/tools',
  );
});

test('missing strategies and retrieval are ignored with one warning each', async () => {
  install({});
  const logged = [];
  setLogger((_, { message }) => logged.push(message.match(/@behalf\/\w+/)[0]));
  for (const _ of [1, 2]) {
    expect(
      await scripted(['ok'])
        .builder.reasoningStrategy('react')
        .knowledge({ name: 'k', kind: 'direct', text: 'x' })
        .build()
        .chat('hi'),
    ).toBe('ok');
  }
  expect(logged.sort()).toEqual(['@behalf/intelligence', '@behalf/rag']);
});

test('a misspelt name lists the names', async () => {
  install({ one: { provides: { model: ['acme'], strategy: ['react', 'reflexion'] } } });
  await expect(chat('acne:x')).rejects.toThrow('The names are: acme.');
  await expect(base().reasoningStrategy('reakt').build().start()).rejects.toThrow('The names are: react, reflexion.');
});

test.each([
  [{ one: { source: 'throw new Error("boom")' } }, /Plugin one failed to load: boom/],
  [{ one: { spi: 2 } }, /Plugin one is written for SPI version 2/],
  [{ one: {}, two: {} }, /Plugins one and two both provide the model "acme"/],
  [{ one: { source: 'export const other = 1' } }, /plugin one does not export/],
  [{ one: { entry: 5 } }, /field of plugin one is not valid/],
])('a faulty plugin is named (%#)', async (packages, message) => {
  install(packages);
  await expect(chat('acme:x')).rejects.toThrow(message);
});

test('a plugin that is used directly needs no discovery', async () => {
  registry.setRoot(false).use({ name: 'mine', spi: 1, provides: { model: { mine: () => scripted(['used']).model } } });
  expect(await chat('mine:x')).toBe('used');
});
