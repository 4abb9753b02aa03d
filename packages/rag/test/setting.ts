import { HybridIndex, type HybridIndexOptions } from '@behalf/rag';
import { type Files, temporaryFolder } from '../../../tests/support/folders.js';

export async function indexOfFiles(files: Files, options?: HybridIndexOptions) {
  const root = temporaryFolder(files);
  const index = new HybridIndex(options);
  return { root, index, report: await index.indexDirectory(root) };
}

export async function indexOfTexts(texts: Record<string, string>, options?: HybridIndexOptions) {
  const index = new HybridIndex(options);
  await index.addDocuments(Object.entries(texts).map(([id, text]) => ({ id, text })));
  return index;
}

export const ids = async (index: HybridIndex, query: string) =>
  (await index.search(query)).map((hit) => hit.documentId);

export const paths = async (index: HybridIndex, query: string) =>
  (await index.search(query, { topK: 1000 })).map((hit) => hit.path).sort();

export const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));
