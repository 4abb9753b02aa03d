import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { composeSoul, initPersona, inspectPersona } from '@behalf/personas';
import { expect, test } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { folder, logged, read } from '../../test/folders.js';

const MIB = 1024 * 1024;

test('puts the files in order under their headings, and skips the absent, the blank and the unrelated', () => {
  const names = ['AGENTS.md', 'SOUL.md', 'IDENTITY.md', 'USER.md', 'TOOLS.md', 'HEARTBEAT.md', 'MEMORY.md'];
  const all = folder(Object.fromEntries(names.map((name) => [name, 'x'])));
  expect(composeSoul(all)).toBe(names.map((name) => `## ${name}\n\nx`).join('\n\n'));
  const some = folder({ 'MEMORY.md': 'm', 'SOUL.md': '$$ and $&', 'USER.md': ' \n', 'README.md': 'r' });
  expect(composeSoul(some)).toBe('## SOUL.md\n\n$$ and $&\n\n## MEMORY.md\n\nm');
});

test.each(['one\r\ntwo\r\n', '\uFEFFone\ntwo\n', 'one\ntwo', '\n\none\rtwo\n\n'])(
  'reads %j as a clean file',
  (text) => {
    expect(composeSoul(folder({ 'SOUL.md': text }))).toBe('## SOUL.md\n\none\ntwo');
  },
);

test('finds a file in any letter case', () => {
  expect(composeSoul(folder({ 'soul.MD': 'calm' }))).toBe('## SOUL.md\n\ncalm');
});

test('loads one of two names that differ in case, and reports the other with its size', async () => {
  const messages = logged();
  const dir = folder({ 'MEMORY.md': 'upper', 'memory.md': 'low' });
  expect(composeSoul(dir)).toBe('## MEMORY.md\n\nupper');
  expect(messages).toEqual([expect.stringContaining(join(dir, 'memory.md'))]);
  expect(await inspectPersona(dir)).toMatchObject({
    files: [{ name: 'MEMORY.md', bytes: 5 }],
    ignored: [{ path: join(dir, 'memory.md'), bytes: 3 }],
  });
});

test('keeps the last rule of a file at the limit, and refuses a file past it', () => {
  const dir = folder({ 'AGENTS.md': 'Last rule.'.padStart(2 * MIB, 'x') });
  expect(composeSoul(dir).endsWith('Last rule.')).toBe(true);
  put(dir, { 'AGENTS.md': 'x'.repeat(2 * MIB + 1) });
  expect(() => composeSoul(dir)).toThrow(/AGENTS\.md.*2097153 bytes.*2 MiB/);
});

test('names a folder that is missing, is a file, or has no persona file', () => {
  const dir = folder({ 'notes.txt': '' });
  expect(() => composeSoul(join(dir, 'nope'))).toThrow(/nope" does not exist/);
  expect(() => composeSoul(join(dir, 'notes.txt'))).toThrow(/notes.txt" is a file/);
  expect(() => composeSoul(dir)).toThrow(`"${dir}" has no persona file`);
  expect(() => composeSoul('')).toThrow('not a path');
});

test('names a file that is not UTF-8, is a folder, is a broken link, or leads to secrets', () => {
  expect(() => composeSoul(folder({ 'SOUL.md': Buffer.from('\uFEFFhi', 'utf16le') }))).toThrow(/SOUL.md.*not UTF-8/);
  expect(() => composeSoul(folder({ 'SOUL.md/x': '' }))).toThrow(/SOUL.md.*is a folder/);
  const dir = folder();
  symlinkSync('../.env', join(dir, 'SOUL.md'));
  expect(() => composeSoul(dir)).toThrow(/SOUL.md.*broken link/);
  put(dir, { '../.env': 'KEY=1' });
  expect(() => composeSoul(dir)).toThrow(/SOUL.md.*secrets file/);
});

test('the starter fills in only what is missing', async () => {
  const dir = folder({ 'soul.md': 'mine' });
  const made = await initPersona(dir, { name: 'Ava $&' });
  expect(made).toContain(join(dir, 'AGENTS.md'));
  expect(readdirSync(dir)).not.toContain('SOUL.md');
  expect(read(dir, 'soul.md')).toBe('mine');
  expect(composeSoul(dir)).toContain('Your name is Ava $&.');
  expect(await initPersona(dir)).toEqual([]);
});
