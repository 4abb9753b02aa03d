import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { AuthorityScope } from '@behalf/core';
import { fileTools } from '@behalf/tools';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { builderWith, driver, PNG, pdf, read, requestFor, workspace } from '../../test/workspace.js';

function open(files: Parameters<typeof workspace>[0]) {
  const root = workspace(files);
  return { root, ...driver(fileTools({ root })) };
}
const lines = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

afterEach(() => vi.unstubAllEnvs());

describe('the root', () => {
  it('cannot be left by a link, a dangling link, a sibling with a longer name or dots', async () => {
    const { root, call } = open({ '../ws2/there.txt': 'outside' });
    fs.symlinkSync('../ws2', join(root, 'out'));
    fs.symlinkSync('../ws2/missing.txt', join(root, 'dangling'));
    const outside = 'outside the workspace';
    for (const path of ['out/new.txt', 'dangling', `${root}2/new.txt`, '../new.txt', 'no/../out/a/b.txt', '~/a']) {
      await expect(call('file_write', { path, content: 'x' }), path).rejects.toThrow(outside);
    }
    await expect(call('file_read', { path: 'out/there.txt' })).rejects.toThrow(outside);
    await expect(call('file_edit', { path: 'out/there.txt', oldText: 'o', newText: 'x' })).rejects.toThrow(outside);
    await expect(call('file_list', { path: 'out' })).rejects.toThrow(outside);
    await expect(call('file_search', { pattern: 'o', path: 'out' })).rejects.toThrow(outside);
    expect(await call('file_search', { pattern: 'outside' })).toMatch(/^No matches/);
    expect(fs.readdirSync(`${root}2`)).toEqual(['there.txt']);
  });

  it('may itself be a link, and links inside it are written through', async () => {
    const root = workspace({ 'real/a.txt': 'old\n', '..dots': 'fine' });
    fs.symlinkSync('real', join(root, 'alias'));
    fs.symlinkSync(root, `${root}-link`);
    const tools = fileTools({ root: `${root}-link` });
    const input = { path: 'alias/a.txt', content: 'new\n' };
    expect((await requestFor(tools, 'file_write', input)).preview?.text).toContain('+++ b/real/a.txt');
    await driver(tools).call('file_write', input);
    expect(read(root, 'real/a.txt')).toBe('new\n');
    expect(await driver(tools).call('file_read', { path: '..dots' })).toBe('1\tfine');
  });

  it('gives a scope the real path', async () => {
    const root = workspace({ 'docs/a.md': 'a', 'private/b.md': 'b' });
    fs.symlinkSync('../private/b.md', join(root, 'docs/b.md'));
    const agent = builderWith(fileTools({ root }), AuthorityScope.of({ targets: ['docs/*'] })).build();
    expect(await agent.executeAction('file_read', { path: `${root}/./docs/a.md` })).toBe('1\ta');
    await expect(agent.executeAction('file_read', { path: 'docs/b.md' })).rejects.toThrow('private/b.md');
  });

  it('must exist, and a loop of links is an error', async () => {
    const { root, call } = open({});
    expect(() => fileTools({ root: join(root, 'none') })).toThrow(/not a folder/);
    fs.symlinkSync('loop', join(root, 'loop'));
    await expect(call('file_read', { path: 'loop' })).rejects.toThrow('never reaches a file');
  });
});

