import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { REPOSITORY } from '../../test/command.js';
import { reading, userWithModel, writing } from '../../test/model.js';
import { connect } from '../../test/socket.js';

describe('behalf run', () => {
  it('takes piped text, prints the answer alone, and leaves nothing in the workspace', async () => {
    const user = await userWithModel([{ text: 'Let me look.', call: ['file_read', { path: 'a.txt' }] }, 'It says 42.']);
    user.write('a.txt', 'forty-two');
    const { status, stdout, stderr } = await user.pipe('\uFEFFthe log', 'run', 'Explain', 'this');
    expect({ status, stdout }).toEqual({ status: 0, stdout: 'It says 42.\n' });
    expect(stderr).toContain('✓ file_read a.txt');
    expect(user.requests[0]?.messages.at(-1)?.content).toBe('Explain this\n\nthe log');
    expect(user.requests[1]?.messages.at(-1)?.content).toContain('forty-two');
    expect(readdirSync(user.workspace)).toEqual(['a.txt']);
  });

  it('exits with 3 when nobody can approve, and the command that it prints runs the call once', async () => {
    const user = await userWithModel([writing('b.txt', 'new\n'), 'Written.']);
    const first = await user.start('run', 'Write it').exited;
    expect(first.status).toBe(3);
    expect(first.stderr).toContain('│ +new');
    expect(existsSync(join(user.workspace, 'b.txt'))).toBe(false);

    const approve = /behalf (run .*)/.exec(first.stderr)?.[1]?.split(' ') ?? [];
    const elsewhere = await user.run(...approve, '--workspace', user.home);
    expect(elsewhere).toMatchObject({ status: 1, stderr: expect.stringContaining('has no session') });
    expect(await user.run(...approve)).toMatchObject({ status: 0, stdout: 'Written.\n' });
    expect(user.read('b.txt')).toBe('new\n');
    expect(await user.run(...approve)).toMatchObject({ status: 1, stderr: expect.stringContaining('already decided') });
  });

  it('writes unasked at supervised autonomy, unless a hook refuses', async () => {
    const user = await userWithModel([
      writing('ok.txt', '1'),
      { call: ['file_edit', { path: 'ok.txt', oldText: '1', newText: '2' }] },
      'Done.',
    ]);
    user.write('hooks.yaml', 'hooks:\n  - event: PRE_TOOL_USE\n    tool: file_edit\n    command: exit 1\n');
    const { receipt } = await user.json('run', 'Go', '--autonomy', 'supervised', '--hooks', 'hooks.yaml');
    expect(receipt).toMatchObject([{ outcome: 'ok' }, { outcome: 'denied' }]);
    expect(user.read('ok.txt')).toBe('1');
  });

  it('tells a failure, a limit and an interruption apart by exit status', async () => {
    const [failing, looping, slow] = await Promise.all([
      userWithModel([]),
      userWithModel(({ messages }) => reading(`${messages.length}.txt`)),
      userWithModel([{ until: new Promise(() => {}) }]),
    ]);
    const waiting = slow.start('run', 'Go', '--json');
    const [failed, limited] = await Promise.all([failing.run('run', 'Go', '--json'), looping.run('run', 'Go')]);
    await vi.waitFor(() => expect(slow.requests).toHaveLength(1), 20_000);
    waiting.child.kill('SIGINT');
    const interrupted = await waiting.exited;
    expect([failed.status, limited.status, interrupted.status]).toEqual([1, 4, 130]);
    expect(JSON.parse(failed.stdout).error.message).toContain('The script is over.');
    expect(JSON.parse(interrupted.stdout).status).toBe('interrupted');
  });

  it('hides a short key within its URL, and leaves an answer that only looks like it alone', async () => {
    const user = await userWithModel(['Set retries=10 at /feed?key=1'], { FEED_URL: 'https://feed.invalid/?key=1' });
    expect((await user.run('run', 'Go')).stdout).toBe('Set retries=10 at /feed?key=[hidden]\n');
  });

  it('refuses piped text that is not UTF-8, rather than garbling it', async () => {
    const user = await userWithModel(['Never asked.']);
    expect(await user.pipe(Buffer.from('Grüße', 'latin1'), 'run', 'Translate')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('not UTF-8'),
    });
  });

  it('keeps control characters exact in JSON, and spelt out', async () => {
    const text = 'a\x1b[2J\x9b1m\u202eb';
    const { stdout } = await (await userWithModel([text])).run('run', 'Go', '--json');
    expect(stdout).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(stdout).text).toBe(text);
  });

  it("runs a TypeScript module's agent on the chosen model, and goes on with its session", async () => {
    const user = await userWithModel([{ call: ['ping', {}] }, 'One.', 'Two.']);
    symlinkSync(join(REPOSITORY, 'node_modules'), join(user.workspace, 'node_modules'));
    user.write(
      'mine.ts',
      `import { AgentBuilder, AuthorityScope, type LLMClient, LocalIdentityProvider, tool } from '@behalf/core';
      export default ({ model }: { model: LLMClient }) => AgentBuilder.create().llm(model).systemPrompt('Be mine.')
        .tools(tool({ name: 'ping', description: 'Pings', run: () => 'pong' }))
        .principalProvider(new LocalIdentityProvider()).authorityScope(AuthorityScope.unrestricted()).build();`,
    );
    expect((await user.run('run', 'First', '--agent', 'mine.ts')).stdout).toBe('One.\n');
    expect((await user.run('run', 'Second', '--agent', 'mine.ts', '--continue')).stdout).toBe('Two.\n');
    expect(user.requests[2]?.messages.map(({ content }) => content).filter(Boolean)).toEqual([
      'Be mine.',
      'First',
      'pong',
      'One.',
      'Second',
    ]);
  });

  it("shows a JSX agent's sections for the user in chat, each when it changes", async () => {
    const user = await userWithModel([{ call: ['ping', {}] }, 'Done.']);
    symlinkSync(join(REPOSITORY, 'node_modules'), join(user.workspace, 'node_modules'));
    user.write(
      'mine.mjs',
      `import { Agent, createApp, useStep } from '@behalf/agent-jsx';
      import { tool } from '@behalf/core';
      const tools = [tool({ name: 'ping', description: 'Pings', run: () => 'pong' })];
      const Desk = () => Agent({ tools, sections: [
        { id: 'hours', audience: 'user', content: 'Open until five' },
        { id: 'step', audience: 'user', content: 'Step ' + useStep().step },
      ] });
      export default ({ model }) => createApp(Desk, { model });`,
    );
    const { stderr } = await user.pipe('Go\n', 'chat', '--agent', 'mine.mjs');
    expect(stderr.match(/┆ .*/g)).toEqual(['┆ Open until five', '┆ Step 1', '┆ Step 2']);
  });

  it('says what a module must export', async () => {
    const user = await userWithModel([]);
    user.write('mine.mjs', 'export const agent = 1;');
    const { status, stderr } = await user.run('run', 'Go', '--agent', 'mine.mjs');
    expect(status).toBe(1);
    expect(stderr).toMatch(/default export of .*mine\.mjs must be a built agent/);
  });

  it('runs and serves the persona that init made', async () => {
    const user = await userWithModel(['Hello.', 'Hello again.']);
    await user.run('init', '--persona', 'ada');
    expect((await user.run('run', 'Hi', '--persona', 'ada')).stdout).toBe('Hello.\n');
    const client = await connect(await user.serve('--persona', 'ada'));
    client.send('chat', { message: 'Hi' });
    expect(await client.next('reply')).toMatchObject({ text: 'Hello again.' });
    for (const { messages } of user.requests)
      expect(messages[0]?.content).toContain(user.read('ada/IDENTITY.md').trim());
  });

  it('offers no built-in role or team beside a served agent, until asked to', async () => {
    const user = await userWithModel([]);
    await user.run('init', '--persona', 'ada');
    const alone = await connect(await user.serve('--persona', 'ada'));
    alone.send('agent_add', { role: 'developer' });
    expect(await alone.next('error')).toMatchObject({ code: 'NOT_FOUND' });
    alone.send('team', { task: 'List the files' });
    expect(await alone.next('error')).toMatchObject({ code: 'TEAMS_OFF' });

    const beside = await connect(await user.serve('--persona', 'ada', '--built-in-agents', '--store', 'other.db'));
    beside.send('agent_add', { role: 'developer' });
    expect((await beside.next('agents')).agents).toContainEqual(expect.objectContaining({ role: 'developer' }));
  });

  it.each([
    [[], false],
    [['--workspace', '.'], true],
  ])('gives a served agent passages of the workspace only when it is named: %j', async (flags, given) => {
    const user = await userWithModel(['Hello.']);
    user.write('keeper.md', 'The lighthouse keeper is paid on Fridays.');
    await user.run('init', '--persona', 'ada');
    const client = await connect(await user.serve('--persona', 'ada', ...flags));
    client.send('chat', { message: 'When is the lighthouse keeper paid?' });
    await client.next('reply');
    expect(JSON.stringify(user.requests).includes('Fridays')).toBe(given);
  });
});
