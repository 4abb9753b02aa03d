import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedModel } from '@behalf/core/testing';
import { agentFromDir, inspectPersona } from '@behalf/personas';
import { expect, test } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { call, folder, logged, promptOf, toolsOf } from '../../test/folders.js';

const PDF = '---\nname: pdf\ndescription: Fills in forms.\nallowed-tools: shell\n---\n\nRead references/forms.md.\n';
const files = { 'SOUL.md': 'Calm.', 'skills/pdf/SKILL.md': PDF, 'skills/pdf/references/forms.md': 'Use ink.' };

test('a skill is listed by name and description, and loaded on demand', async () => {
  const model = scriptedModel([
    call('skill', { name: 'pdf' }),
    call('skill', { name: 'pdf', file: 'references/forms.md' }),
    'ok',
  ]);
  await (await agentFromDir(folder(files), { model })).chat('Fill it in.');
  const resultAt = (index) => model.requests[index].messages.at(-1).content[0].content;
  expect(promptOf(model)).toContain('- pdf: Fills in forms.');
  expect(promptOf(model)).not.toContain('references');
  expect(resultAt(1)).toMatch(/^Read references\/forms.md.\n\n.*\n- references\/forms.md$/);
  expect(resultAt(2)).toBe('Use ink.');
});

test('a new skill reaches new sessions only', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const model = scriptedModel(() => 'ok');
  const agent = await agentFromDir(dir, { model });
  await agent.chat('hi');
  put(dir, files);
  await agent.chat('hi');
  await agent.run('hi');
  expect([toolsOf(model, 1), toolsOf(model, 2)]).toEqual([['memory'], ['memory', 'skill']]);
});

test("gives no file from outside the skill's folder, and no secrets", async () => {
  const dir = folder({ ...files, 'skills/pdf/.env': 'KEY=1' });
  symlinkSync('../../SOUL.md', join(dir, 'skills/pdf/link.md'));
  const agent = await agentFromDir(dir);
  for (const file of ['../../SOUL.md', join(dir, 'SOUL.md'), 'link.md', 'absent.md'])
    await expect(agent.executeAction('skill', { name: 'pdf', file })).rejects.toThrow('has no file');
  await expect(agent.executeAction('skill', { name: 'pdf', file: '.env' })).rejects.toThrow('secrets');
  await expect(agent.executeAction('skill', { name: 'doc' })).rejects.toThrow('The skills are: pdf');
});

test.each([
  [`\uFEFF${PDF.replaceAll('\n', '\r\n')}`, 'Fills in forms.'],
  ['---\nname: pdf\ndescription: >\n  Two\n  lines.\n---', 'Two lines.'],
  ['---\nname: pdf\ndescription: Use when: a form costs $&.\n---\n', 'Use when: a form costs $&.'],
])('reads the front matter of %j', async (text, description) => {
  const { skills } = await inspectPersona(folder({ 'SOUL.md': 'Calm.', 'Skills/pdf/skill.md': text }));
  expect(skills).toMatchObject([{ name: 'pdf', description }]);
});

test('warns of each skill that it cannot use, and keeps the rest', async () => {
  const messages = logged();
  const { skills } = await inspectPersona(
    folder({
      ...files,
      'skills/README.md': 'About.',
      'skills/a/SKILL.md': 'No front matter.',
      'skills/b/SKILL.md': '---\nname: b\n---',
      'skills/c/SKILL.md': '---\nname: [c\n---',
      'skills/d/notes.md': '',
      'skills/twin/SKILL.md': PDF,
    }),
  );
  expect(skills).toHaveLength(1);
  const reasons = [/a.SKILL.*must begin/, /b.SKILL.*description/, /c.SKILL.*not YAML/, /d".*no SKILL/, /twin.*another/];
  expect(messages).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
});
