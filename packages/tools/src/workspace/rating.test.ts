import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { InMemoryStore } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { fileTools, gitTools, shellTools, utilityTools } from '@behalf/tools';
import { expect, it } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { callThenSay, outcomes } from '../../../core/test/agents.js';
import { builderWith, git, read, repository } from '../../test/workspace.js';

/** Makes a call that is allowed, with `change` happening between the gate's rating and the run. */
function callAfter(root: string, change: () => void, name: string, input: object) {
  return builderWith([fileTools, shellTools, gitTools, utilityTools].map((tools) => tools({ root })))
    .toolCallFilter(() => {
      change();
      return 'allow';
    })
    .build()
    .executeAction(name, input);
}

it.each([
  ['shell', { command: 'cat notes' }],
  ['shell', { command: 'echo x > notes' }],
  ['file_read', { path: 'notes' }],
  ['file_write', { path: 'notes', content: 'x' }],
  ['file_edit', { path: 'notes', oldText: '1', newText: '2' }],
  ['json_query', { path: 'notes', query: '@' }],
])('does not run %s %j once the path has become a link to a secrets file', async (name, input) => {
  const root = repository({ notes: '1', '.env': '12345' });
  const relink = () => {
    rmSync(join(root, 'notes'));
    symlinkSync('.env', join(root, 'notes'));
  };
  await expect(callAfter(root, relink, name, input)).rejects.toMatchObject({ code: 'WORKSPACE_CHANGED' });
  expect(read(root, '.env')).toBe('12345');
});

it.each([
  ['shell', { command: 'grep -r KEY src' }],
  ['shell', { command: 'cat src/*' }],
  ['git_write', { args: ['add', '-A'] }],
])('does not run %s %j once a secrets file has come into its reach', async (name, input) => {
  const root = repository({ 'src/a': '' });
  const call = callAfter(root, () => put(root, { 'src/a.key': 'KEY' }), name, input);
  await expect(call).rejects.toMatchObject({ code: 'WORKSPACE_CHANGED' });
  expect(git(root, 'ls-files')).toBe('src/a\n');
});

it('runs a line on files that have changed harmlessly', async () => {
  const root = repository({ 'src/a': '' });
  expect(await callAfter(root, () => put(root, { 'src/b': '' }), 'shell', { command: 'ls src/*' })).toBe(
    'src/a\nsrc/b\n',
  );
});

it('runs calls that build on each other in one step, each approved through a new agent', async () => {
  const root = repository({ a: '' });
  const toolCalls = [
    { name: 'file_write', input: { path: 'new/b', content: 'one' } },
    { name: 'file_read', input: { path: 'new/b' } },
    { name: 'shell', input: { command: 'ln -s new/b link' } },
    { name: 'file_edit', input: { path: 'link', oldText: 'one', newText: 'two' } },
    { name: 'shell', input: { command: 'cp -r new copy' } },
    { name: 'shell', input: { command: 'grep -r two copy && cat new/*' } },
    { name: 'git_write', input: { args: ['add', '-A'] } },
  ];
  const store = new InMemoryStore();
  const agent = () =>
    builderWith([fileTools, shellTools, gitTools].map((tools) => tools({ root })))
      .llm(scriptedModel(callThenSay({ toolCalls })))
      .id('a')
      .memoryStore(store)
      .build();
  let result = await agent().run('Go.');
  while (result.pending[0]) result = await agent().decide(result.pending[0].approvalId, { approve: true });
  expect(outcomes(result)).toEqual(toolCalls.map(({ name }) => `${name}:ok`));
  expect(git(root, 'show', ':copy/b')).toBe('two');
});
