import { describe, expect, it } from 'vitest';
import { DEAD_END, User } from '../../test/command.js';

describe('the command line', () => {
  it('shows its commands and examples', async () => {
    const { status, stdout } = await new User().run('--help');
    expect(status).toBe(0);
    expect(stdout).toMatch(/serve.*chat.*run.*team.*search.*audit.*replay.*init.*doctor.*Examples:/s);
  });

  it.each([
    [['serv'], {}, /Did you mean serve/],
    [['serve', '--port', '70000'], {}, /--port.*from 0 to 65535/],
    [['serve'], { BEHALF_MAX_AUTONOMY: 'all' }, /BEHALF_MAX_AUTONOMY='all'.*manual, cautious/],
    [['serve', '--autonomy', 'full-auto', '--max-autonomy', 'manual'], {}, /above --max-autonomy/],
    [['run', 'hi', '--role', 'reviwer'], {}, /--role.*one of assistant, developer, reviewer/],
    [['run', 'hi', '--persona', 'a'], { BEHALF_AGENT: 'b.js' }, /--agent and --persona cannot be used together/],
  ])('refuses %j with status 2, and names the cause', async (args, env, cause) => {
    expect(await new User(env).run(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  });

  it('reads twins, lets a flag override one, and takes 0 as off', async () => {
    const user = new User({ BEHALF_WORKSPACE: 'docs', BEHALF_TOP: '1', BEHALF_JSON: '0' });
    for (const name of ['a', 'b', 'c']) user.write(`docs/${name}.md`, `The ${name} lighthouse keeper.`);
    const { stdout } = await user.run('search', 'lighthouse', '--top', '2');
    expect(stdout.match(/^[abc]\.md:1/gm)).toHaveLength(2);
  });

  it('keeps passwords and tokens out of its errors', async () => {
    const user = new User();
    const outputs = await Promise.all([
      user.run('audit', `--stor=postgres://me:s3cr/t@${DEAD_END}/db`),
      user.run('audit', '--store', `postgres://me:s3cr@${DEAD_END}/db`),
      user.run('chat', '--token=s3cr-a-long-token'),
    ]);
    for (const { stdout, stderr } of outputs) {
      expect(stderr).toMatch(/^error: /);
      expect(stdout + stderr).not.toContain('s3cr');
    }
  });
});
