import { expect, test } from 'vitest';
import { scripted } from '../../test/agents.js';

const conversation = () => [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Weather?' },
  { role: 'assistant', content: [{ type: 'tool-call', id: 'a', name: 'weather', input: { city: 'Oslo' } }] },
  { role: 'tool', content: [{ type: 'tool-result', id: 'a', name: 'weather', content: 'Rain' }] },
  { role: 'assistant', content: 'Rain.' },
];

function asking() {
  const { builder, model } = scripted(() => 'ok');
  const agent = builder.build();
  return async (history) => {
    const { error } = await agent.run('And now?', { history });
    if (error) throw error;
    return model.requests.at(-1).messages.slice(-history.length - 1, -1);
  };
}

test('a history that is passed again reaches the model as the same objects, so its bytes can be reused', async () => {
  const [ask, history] = [asking(), conversation()];
  const first = await ask(history);
  const second = await ask([...history, { role: 'user', content: 'Thanks.' }]);
  expect(first).toEqual(history);
  expect(first.map((message, index) => message === second[index])).toEqual(history.map(() => true));
});

test('a history that was changed in place is sent as it now is, and the earlier run keeps what it was given', async () => {
  const [ask, history] = [asking(), conversation()];
  const first = await ask(history);
  history[1].content = 'Snow?';
  history[2].content[0].input.city = 'Bergen';
  expect(await ask(history)).toEqual(history);
  expect(first).toEqual(conversation());
});

test.each([
  [null, 'messages.1.'],
  [{ role: 'robot', content: 'Hi' }, 'messages.1.role'],
])('%j in a history is refused by its place', async (message, place) => {
  await expect(asking()([{ role: 'user', content: 'Hi' }, message])).rejects.toThrow(place);
});
