import * as fs from 'node:fs';
import { join } from 'node:path';
import { classifyCommand, gitTools, shellTools } from '@behalf/tools';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { serve } from '../../test/site.js';
import { builderWith, driver, git, read, repository, requestFor, workspace } from '../../test/workspace.js';

/** Reads go through the default policy, so each one also shows that it needs no approval. */
function open(root: string) {
  const agent = builderWith([gitTools({ root }), shellTools({ root })]).build();
  const { call, seen } = driver(gitTools({ root }));
  return {
    seen,
    look: async (...args: string[]) => String(await agent.executeAction('git_read', { args })),
    shell: async (command: string) => String(await agent.executeAction('shell', { command })),
    change: (...args: string[]) => call('git_write', { args }),
  };
}

function script(path: string, body: string): string {
  fs.writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

afterEach(() => {
  vi.useRealTimers();
});

describe('git_read', () => {
  it('gives what git itself gives', async () => {
    const root = repository({ 'a.txt': 'one\n', 'same.txt': 'same\n' });
    git(root, 'tag', 'v1');
    git(root, 'clone', '-q', '--bare', '.', '../origin.git');
    git(root, 'remote', 'add', 'origin', '../origin.git');
    git(root, 'push', '-qu', 'origin', 'main');
    put(root, { 'a.txt': 'stashed\n' });
    git(root, 'stash');
    put(root, { 'a.txt': 'two\n', 'new.txt': '', 'mine.txt': '', '.git/info/exclude': 'mine.txt' });
    fs.utimesSync(join(root, 'same.txt'), 1, 1);
    const { look } = open(root);
    const reads = `status -sb|diff|diff --name-only|diff v1 --stat -- a.txt|log --oneline --decorate --all|show HEAD:a.txt
      |show v1|blame -s HEAD -- a.txt|grep -n two|branch -avv|tag|remote -v|stash list|stash show|stash show -p|reflog -1
      |describe --tags|rev-parse --abbrev-ref @{u}|rev-list --count HEAD|merge-base HEAD v1|ls-files|ls-tree -r HEAD`;
    for (const args of reads.split('|').map((line) => line.trim().split(' '))) {
      expect(await look(...args), args.join(' ')).toBe(git(root, ...args));
    }
    expect(await look('shortlog', '-s')).toContain('Test');
  });

  it('works in a linked worktree, and stays inside a root that is part of a repository', async () => {
    const root = repository({ 'top.txt': 'above\n', 'sub/a.txt': 'one\n' });
    git(root, 'worktree', 'add', '-q', '../linked');
    put(root, { '../linked/top.txt': '', 'top.txt': 'above again\n', 'sub/a.txt': 'two\n' });
    expect(await open(join(root, '../linked')).look('status', '-sb')).toBe('## linked\n M top.txt\n');

    const { look, change, seen } = open(join(root, 'sub'));
    expect([await look('diff'), await look('show'), await look('status')].join()).not.toMatch(/above|top\.txt/);
    expect(await look('show', 'HEAD:a.txt')).toBe('one\n');
    await expect(look('show', 'HEAD:top.txt')).rejects.toThrow('exit code 128');
    await expect(look('show', 'HEAD:../top.txt')).rejects.toThrow('outside the workspace');
    await change('add', '-A');
    expect(seen.risk).toBe('UNKNOWN');
  });

  it("runs no program that the repository or a submodule names, and leaves git's folder untouched", async () => {
    const root = repository({ 'a.txt': 'one\n', '.gitattributes': '* diff=x filter=x\n' });
    const inner = repository({ 'b.txt': 'one\n', '.gitattributes': '* filter=x\n' });
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', inner, 'sub');
    git(root, 'config', '-f', '.gitmodules', 'submodule.sub.ignore', 'none');
    git(root, 'commit', '-qam', 'Second');
    const marker = join(root, '../ran');
    const program = script(join(root, '../program'), `touch ${marker}`);
    script(join(root, '.git/hooks/post-index-change'), `touch ${marker}`);
    const keys = 'core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv filter.x.clean gpg.program';
    for (const key of keys.split(' ')) git(root, 'config', '-f', '../included', key, program);
    for (const folder of [root, join(root, 'sub')]) git(folder, 'config', 'include.path', join(root, '../included'));
    put(root, { 'a.txt': 'two\n', 'sub/b.txt': 'two\n' });
    const index = fs.readFileSync(join(root, '.git/index'));

    const { look, shell } = open(root);
    for (const line of ['status', 'diff', 'diff HEAD~1', 'log -p', 'show', 'blame a.txt', 'grep two', 'ls-files -m']) {
      expect(await shell(`git ${line} | cat`), line).toBe(await look(...line.split(' ')));
      expect(fs.existsSync(marker), line).toBe(false);
    }
    expect(await shell('git diff')).toContain('-one\n+two');
    expect(fs.readFileSync(join(root, '.git/index'))).toEqual(index);
    git(root, 'status');
    expect(fs.existsSync(marker)).toBe(true);
  });

  it('says that a secrets file changed, and never how', async () => {
    const secret = 'A=hunter2\nB=1\nC=2\nD=3\n';
    const root = repository({
      '.env': secret,
      'a/.SSH/x': secret,
      '.env.example': 'A=\n',
      '.gitattributes': '* diff\n',
    });
    git(root, 'remote', 'add', 'origin', 'https://me:hunter2@example.com/x.git');
    git(root, 'config', 'blame.ignoreRevsFile', '.env');
    put(root, { '.env': `${secret}E=4\n`, '.env.example': 'A=\nE=\n' });
    const { look, shell } = open(root);
    for (const line of ['diff', 'show', 'log -p', 'grep A=', 'grep A= HEAD', 'remote -v', 'blame .env.example']) {
      expect((await look(...line.split(' '))) + (await shell(`git ${line}`)), line).not.toContain('hunter2');
    }
    expect(await look('diff')).toMatch(/a\/\.env and b\/\.env differ.*\+E=/s);
    expect(await look('log', '--oneline', '-G', 'hunter')).toBe('[no output]');

    const blob = git(root, 'rev-parse', 'HEAD:.env').trim();
    git(root, 'tag', '-am', 'x', 'alias', blob);
    for (const name of [blob, blob.slice(0, 8), 'alias', `${blob}..${blob}`, 'HEAD^{tree}']) {
      await expect(look('show', name), name).rejects.toThrow('not a commit');
    }
    await expect(shell(`git show ${blob}`)).rejects.toThrow('not a commit');
    const request = await requestFor(gitTools({ root }), 'git_read', { args: ['show', 'HEAD:.env'] });
    expect(request.risk).toBe('UNKNOWN');
  });

  it('shows no secrets file through an id beside a harmless path', async () => {
    const root = repository({ '.ssh/work': 'hunter2', a: '' });
    const [folder, file] = git(root, 'rev-parse', 'HEAD:.ssh', 'HEAD:.ssh/work').split('\n');
    for (const name of [`${folder}:work`, `HEAD:a..${file}`]) {
      await expect(open(root).look('show', name), name).rejects.toThrow('not a commit');
    }
  });

  it('shows no secrets file in a medium-risk line either, and sees what the line has done so far', async () => {
    const root = repository({ '.env': 'A=hunter1\n', 'a.txt': 'one\n' });
    put(root, { '.env': 'A=hunter2\n' });
    const { call, seen } = driver(shellTools({ root }));
    const command =
      'git diff && echo two > a.txt && git add a.txt && git diff --cached && git commit -qm "Second one" && ' +
      'git --no-pager log -p --format=%s && git grep A= HEAD; git status -s';
    const output = String(await call('shell', { command }));
    expect(seen.risk).toBe('WRITE');
    expect(output).not.toContain('hunter');
    expect(output).toMatch(/\.env differ.*\+two.*Second one.*\+two.*First.* M \.env\n$/s);
  });

  it('refuses arguments that would write or run something, and says what it takes', async () => {
    const root = repository({ a: '' });
    const { look } = open(root);
    const lines =
      'diff --output=m|log --output m|-c core.pager=x log|grep -Ox a|branch new|tag new|remote prune x|commit';
    for (const line of lines.split('|')) {
      await expect(look(...line.split(' ')), line).rejects.toThrow('use git_write');
    }
    await look('log', '--grep', '--output=m');
    await expect(look('reflog', 'delete', 'HEAD@{0}')).rejects.toThrow('unknown revision');
    expect(fs.readdirSync(root)).toEqual(['.git', 'a']);
    await expect(look('log', '--wrong')).rejects.toThrow('--oneline');
    await expect(open(workspace()).look('status')).rejects.toThrow('not a git repository');
  });

  it('refuses a repository whose work tree is set to another folder', async () => {
    const root = repository({ a: '', '../other/a': 'outside' });
    git(root, 'config', 'core.worktree', join(root, '../other'));
    await expect(open(root).look('diff')).rejects.toThrow('outside the workspace');
  });

  it('is not led to a secrets file by a link', async () => {
    const root = repository({ 'docs/config': 'A=\n' });
    put(root, { '.ssh/config': 'A=hunter2\n' });
    fs.rmSync(join(root, 'docs'), { recursive: true });
    fs.symlinkSync('.ssh', join(root, 'docs'));
    expect(git(root, 'grep', 'A=')).toContain('hunter2');
    await expect(open(root).look('grep', 'A=')).rejects.toThrow('is now a link');
    fs.symlinkSync('../.ssh/config', join(root, '.git/shallow'));
    expect(() => git(root, 'log')).toThrow('hunter2');
    await expect(open(root).look('log')).rejects.toThrow(/^[^=]*links to another file/);
  });

  it('cuts long output', async () => {
    const shown = await open(repository({ a: 'x'.repeat(50_000) })).look('show', 'HEAD:a');
    expect(shown).toContain('[... 40000 characters cut ...]');
  });
});

describe('git_write', () => {
  it('commits and pushes, with text that a shell would have run', async () => {
    const root = repository({ a: '1' });
    git(root, 'init', '-q', '--bare', '../origin.git');
    git(root, 'remote', 'add', 'origin', '../origin.git');
    put(root, { a: '2' });
    const { change, seen } = open(root);
    const message = '--fix $(touch m); "it"';
    await change('add', 'a');
    await change('commit', '-m', message);
    expect(seen.risk).toBe('WRITE');
    await change('push', 'origin', 'main');
    expect(seen.risk).toBe('NETWORK');
    expect(git(join(root, '../origin.git'), 'log', '-1', '--format=%s', 'main')).toBe(`${message}\n`);
    await change('reset', '--hard', 'HEAD~1');
    expect([seen.risk, read(root, 'a')]).toEqual(['DESTRUCTIVE', '1']);
  });

  it('fails where git would wait for an editor or a password', async () => {
    const root = repository({ a: '1' });
    const site = await serve((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
    git(root, 'remote', 'add', 'origin', `${site.url}/x.git`);
    const { change } = open(root);
    await expect(change('commit', '--allow-empty')).rejects.toThrow('empty commit message');
    await expect(change('push', 'origin', 'main')).rejects.toThrow('terminal prompts disabled');
  });

  it.each([
    ['fetch', 30_000],
    ['pull', 60_000],
    ['push', 60_000],
  ])('gives up on a silent remote: %s after %i ms', async (command, limit) => {
    const root = repository({ a: '1' });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const site = await serve(() => vi.advanceTimersByTime(limit));
    git(root, 'remote', 'add', 'origin', `${site.url}/x.git`);
    await expect(open(root).change(command, 'origin', 'main')).rejects.toThrow(`timed out after ${limit} ms`);
  });
});

it('rates staging as high when it would take in a secrets file that it does not name', async () => {
  const root = repository({ 'src/a': 'a', '.npmrc': 'fund=false' });
  const risks = async (...args: string[]) => [
    (await requestFor(gitTools({ root }), 'git_write', { args })).risk,
    await classifyCommand(`ls && git ${args.join(' ')}`, { root }),
  ];
  const [medium, high] = [Array(2).fill('WRITE'), Array(2).fill('DESTRUCTIVE')];
  put(root, { 'src/a': 'b', 'conf/.env': 'KEY=dummy' });
  expect(await risks('add', '-A')).toEqual(high);
  expect(await risks('add', 'conf')).toEqual(high);
  expect(await risks('add', 'src')).toEqual(medium);
  expect(await risks('commit', '-am', 'x')).toEqual(medium);
  put(root, { '.gitignore': '.env' });
  expect(await risks('add', '.')).toEqual(medium);
  put(root, { '.npmrc': '_authToken=dummy' });
  expect(await risks('commit', '-am', 'x')).toEqual(high);
});

it('keeps to a root that is a folder of a larger repository', async () => {
  const root = join(repository({ 'app/a/b/c': '', outside: 'not for the agent' }), 'app');
  fs.symlinkSync('a/b', join(root, 'link'));
  await expect(open(root).look('show', 'HEAD:link/../../outside')).rejects.toThrow('outside the workspace');
  expect(await classifyCommand('git stash', { root })).toBe('UNKNOWN');
});
