import { BehalfClient } from '@behalf/server/client';
import { expect, it, onTestFinished, vi } from 'vitest';
import { User } from '../../test/command.js';
import { type Reply, userWithModel } from '../../test/model.js';

async function beating(script: Reply[] | (() => Reply), ...flags: string[]) {
  const user = await userWithModel(script);
  user.write('ada/IDENTITY.md', 'You are Ada.');
  user.write('ada/HEARTBEAT.md', '- Check the certificate.');
  const { server, url, token } = await user.serve('--persona', 'ada', '--heartbeat', '1s', ...flags);
  const client = new BehalfClient({ url, token });
  onTestFinished(() => client.close());
  return { user, server, client };
}

it("reports a served persona's beat in a session of the console, and keeps none for a beat that found nothing", async () => {
  const replies = ['HEARTBEAT_OK', 'The certificate expires tomorrow.'];
  const { user, server, client } = await beating(() => replies.shift() ?? 'HEARTBEAT_OK');
  await server.sees(/Heartbeat: The certificate expires tomorrow\./);
  user.write('ada/HEARTBEAT.md', '# Nothing to check');
  expect(user.requests[0]?.messages[0]?.content).toContain('Check the certificate.');
  await vi.waitFor(async () => expect(await client.listSessions()).toMatchObject([{ title: 'Heartbeat' }]), 10_000);
  const { status, stdout } = await server.stop();
  expect(status).toBe(0);
  expect(stdout).not.toContain('HEARTBEAT_OK');
});

it("holds a beat's call to the autonomy level, and beats again only once it is answered", async () => {
  const noting: Reply = { call: ['memory', { action: 'add', text: 'Renewed in May.' }] };
  const { user, server, client } = await beating([noting, 'HEARTBEAT_OK', 'Next beat.'], '--autonomy', 'manual');
  await server.sees(/Heartbeat: memory waits for approval/);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(user.requests).toHaveLength(1);

  const session = client.session((await client.listSessions())[0]?.id);
  await session.decide((await session.ready()).pending[0]?.approvalId ?? '', { approve: true });
  expect(user.read('ada/MEMORY.md')).toContain('Renewed in May.');
  await server.sees(/Heartbeat: Next beat\./);
});

it('refuses a bare number, which would be that many milliseconds', async () => {
  expect(await new User().run('serve', '--persona', '.', '--heartbeat', '30')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('such as 30m'),
  });
});
