import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { fileTools, shellTools, utilityTools } from '@behalf/tools';
import { expect, it } from 'vitest';
import { driver, workspace } from '../test/workspace.js';

const expectBoundedMemory = () => expect(process.resourceUsage().maxRSS / 1000).toBeLessThan(500);

it('takes a file whose first line is a gigabyte, in bounded memory', async () => {
  const root = workspace({ big: 'x'.repeat(10_000) });
  truncateSync(join(root, 'big'), 2 ** 30);
  appendFileSync(join(root, 'big'), '\nlast\n');
  const { call } = driver([fileTools({ root }), utilityTools({ root })]);
  const path = 'big';
  expect(await call('file_read', { path, offset: 2 })).toBe('2\tlast');
  await expect(call('file_edit', { path, oldText: 'last', newText: '' })).rejects.toThrow('the limit is 50 MB');
  await expect(call('json_query', { path, query: '@' })).rejects.toThrow('the limit is 50 MB');
  await expect(call('csv_summary', { path })).rejects.toThrow('not valid CSV');
  expectBoundedMemory();
});

it('takes a gigabyte of output in bounded memory', async () => {
  const { call } = driver(shellTools({ root: workspace() }));
  expect(await call('shell', { command: 'yes | head -c 1000000000' })).toContain('[... 999990000 characters cut ...]');
  expectBoundedMemory();
});

it('searches large files, and names one whose line is too long to hold', async () => {
  const log = `${`${'x'.repeat(99)}\n`.repeat(400_000)}needle\n`;
  const root = workspace({ 'a.txt': 'needle', 'b.log': log, 'mac/c.log': log.replaceAll('\n', '\r'), 'disk.img': '' });
  for (let part = 0; part < 20; part++) appendFileSync(join(root, 'one-line'), Buffer.alloc(1e7, 'x'));
  truncateSync(join(root, 'disk.img'), 2 ** 30);
  const search = (input: object) => driver(fileTools({ root })).call('file_search', { pattern: 'needle', ...input });
  const note = '["one-line" was not searched: it has a line of over 16 MB. Use file_read.]';
  expect(await search({})).toBe(`a.txt:1:needle\nb.log:400001:needle\nmac/c.log:400001:needle\n${note}`);
  expect(await search({ path: 'mac' })).toBe('mac/c.log:400001:needle');
  expect(await search({ path: 'one-line' })).toContain(note);
  expect(await search({ glob: '!*.log' })).toBe(`a.txt:1:needle\n${note}`);
  await expect(search({ path: 'b.log', pattern: '(' })).rejects.toThrow('The pattern is not valid');
});