describe('file_read', () => {
  it('pages through a long file without losing or repeating a line', async () => {
    const { call } = open({ 'a.txt': lines(12_000) });
    const seen: string[] = [];
    for (let offset = 1; offset; ) {
      const page = String(await call('file_read', { path: 'a.txt', offset }));
      seen.push(...page.split('\n').filter((line) => !line.startsWith('[')));
      offset = Number(/offset=(\d+)/.exec(page)?.[1]);
    }
    expect(seen).toEqual(Array.from({ length: 12_000 }, (_, at) => `${at + 1}\tline ${at + 1}`));
    expect(await call('file_read', { path: 'a.txt', offset: 11_999, limit: 2 })).toBe(
      '11999\tline 11999\n12000\tline 12000',
    );
    expect(await call('file_read', { path: 'a.txt', offset: 20_000 })).toContain('ends at line 12000');
  });

  it('continues a long line by column, on whole characters', async () => {
    const line = `a${'😀'.repeat(6000)}z`;
    const { call } = open({ 'a.txt': `${line}\r\n` });
    let text = '';
    for (let column = 1; column; ) {
      const page = String(await call('file_read', { path: 'a.txt', column }));
      text += page.slice(2).replace(/\[\.\.\..*/, '');
      column = Number(/column=(\d+)/.exec(page)?.[1]);
    }
    expect(text).toBe(line);
  });

  it.each([
    ['CRLF and a BOM', '\uFEFFcafé €\r\n\r\nb', undefined],
    ['carriage returns alone', 'café €\r\rb\r', undefined],
    ['UTF-16', Buffer.from('\uFEFFcafé €\r\n\r\nb\r\n', 'utf16le'), undefined],
    ['a named encoding', Buffer.from('caf\xe9 \x80\n\nb\n', 'latin1'), 'windows-1252'],
  ])('reads %s like a clean file', async (_, content, encoding) => {
    expect(await open({ a: content }).call('file_read', { path: 'a', encoding })).toBe('1\tcafé €\n2\t\n3\tb');
  });

  it('says when bytes are not UTF-8', async () => {
    const { call } = open({ a: Buffer.from('caf\xe9', 'latin1') });
    expect(await call('file_read', { path: 'a' })).toMatch(/not valid UTF-8.*windows-1252/);
  });

  it('shows an image as an image, and a PDF as text', async () => {
    const { call } = open({ 'dot.dat': Buffer.from(PNG, 'base64'), 'a.pdf': pdf('First page', 'Second page') });
    expect(await call('file_read', { path: 'dot.dat' })).toMatchObject({
      parts: [{ type: 'image', mediaType: 'image/png', data: PNG }],
    });
    expect(await call('file_read', { path: 'a.pdf', offset: 3 })).toBe('3\t--- Page 2 of 2 ---\n4\tSecond page');
  });

  it('refuses what it cannot show, and names the cause', async () => {
    const { root, call } = open({ 'a.bin': Buffer.of(1, 0, 2), 'bad.pdf': '%PDF-1.4 nothing', 'dir/x': '' });
    execFileSync('mkfifo', [join(root, 'pipe')]);
    const causes = {
      'a.bin': 'binary file',
      'bad.pdf': 'as a PDF',
      dir: 'a folder',
      pipe: 'a pipe',
      no: 'does not exist',
    };
    for (const [path, cause] of Object.entries(causes)) {
      await expect(call('file_read', { path }), path).rejects.toThrow(cause);
    }
    expect(await call('file_read', { path: 'dir/x' })).toBe('[The file is empty.]');
  });
});

describe('file_write', () => {
  it('keeps the CRLF and BOM that reading did not show, unless told not to', async () => {
    const { root, call } = open({ 'a.csv': '\uFEFFa\r\nb\r\n' });
    await call('file_write', { path: 'a.csv', content: 'a\nc\n' });
    expect(read(root, 'a.csv')).toBe('\uFEFFa\r\nc\r\n');
    await call('file_write', { path: 'a.csv', content: 'a\nc\n', exact: true });
    expect(read(root, 'a.csv')).toBe('a\nc\n');
  });

  it('makes no file where a folder was meant', async () => {
    await expect(open({}).call('file_write', { path: 'new/', content: '' })).rejects.toThrow('not a folder');
  });

  it('makes folders, keeps the mode, and replaces the file in one step', async () => {
    const { root, call } = open({ 'run.sh': 'old' });
    fs.chmodSync(join(root, 'run.sh'), 0o775);
    const reader = fs.openSync(join(root, 'run.sh'), 'r');
    await call('file_write', { path: 'run.sh', content: 'new' });
    await call('file_write', { path: 'a/b/c.txt', content: 'é' });
    expect(fs.readFileSync(reader, 'utf8')).toBe('old');
    fs.closeSync(reader);
    expect(fs.statSync(join(root, 'run.sh')).mode & 0o777).toBe(0o775);
    expect([read(root, 'run.sh'), read(root, 'a/b/c.txt')]).toEqual(['new', 'é']);
    await expect(call('file_write', { path: 'a', content: '' })).rejects.toThrow('is a folder');
    expect(fs.readdirSync(root)).toEqual(['a', 'run.sh']);
  });
});

describe('file_edit', () => {
  it.each([
    ['\uFEFFa\r\nb\r\n', { oldText: 'a\nb', newText: 'x\ny\nz' }, '\uFEFFx\r\ny\r\nz\r\n'],
    ['\uFEFFa\r\nb\r\na\r\nb', { oldText: 'a\nb', newText: 'x\ny', replaceAll: true }, '\uFEFFx\r\ny\r\nx\r\ny'],
    ['a\nb\r\nc\n', { oldText: 'b', newText: 'b\nB' }, 'a\nb\r\nB\r\nc\n'],
    ['a\nb\n', { oldText: 'a\r\nb', newText: 'x\r\ny' }, 'x\ny\n'],
    ['a\r\nb\r\n', { oldText: '\nb', newText: '' }, 'a\r\n'],
    ['price', { oldText: 'price', newText: "$$ and $& $' $1" }, "$$ and $& $' $1"],
    ['p p', { oldText: 'p', newText: '$$ and $&', replaceAll: true }, '$$ and $& $$ and $&'],
    ['cafe\u0301 e\u0301', { oldText: 'café', newText: 'bar' }, 'bar e\u0301'],
  ])('turns %j by %j into %j', async (before, edit, after) => {
    const { root, call } = open({ a: before });
    await call('file_edit', { path: 'a', ...edit });
    expect(read(root, 'a')).toBe(after);
  });

  it('leaves every byte outside the match as it was', async () => {
    const { root, call } = open({});
    const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n', '\r\n', '\r', ' ', '$') });
    const property = fc.asyncProperty(text, text, async (before, after) => {
      put(root, { a: `${before}<\r\n>${after}` });
      await call('file_edit', { path: 'a', oldText: '<\n>', newText: '$&' });
      expect(read(root, 'a')).toBe(`${before}$&${after}`);
    });
    await fc.assert(property, { seed: 5, numRuns: 60 });
  });

  it.each([
    ['x\ny\nx\n', 'x', /2 times.*lines 1, 3/],
    ['aaa', 'aa', /2 times/],
    ['if (a) {\n\tb();\n}', '    b();', /Line 2 has it with other spaces/],
    ['one\n', '1\tone', /line numbers/],
    [Buffer.from('caf\xe9 x', 'latin1'), 'x', /not valid UTF-8/],
    [Buffer.from('\uFEFFx', 'utf16le'), 'x', /not valid UTF-8/],
  ])('refuses to edit %j at %j, and changes nothing', async (content, oldText, message) => {
    const { root, call } = open({ a: content });
    await expect(call('file_edit', { path: 'a', oldText, newText: '!' })).rejects.toThrow(message);
    expect(fs.readFileSync(join(root, 'a'))).toEqual(Buffer.from(content));
  });

  it('shows the approver a diff, and writes nothing when denied', async () => {
    const root = workspace({ a: lines(20) });
    const { preview } = await requestFor(fileTools({ root }), 'file_edit', {
      path: 'a',
      oldText: 'line 9',
      newText: 'nine',
    });
    expect(preview).toEqual({ kind: 'diff', text: expect.stringContaining(' line 8\n-line 9\n+nine\n line 10\n') });
    expect(read(root, 'a')).toBe(lines(20));
  });

  it('keeps all of the edits that several agents make at once', async () => {
    const root = workspace({ a: 'a b c d e f' });
    const edit = (oldText: string) =>
      driver(fileTools({ root })).call('file_edit', { path: 'a', oldText, newText: oldText.toUpperCase() });
    await Promise.all([...'abcdef'].map(edit));
    expect(read(root, 'a')).toBe('A B C D E F');
  });
});

describe('file_list and file_search', () => {
  const project = {
    '.gitignore': 'dist/\r\n*.log\r\n',
    '.github/ci.yml': 'needle',
    '.git/HEAD': 'needle',
    'dist/a.ts': 'needle',
    'src/a.ts': '\uFEFFneedle(1)\r\nhay\r\nNeedle é\r\n',
    'src/deep/b.tsx': 'needle',
    'src/x.log': 'needle',
    'data.bin': 'needle\0',
  };

  it('respect ignore files, whatever the glob', async () => {
    const { call } = open(project);
    expect(await call('file_list')).toBe('.github/ci.yml\n.gitignore\ndata.bin\nsrc/a.ts\nsrc/deep/b.tsx');
    for (const glob of ['*.{ts,tsx}', 'src/**', 'src/', '**/*.ts*']) {
      expect(await call('file_list', { glob }), glob).toBe('src/a.ts\nsrc/deep/b.tsx');
    }
    expect(await call('file_list', { glob: '*.log' })).toMatch(/^No files/);
    expect(await call('file_list', { path: 'src', glob: '!*.tsx' })).toBe('src/a.ts');
    expect(await call('file_list', { path: 'src', glob: 'deep/*' })).toBe('src/deep/b.tsx');
    expect(await call('file_list', { path: 'dist' })).toBe('dist/a.ts');
    expect(await call('file_search', { pattern: 'needle', glob: '*' })).toBe(
      '.github/ci.yml:1:needle\nsrc/a.ts:1:needle(1)\nsrc/deep/b.tsx:1:needle',
    );
  });

  it('search takes line ends, case, plain text and context', async () => {
    const { call } = open({ ...project, '-x': '--files' });
    expect(await call('file_search', { pattern: '^needle É$', ignoreCase: true, context: 1 })).toBe(
      'src/a.ts-2-hay\nsrc/a.ts:3:Needle é',
    );
    expect(await call('file_search', { pattern: 'needle(', literal: true, path: 'src/a.ts' })).toBe(
      'src/a.ts:1:needle(1)',
    );
    expect(await call('file_search', { pattern: '--files', path: '-x' })).toBe('-x:1:--files');
    await expect(call('file_search', { pattern: 'needle(' })).rejects.toThrow(/unclosed group.*literal/s);
  });

  it.each([
    ['short lines', 'one', 'utf8'],
    ['a long first line', 'x'.repeat(500), 'utf8'],
    ['UTF-16', '\uFEFFone', 'utf16le'],
  ] as const)('search numbers lines that end in a carriage return alone: %s', async (_, first, encoding) => {
    const { call } = open({ 'a.csv': Buffer.from(`${first}\rtwo\rthree\rtwo\r`, encoding), 'b.txt': 'two\rx\ny' });
    expect(await call('file_search', { pattern: '^two$' })).toBe('a.csv:2:two\na.csv:4:two\nb.txt:1:two\rx');
    expect(await call('file_search', { pattern: 'three', path: 'a.csv', context: 1 })).toBe(
      'a.csv-2-two\na.csv:3:three\na.csv-4-two',
    );
  });

  it('read and search agree on a tiny file with carriage returns', async () => {
    const { call } = open({ a: 'a\rb' });
    expect(await call('file_read', { path: 'a' })).toBe('1\ta\n2\tb');
    expect(await call('file_search', { pattern: 'b' })).toBe('a:2:b');
  });

  it('say how much they left out', async () => {
    const many = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`many/${100 + at}.txt`, lines(200)]));
    const { call } = open({ ...many, top: '' });
    expect(await call('file_list', { limit: 10 })).toBe('many/ (30 files)\ntop');
    expect(await call('file_list', { path: 'many', limit: 1, offset: 2 })).toBe(
      'many/101.txt\n[30 entries in all: continue with offset=3.]',
    );
    expect(await call('file_search', { pattern: 'line 7$', limit: 1 })).toMatch(/^many\/100.txt:7:line 7\n\[1 of 30 /);
    expect(await call('file_search', { pattern: 'line' })).toContain('[100 of at least 5000 matches');
  });
});

