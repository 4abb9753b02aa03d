import { expect, it } from 'vitest';
import { reading, userWithModel } from '../../test/model.js';

const PLAN = [
  JSON.stringify({
    subtasks: [
      { name: 'read', description: 'Read a.txt', dependencies: [] },
      { name: 'sum', description: 'Sum up', dependencies: ['read'] },
    ],
  }),
  JSON.stringify({
    agents: [
      { name: 'read', role: 'Reader', systemPrompt: 'Read.', tools: ['file_read'] },
      { name: 'sum', role: 'Writer', systemPrompt: 'Sum up.', tools: [] },
    ],
  }),
];

it('shows the plan and its tools, and starts no member until it is approved', async () => {
  const user = await userWithModel([...PLAN, reading('a.txt'), 'It is 42.', 'In short: 42.']);
  user.write('a.txt', '42');
  const planned = await user.run('team', 'Summarise a.txt');
  expect(planned.status).toBe(3);
  expect(planned.stderr).toMatch(/read \(Reader\).*tools: file_read.*after: read/s);
  expect(user.requests).toHaveLength(2);

  const { status, stdout, stderr } = await user.run(
    ...(/behalf (team .*)/.exec(planned.stderr)?.[1]?.split(' ') ?? []),
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: 'In short: 42.\n' });
  expect(stderr).toMatch(/read +started.*read +✓ file_read a\.txt.*sum +done/s);

  const [audit, replay] = await Promise.all([user.run('audit'), user.run('replay', '--actions', 'run_plan')]);
  expect(audit.stdout).toMatch(/ read +file_read +ok/);
  expect(replay.stdout).toMatch(/ read +file_read a\.txt/);
});

it("accepts the plan with --yes, and still holds a member's call to the autonomy level", async () => {
  const user = await userWithModel([...PLAN, reading('a.txt')]);
  user.write('a.txt', '42');
  const { pending } = await user.json('team', 'Summarise a.txt', '--yes', '--autonomy', 'manual');
  expect(pending).toMatchObject([{ name: 'file_read', path: ['read'] }]);
});
