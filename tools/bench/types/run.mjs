// How long tsc takes on a user's file of tools, against the built declarations. The floor is the same schemas alone.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { median, printHead, printRow } from '../figures.mjs';

const file = fileURLToPath(new URL('user.ts', import.meta.url));
execSync('npx nx run @behalf/core:types', { cwd: new URL('../../..', import.meta.url), stdio: 'pipe' });

const schema = (n) =>
  `z.object({ id${n}: z.string(), count: z.number().optional(), tags: z.array(z.enum(['a', 'b${n}'])) })`;
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');

/** Each ends in one wrong line, which shows that inputs are really inferred. */
const PROGRAMS = {
  behalf: (count) => `import { z } from 'zod';
import { AgentBuilder, tool } from '@behalf/core';
${times(count, (n) => `const t${n} = tool({ name: 't${n}', description: '', input: ${schema(n)}, run: (input) => input.id${n}.length });`)}
export const agent = AgentBuilder.create().tools(${times(count, (n) => `t${n},`)}).build();
tool({ name: 'wrong', description: '', input: ${schema(0)}, run: (input) => input.missing });`,
  floor: (count) => `import { z } from 'zod';
${times(count, (n) => `const s${n} = ${schema(n)}; export const t${n} = (input: z.output<typeof s${n}>) => input.id${n}.length;`)}
export const wrong = (input: z.output<typeof s0>) => input.missing;`,
};

function check(source) {
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: [],
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === file ? source : readFile(name));
  const start = performance.now();
  const faults = ts.getPreEmitDiagnostics(ts.createProgram([file], options, host));
  const elapsed = performance.now() - start;
  assert.deepEqual(
    faults.map(({ code }) => code),
    [2339],
  );
  return elapsed;
}

check(PROGRAMS.behalf(50));
printHead('Tools', 'With Behalf, ms', 'The schemas alone, ms');
for (const count of [50, 500]) {
  const rounds = Array.from({ length: 5 }, () => [check(PROGRAMS.behalf(count)), check(PROGRAMS.floor(count))]);
  printRow(count, ...[0, 1].map((side) => median(rounds.map((round) => round[side])).toFixed(0)));
}
