import { spawn } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { addressOf, Process, REPOSITORY, User } from '../../test/command.js';
import { userWithModel } from '../../test/model.js';
import { connect } from '../../test/socket.js';

const api = ({ url, token }: { url: string; token: string }, path: string, init?: RequestInit) =>
  fetch(`${url}/api/${path}`, {
    ...init,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
  });

describe('behalf serve', () => {
  it('starts with no model, searches, and takes the model that the console picks', async () => {
    const scripted = await userWithModel(['Hello.']);
    const user = new User({ OPENAI_API_KEY: 'sk-0123456789ab', OPENAI_BASE_URL: scripted.env.BEHALF_BASE_URL });
    user.write('keeper.md', 'The lighthouse keeper.');
    const running = await user.serve();
    await running.server.sees(/No model is connected/);
    expect(await (await api(running, 'search?q=lighthouse')).json()).toMatchObject({
      results: [{ path: 'keeper.md' }],
    });
    const client = await connect(running);
    client.send('chat', { message: 'Hi' });
    expect((await client.next('error')).message).toContain('No model is connected');
    expect(scripted.requests).toEqual([]);

    const { modelOffers } = (await (await api(running, 'info')).json()) as { modelOffers: { id: string }[] };
    await api(running, 'model', { method: 'PUT', body: JSON.stringify({ id: modelOffers[0]?.id }) });
    client.send('chat', { message: 'Hi' });
    expect(await client.next('reply')).toMatchObject({ text: 'Hello.' });
    expect((await user.run('model')).stdout).toBe(`${modelOffers[0]?.id} (remembered)\n`);
  });

  it('keeps one token in a private folder, and prints it in the link alone', async () => {
    const user = new User();
    const [first, second] = await Promise.all([user.serve(), user.serve()]);
    expect(second.token).toBe(first.token);
    expect((await api({ ...first, token: 'another' }, 'sessions')).status).toBe(401);
    const { status, stdout, stderr } = await first.server.stop();
    expect(status).toBe(0);
    expect((stdout + stderr).split(first.token)).toHaveLength(2);
    for (const path of ['', ...readdirSync(user.dataDir, { recursive: true, encoding: 'utf8' })]) {
      expect(statSync(join(user.dataDir, path)).mode & 0o077, path).toBe(0);
    }
  });

  it('keeps a given token out of logs, and stops when idle', async () => {
    const { status, stdout, stderr } = await new User({ BEHALF_TOKEN: 'my-own-long-token-value' }).run(
      'serve',
      '--idle-timeout',
      '50ms',
    );
    expect(status).toBe(0);
    expect(stdout).toContain('Stopped, since it was idle.');
    expect(stdout + stderr).not.toContain('my-own');
  });

  it("does not take this machine's kept token for a public one", async () => {
    expect(await new User().run('serve', '--allow-public')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('needs a token of your own'),
    });
  });

  it('walks through a real read, approval and write in the demo, and leaves nothing behind', async () => {
    const TMPDIR = temporaryFolder();
    const user = new User({ TMPDIR });
    const running = await user.serve('--demo');
    await running.server.sees(/model is scripted/);
    const { workspace, demo } = (await (await api(running, 'info')).json()) as Record<string, string>;
    expect(demo).toContain('scripted');
    const client = await connect(running);
    client.send('chat', { message: 'Anything' });
    const { approvalId, preview } = await client.next('approval-required');
    expect(preview).toMatchObject({ text: expect.stringContaining('+- [ ] Write the upgrade guide') });
    client.send('approval_response', { approvalId, approved: true });
    await client.next('tool-call-end');
    expect(readdirSync(workspace ?? '')).toContain('TODO.md');
    await running.server.stop();
    expect(readdirSync(TMPDIR)).toEqual([]);
    expect(existsSync(user.dataDir)).toBe(false);
  });

  it('reads a relative path of `npm start` from the folder that it was typed in', async () => {
    const user = new User();
    user.write('site/index.md', '');
    const args = [
      'start',
      '--prefix',
      REPOSITORY,
      '--ignore-scripts',
      '--no-update-notifier',
      '--',
      '--workspace',
      'site',
      '--idle-timeout',
      '50ms',
    ];
    const npm = new Process(spawn('npm', args, { cwd: user.workspace, env: user.env }));
    await addressOf(npm);
    expect((await npm.exited).stdout).toContain(`Workspace  ${join(user.workspace, 'site')}\n`);
  });
});
