import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isRun, pages, parsePage } from '../../tools/checks/manual.mjs';
import { listen } from '../support/http.js';
import { startReader } from './reader.js';

let reader;
beforeAll(async () => {
  reader = await startReader();
});
afterAll(() => reader?.close());

/** Throws unless the block ends well, logs no warning, and prints in order the lines that its comments show after `→`. */
async function check(block, page) {
  const { status, stdout, stderr } = await reader.run(block, page);
  if (status !== 0) throw new Error(`It ended with ${status}:\n${stdout}${stderr}`);
  // The command reports its progress on the error stream, and a server logs there.
  const warnings = block.kind === 'script' ? '' : stderr.replace(/^.*"level":"info".*\n/gm, '');
  if (warnings) throw new Error(`It warned:\n${warnings}`);
  const lines = stdout.split('\n');
  let next = 0;
  for (const [shown] of block.code.matchAll(/(?<=(\/\/|#) → ).*/g)) {
    next = lines.indexOf(shown, next) + 1;
    if (next === 0) throw new Error(`It did not print "${shown}":\n${stdout}`);
  }
}

describe.concurrent('the example runs', () => {
  for (const page of pages) for (const block of page.blocks.filter(isRun)) test(block.place, () => check(block, page));
});

describe('an example is refused when it', () => {
  const checking = (code, language = 'ts') => {
    const page = parsePage('page.md', `<!-- run -->\n\`\`\`${language}\n${code}\n\`\`\``);
    return check(page.blocks[0], page);
  };

  test.each([
    ['throws', "throw new Error('Broken');", /ended with 1.*Broken/s],
    ['warns', "console.warn('Careful');", /warned.*Careful/s],
    ['prints something else', 'console.log(1 + 1); // → 3', /did not print "3"/],
    ['prints in another order', 'console.log(1); // → 2\nconsole.log(2); // → 1', /did not print "1"/],
  ])('%s', (_, code, fault) => expect(checking(code)).rejects.toThrow(fault));

  test('has a command that fails', () => expect(checking('false | cat\ntrue', 'sh')).rejects.toThrow('ended with 1'));

  test('names a port of its own', async () => {
    const { port } = await listen((_, response) => response.end());
    await expect(checking(`await fetch('http://127.0.0.1:${port}').catch(() => {});`)).rejects.toThrow(
      'may not connect',
    );
    const binding = `(await import('node:net')).createServer().listen(${port}, '127.0.0.1');`;
    await expect(checking(binding)).rejects.toThrow('may not bind');
  });
});