describe('secrets', () => {
  const secrets = [
    '.env',
    'app/.ENV.local',
    'tls/server.key',
    'key.pem.bak',
    '.ssh/config',
    'id_ed25519',
    '.git/config',
  ];
  const files = Object.fromEntries([...secrets, '.env.example'].map((path) => [path, 'TOKEN=abc']));

  it('are high risk to read or write, also through a link', async () => {
    const { root, call, seen } = open(files);
    fs.symlinkSync('.env', join(root, 'notes.txt'));
    const riskOf = (name: string, path: string) => call(name, { path, content: '' }).then(() => seen.risk);
    for (const path of [...secrets, 'notes.txt']) expect(await riskOf('file_read', path), path).toBe('UNKNOWN');
    expect(await riskOf('file_read', '.env.example')).toBe('READ_ONLY');
    expect(await riskOf('file_write', 'a.txt')).toBe('WRITE');
    expect(await riskOf('file_write', 'notes.txt')).toBe('DESTRUCTIVE');
    expect(await riskOf('file_write', '.git/hooks/pre-commit')).toBe('DESTRUCTIVE');
  });

  it('are left out of search and of previews', async () => {
    const { root, call } = open(files);
    expect(await call('file_search', { pattern: 'TOKEN' })).toBe('.env.example:1:TOKEN=abc');
    expect(await call('file_search', { pattern: 'TOKEN', glob: '*.key' })).toMatch(/^No matches/);
    await expect(call('file_search', { pattern: 'TOKEN', path: '.env' })).rejects.toThrow('is not searched');
    const tools = fileTools({ root });
    const wrongGuess = await requestFor(tools, 'file_edit', { path: '.env', oldText: 'TOKEN=x', newText: '' });
    const overwrite = await requestFor(tools, 'file_write', { path: '.env', content: 'A=1' });
    expect(JSON.stringify([wrongGuess, overwrite])).not.toContain('=abc');
  });

  it("masks this process's keys, and refuses to save the mask", async () => {
    const key = 'dummy-key-0123456789';
    vi.stubEnv('ACME_API_KEY', key);
    const content = `key: ${key}\nport: 1\n`;
    const { root, call } = open({ 'app.yml': content, split: `${'\n'.repeat(2 ** 16 - 5)}${key}` });
    const masked = '[behalf:redacted ACME_API_KEY]';
    expect(await call('file_read', { path: 'app.yml' })).toBe(`1\tkey: ${masked}\n2\tport: 1`);
    expect(await call('file_read', { path: 'split', offset: 2 ** 16 - 4 })).toBe(`65532\t${masked}`);
    expect(await call('file_search', { pattern: 'key:' })).toBe(`app.yml:1:key: ${masked}`);
    const refused = 'stands for a key';
    await expect(call('file_write', { path: 'app.yml', content: `key: ${masked}` })).rejects.toThrow(refused);
    await expect(call('file_edit', { path: 'app.yml', oldText: 'port', newText: masked })).rejects.toThrow(refused);
    await call('file_edit', { path: 'app.yml', oldText: 'port: 1', newText: 'port: 2' });
    expect(read(root, 'app.yml')).toBe(`key: ${key}\nport: 2\n`);
  });
});
