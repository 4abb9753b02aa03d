import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ids, indexOfTexts, times } from '../../test/setting.js';

const HELP = {
  login: 'Authentication uses a token that you receive by email.',
  refunds: 'Refunds take five days. The best way to ask is the form.',
};
const LOG = Object.fromEntries(
  times(1500, (n) => [
    `log${n}`,
    `Server ${n} restarted the billing queue after a timeout in project cluster ${n % 7}`,
  ]),
);

test.each(['authentcation', 'recieve', 'tokne', 'auth'])('finds what was meant by %s', async (query) => {
  expect(await ids(await indexOfTexts(HELP), query)).toEqual(['login']);
  expect(await ids(await indexOfTexts(HELP, { weights: { vector: 0 } }), query)).toEqual([]);
});

test('puts the word itself above one like it', async () => {
  const index = await indexOfTexts({ like: 'contrast signed', itself: 'contract signed' });
  expect(await ids(index, 'contract signed')).toEqual(['itself', 'like']);
});

test('picks among many lookalikes in the same way, whatever was indexed first', async () => {
  const texts = [...'bcdfghjklm'].map((letter) => [letter, `walru${letter}`]);
  const found = async (order: string[][]) => {
    const index = await indexOfTexts(Object.fromEntries(order));
    return (await index.search('walrux', { topK: 10 })).map((hit) => hit.documentId).sort();
  };
  expect(await found(texts)).toHaveLength(8);
  expect(await found(texts.toReversed())).toEqual(await found(texts));
});

test('a rare word, or one that the query repeats, counts for more', async () => {
  const index = await indexOfTexts({ a: 'apple', b: 'apple', pear: 'pear', plum: 'plum' });
  expect((await ids(index, 'apple pear'))[0]).toBe('pear');
  expect((await ids(index, 'pear plum plum'))[0]).toBe('plum');
});

test.each([{}, LOG])('finds the subject of a chatty question (%#)', async (others) => {
  const index = await indexOfTexts({ ...others, ...HELP });
  expect(await ids(index, 'Hi! Could you please tell me what your refund policy is? Thanks')).toEqual(['refunds']);
});

test.each(['the best way to bake a cake', 'what is it?', 'broken', '???', ' '])(
  'finds nothing for "%s"',
  async (query) => {
    expect(await ids(await indexOfTexts(HELP), query)).toEqual([]);
  },
);

test('in a large index, one word in passing does not make a query related', async () => {
  const index = await indexOfTexts({ ...LOG, a: 'Prune old snapshots with vacuumStore.' });
  expect(await ids(index, 'how do I prune tomato plants')).toEqual([]);
  expect(await ids(index, 'prune')).toEqual(['a']);
  expect(await ids(index, 'my colleague wonders whether vacuumStore hurts laptops')).toEqual(['a']);
});

test('in a large index, one shared word is enough if a passage dwells on it', async () => {
  const passing = { ...LOG, a: 'The heartbeat is optional.' };
  const query = 'restart a nightly heartbeat';
  expect(await ids(await indexOfTexts(passing), query)).toEqual([]);
  const dwelling = await indexOfTexts({ ...passing, b: times(6, (n) => `Heartbeat ${n} runs.`).join(' ') });
  expect((await ids(dwelling, 'schedule a nightly heartbeat'))[0]).toBe('b');
});

test('a full match in a tiny index outscores a partial one in a large index, and the reverse', async () => {
  const large = await indexOfTexts({ ...LOG, a: 'walrus tusk', b: 'gibbon' });
  const tiny = await indexOfTexts({ a: 'gibbon song, walrus' });
  const best = async (index: typeof tiny, query: string) => (await index.search(query))[0]?.score ?? Number.NaN;
  expect(await best(tiny, 'gibbon song')).toBeGreaterThan(await best(large, 'gibbon song'));
  expect(await best(large, 'walrus tusk')).toBeGreaterThan(await best(tiny, 'walrus tusk'));
});

test('finds the question at the end of a very long message', async () => {
  expect(await ids(await indexOfTexts(HELP), `${'lorem ipsum '.repeat(100_000)} refunds?`)).toEqual(['refunds']);
});

test.each([0, 0.4])('the top few are the start of the full ranking, at a vector weight of %d', async (vector) => {
  // Each word is about twice as rare as the one before it.
  const word = fc.integer({ min: 1, max: 1023 }).map((n) => `${Math.clz32(n) * 11}`);
  const texts = fc.sample(fc.array(word, { minLength: 1, maxLength: 12 }), { seed: 1, numRuns: 1500, unbiased: true });
  const documents = Object.fromEntries(texts.map((words, n) => [n, words.join(' ')]));
  const index = await indexOfTexts(documents, { weights: { vector } });
  for (let n = 0; n < texts.length; n += 5) await index.removeDocument(`${n}`);
  await index.addDocuments(texts.slice(0, 100).map((words, n) => ({ id: `${n * 3}`, text: words.join(' ') })));
  const queries = fc.subarray([...new Set(texts.flat())], { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(queries, fc.integer({ min: 1, max: 8 }), fc.boolean(), async (words, topK, filtered) => {
      const filter = filtered ? ({ id }: { id: string }) => id.endsWith('7') : undefined;
      const all = await index.search(words.join(' '), { topK: Number.POSITIVE_INFINITY, filter });
      expect(await index.search(words.join(' '), { topK, filter })).toEqual(all.slice(0, topK));
    }),
    { seed: 1, numRuns: 200 },
  );
});
