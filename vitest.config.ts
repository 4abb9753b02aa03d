import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const paths: Record<string, [string]> = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8'))
  .compilerOptions.paths;

/** Tests import the packages by name and get their sources. */
const alias = Object.entries(paths).map(([name, [source]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(source, import.meta.url)),
}));

const exclude = ['**/node_modules/**', '**/dist/**', '.nx/**', '.cache/**'];
const integration = '**/*.integration.test.{ts,tsx}';

export default defineConfig({
  resolve: { alias },
  test: {
    // Most tests wait on sockets and child processes, so no core is kept spare.
    maxWorkers: Math.min(availableParallelism(), 4),
    // The default of one second is too short on a busy machine.
    expect: { poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['**/*.test.{ts,tsx}'],
          exclude: [...exclude, integration],
          testTimeout: 30_000,
        },
      },
      {
        extends: true,
        test: { name: 'integration', include: [integration], exclude, testTimeout: 180_000, hookTimeout: 180_000 },
      },
    ],
  },
});
