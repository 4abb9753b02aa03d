import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentFromDir } from '@behalf/personas';
import { printTable } from '../figures.mjs';
import { builtLike, turnOf } from './baseline.mjs';
import { instantModel, sideBySide } from './measure.mjs';

const FILES = ['AGENTS', 'SOUL', 'IDENTITY', 'USER', 'TOOLS', 'HEARTBEAT', 'MEMORY'];

/** At scale 1: seven files of about 3 KB, and five skills. */
function writePersona(dir, scale) {
  const text = (name) =>
    Array.from({ length: 50 * scale }, (_, n) => `- Line ${n} of ${name} says what to do, and when to do it.\n`).join(
      '',
    );
  for (let n = 0; n < 5 * scale; n++) {
    mkdirSync(join(dir, `skills/skill-${n}`), { recursive: true });
    const front = `---\nname: skill-${n}\ndescription: Handles the task of kind ${n}.\n---\n`;
    writeFileSync(join(dir, `skills/skill-${n}/SKILL.md`), front + text('a skill').slice(0, 3_000));
  }
  for (const name of FILES) writeFileSync(join(dir, `${name}.md`), text(name));
}

async function row(dir, scale) {
  const model = instantModel(1);
  const persona = await agentFromDir(dir, { model });
  const first = turnOf(persona, 1);
  await first();
  const prompt = model.request.messages[0].content;
  assert.match(prompt, new RegExp(`Line ${50 * scale - 1} of MEMORY[^]*skill-${5 * scale - 1}:`));
  const later = async () => assert.equal(await persona.chat('Go.'), 'Done.');
  const turns = await sideBySide([turnOf(builtLike(model, []), 1), first, later], 100);
  const before = readFileSync(join(dir, 'MEMORY.md'), 'utf8');
  const [twoWrites] = await sideBySide(
    [
      async () => {
        await persona.executeAction('memory', { action: 'add', text: 'A passing note.' });
        await persona.executeAction('memory', { action: 'remove', text: 'A passing note.' });
      },
    ],
    20,
  );
  assert.equal(readFileSync(join(dir, 'MEMORY.md'), 'utf8'), before);
  return [`${Math.round(prompt.length / 1000)} KB, ${5 * scale} skills`, ...[...turns, twoWrites / 2].map(Math.round)];
}

export async function personas() {
  const root = mkdtempSync(join(tmpdir(), 'behalf-bench-'));
  try {
    const scales = [1, 10];
    for (const scale of scales) writePersona(join(root, `${scale}`), scale);
    // Files that have only just been saved are read again each time.
    await sleep(2_100);
    const rows = [];
    for (const scale of scales) rows.push(await row(join(root, `${scale}`), scale));
    printTable(['Persona', 'Builder, µs CPU a turn', "A session's first turn", 'A later turn', 'A memory write'], rows);
  } finally {
    rmSync(root, { recursive: true });
  }
}
