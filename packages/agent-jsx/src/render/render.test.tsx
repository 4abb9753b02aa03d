/** @jsxImportSource @behalf/agent-jsx */
import { Agent, createContext, createElement, Section, Tool, useContext, useKnob } from '@behalf/agent-jsx';
import { expect, test } from 'vitest';
import { named, opened, promptOf, toolsOf } from '../../test/apps.js';

test('renders components, fragments, conditionals and lists', async () => {
  const Item = ({ n }) => <li>item {n}</li>;
  const tree = (
    <>
      {false}
      {null}
      <h2>Plan {0}</h2>
      <ul>
        {[1, 2].map((n) => (
          <Item {...{ n }} key={n} />
        ))}
      </ul>
      {createElement('p', null, 'a', new Set(['b', 'c']))}
    </>
  );
  expect(await promptOf(tree)).toBe('## Plan 0\n\n- item 1\n- item 2\n\nabc');
});

test('async components run side by side, and keep their order and their context', async () => {
  const Tone = createContext('plain');
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const Leaf = () => <p>{useContext(Tone)}</p>;
  const Slow = async () => {
    await released;
    return [<Leaf key="a" />, <Tool key="b" tool={named('first')} />];
  };
  const Quick = async () => {
    release();
    return [<Leaf key="a" />, <Tool key="b" tool={named('second')} />];
  };
  const tree = (
    <>
      <Tone.Provider value="warm">
        <Slow />
        <Tone.Provider value="dry">
          <Quick />
        </Tone.Provider>
      </Tone.Provider>
      <Leaf />
    </>
  );
  expect(await promptOf(tree)).toBe('warm\n\ndry\n\nplain');
  const { session, model } = await opened(tree);
  await session.send('hi');
  expect(toolsOf(model)).toEqual([['first', 'second']]);
});

test('text elements become Markdown, and their text cannot break out of them', async () => {
  const tree = (
    <>
      <h1>{'One\nline'}</h1>
      <p>
        <b>Bold</b>, <em>soft</em>, <code>a`b</code>
        <br />
        <a href="https://example.com/a (b)">the [site]</a> $$ $&
      </p>
      <ol start={9}>
        <li>nine</li>
        <li>
          ten
          <ul>
            <li>inner</li>
          </ul>
        </li>
      </ol>
      <pre lang="md">
        <code>{'```\n  kept\n'}</code>
      </pre>
      <blockquote>{'a\nb'}</blockquote>
      <hr />
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th />
          </tr>
        </thead>
        <tr>
          <td>{'a|b\nc'}</td>
          <td>{1}</td>
        </tr>
      </table>
    </>
  );
  expect((await promptOf(tree)).split('\n\n')).toEqual([
    '# One line',
    '**Bold**, *soft*, `` a`b ``\n[the \\[site\\]](https://example.com/a%20%28b%29) $$ $&',
    '9. nine\n10. ten\n    - inner',
    '````md\n```\n  kept\n````',
    '> a\n> b',
    '---',
    '| Name |  |\n| --- | --- |\n| a\\|b c | 1 |',
  ]);
});

test('a space at the edge of an inline element still parts the words', async () => {
  const tree = (
    <p>
      <b>Never </b>guess,<em> ever</em>. See<a href="/rules"> the rules </a>now.
    </p>
  );
  expect(await promptOf(tree)).toBe('**Never** guess, *ever*. See [the rules](/rules) now.');
});

test('a section goes to its audience only', async () => {
  const { session, model, values } = await opened(
    <Agent sections={[{ id: 'status', content: 'Step one.', audience: 'user' }]}>
      <Section title="Rules">Be kind.</Section>
      <Section title="Empty">{null}</Section>
      <Section id="both" audience="all">
        Shared.
      </Section>
    </Agent>,
  );
  const events = [];
  session.subscribe((event) => event.type === 'state-changed' && events.push(event.values));
  await session.send('one');
  await session.send('two');
  const sections = { status: 'Step one.', both: 'Shared.' };
  expect(model.requests[0].messages[0].content).toBe('## Rules\n\nBe kind.\n\nShared.');
  expect([await values(), events]).toEqual([{ sections }, [{ sections }]]);
});

const Late = async () => {
  await null;
  return useKnob('late', 1)[0];
};
const Endless = () => <Endless />;
const Throws = () => {
  throw new Error('no data');
};
const Rejects = () => Promise.reject(new Error('no data'));
const Search = () => <Tool tool={named('search')} />;
const BadDefault = () => useKnob('depth', 9, { max: 3 })[0];
const Missing = undefined;

test.each([
  ['throws', <Throws />, 'COMPONENT_FAILED', /<Root> > <Agent> > <Throws>: no data/],
  ['rejects beside one that throws', [<Rejects />, <Throws />], 'COMPONENT_FAILED', /<Throws>: no data/],
  ['rejects', <Rejects />, 'COMPONENT_FAILED', /<Rejects>: no data/],
  ['calls a hook after an await', <Late />, 'HOOK_OUTSIDE_RENDER', /<Late>: useKnob was called outside a render/],
  ['repeats a tool', [<Search />, <Tool tool={named('search')} />], 'DUPLICATE_TOOL', /"search".*<Search>/],
  ['misnames a tool', <Tool tool={named('a b')} />, 'ILLEGAL_TOOL_NAME', /<Root>.*"a b"/],
  ['gives no tool', <Tool tool={[{ name: 'raw' }]} />, 'NOT_A_TOOL', /<Tool>: "raw"/],
  ['has a bad default', <BadDefault />, 'INVALID_KNOB_VALUE', /<BadDefault>.*"depth" cannot default to 9.*at most 3/],
  ['renders itself', <Endless />, 'LIMIT_EXCEEDED', /<Endless>/],
  ['gives an object', <p>{JSON.parse('{"type":"p","props":{}}')}</p>, 'INVALID_ELEMENT', /<Root>.*an object/],
  ['gives a function', <p>{Search}</p>, 'INVALID_ELEMENT', /<Root>.*a function/],
  ['uses an unknown tag', <div />, 'INVALID_ELEMENT', /<div>/],
  ['uses a missing import', <Missing />, 'INVALID_ELEMENT', /<undefined>/],
  ['misspells an audience', <Section audience="users">x</Section>, 'INVALID_SETTING', /<Section>: "users"/],
])('a component that %s is named, and the session stays usable', async (_, fault, code, message) => {
  let broken = true;
  const Root = () => <Agent system="Help.">{broken && fault}</Agent>;
  const { session } = await opened(Root);
  expect((await session.send('one')).error).toMatchObject({ code, message: expect.stringMatching(message) });
  broken = false;
  expect(await session.send('two')).toMatchObject({ status: 'done', text: 'ok' });
});

test('a component that is called as a plain function is named', () => {
  expect(BadDefault).toThrow(/useKnob was called outside a render, from BadDefault/);
});
