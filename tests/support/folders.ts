import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';

/** Contents by path. */
export type Files = Record<string, string | Uint8Array>;

/** A test that runs beside others passes its own context. */
export type Cleanup = Pick<TestContext, 'onTestFinished'>;

/** Writes files under a folder. */
export function put(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** The real path of a folder with these files, which lasts as long as the test. */
export function temporaryFolder(files: Files = {}, test: Cleanup = { onTestFinished }): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'behalf-test-')));
  test.onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  put(root, files);
  return root;
}

/** The same under a given name, where what is beside the folder is the test's too. */
export function namedFolder(name: string, files: Files = {}): string {
  const root = join(temporaryFolder(), name);
  mkdirSync(root);
  put(root, files);
  return root;
}
