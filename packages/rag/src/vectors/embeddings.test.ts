import { HybridIndex } from '@behalf/rag';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { ids, indexOfTexts, paths, times } from '../../test/setting.js';

const TOPICS = [/car|automobile/, /dog|puppy/, /volcano/];

/** One dimension for each topic, one for any other text, and one that all texts share. */
function scriptedEmbedder(shared = 0) {
  const embedder = {
    id: 'test:topics',
    sent: [] as string[],
    failsOn: undefined as RegExp | undefined,
    async embed(texts: readonly string[]) {
      if (texts.some((text) => embedder.failsOn?.test(text))) throw new Error('429 Too Many Requests');
      embedder.sent.push(...texts);
      return texts.map((text) => {
        const topics = TOPICS.map((topic) => Number(topic.test(text)));
        return [...topics, Number(!topics.includes(1)), shared];
      });
    },
  };
  return embedder;
}

const TEXTS = { car: 'The car needs fuel.', dog: 'The dog needs a walk.' };

test.each([0, 2])('finds by meaning, and nothing unrelated, whatever all vectors share (%d)', async (shared) => {
  const index = await indexOfTexts(TEXTS, { embedder: scriptedEmbedder(shared) });
  expect(await ids(index, 'automobile')).toEqual(['car']);
  expect(await ids(index, 'volcano')).toEqual([]);
  expect(await ids(index, 'fuel')).toEqual(['car']);
});

test('the weights decide between words and meaning', async () => {
  const first = async (weights?: { keyword: number; vector: number }) =>
    (await ids(await indexOfTexts(TEXTS, { embedder: scriptedEmbedder(), weights }), 'puppy fuel'))[0];
  expect(await first()).toBe('car');
  expect(await first({ keyword: 0.4, vector: 0.6 })).toBe('dog');
});

test('minSimilarity replaces the measured level', async () => {
  const embedder = scriptedEmbedder(2);
  const index = await indexOfTexts(TEXTS, { embedder, minSimilarity: 0.5 });
  expect(await ids(index, 'volcano')).toHaveLength(2);
  expect(embedder.sent).toEqual([...Object.values(TEXTS), 'volcano']);
});

test('embeds a text once, however often it is added or asked', async () => {
  const embedder = scriptedEmbedder();
  const index = await indexOfTexts({ ...TEXTS, copy: TEXTS.car }, { embedder });
  for (let round = 0; round < 8; round++) await index.addDocument({ id: 'car', text: TEXTS.car });
  await index.removeDocument('copy');
  for (const query of ['automobile', 'puppy', 'automobile']) expect(await ids(index, query)).toHaveLength(1);
  expect(embedder.sent).toEqual([...new Set(embedder.sent)]);
});

test('a failure midway changes nothing, and the next attempt embeds only the rest', async () => {
  const embedder = scriptedEmbedder();
  const index = await indexOfTexts(TEXTS, { embedder });
  const documents = [{ id: 'car', text: 'Sold.' }, ...times(700, (n) => ({ id: `${n}`, text: `note ${n}` }))];
  embedder.failsOn = /note 650/;
  await expect(index.addDocuments(documents)).rejects.toMatchObject({
    code: 'EMBEDDING_FAILED',
    message: expect.stringMatching(/test:topics.*429/),
  });
  expect(await index.listDocuments()).toHaveLength(2);
  expect(await ids(index, 'automobile')).toEqual(['car']);
  embedder.failsOn = undefined;
  await index.addDocuments(documents);
  expect(await index.listDocuments()).toHaveLength(702);
  expect(embedder.sent).toEqual([...new Set(embedder.sent)]);
});

test('a scan that the embedder broke off is finished by the next', async () => {
  const embedder = Object.assign(scriptedEmbedder(), { failsOn: /dog 70/ as RegExp | undefined });
  const root = temporaryFolder(Object.fromEntries(times(80, (n) => [`${100 + n}.txt`, `dog ${n}`])));
  const index = new HybridIndex({ embedder });
  await expect(index.indexDirectory(root)).rejects.toThrow(/429/);
  expect(await paths(index, 'puppy')).toHaveLength((await index.listDocuments()).length);
  embedder.failsOn = undefined;
  expect(await index.indexDirectory(root)).toMatchObject({ files: 80, skipped: [] });
  expect(await paths(index, 'puppy')).toHaveLength(80);
});

test.each([
  [[[1, 0]], /1 vectors for 2 texts/],
  [[[1, 0], [1]], /1 numbers after ones of 2/],
  [[[1], [Number.NaN]], /finite/],
])('refuses the vectors %j', async (vectors, message) => {
  await expect(indexOfTexts(TEXTS, { embedder: { id: 'test:bad', embed: async () => vectors } })).rejects.toThrow(
    message,
  );
});

test('an abort ends a scan whose embedder hangs, and frees the index', async () => {
  const controller = new AbortController();
  const embed = () => new Promise<never>(() => controller.abort());
  const index = new HybridIndex({ embedder: { id: 'test:hangs', embed } });
  const scan = index.indexDirectory(temporaryFolder({ 'a.txt': 'dog' }), { signal: controller.signal });
  await expect(scan).rejects.toMatchObject({ name: 'AbortError' });
  expect(await index.removeDocument('a')).toBe(false);
});
