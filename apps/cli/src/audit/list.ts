import { type LiabilityRecord, textOf } from '@behalf/core';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import { shortId } from '../setup/pick-session.js';
import { OUTCOMES } from '../terminal/outcome.js';
import { oneLine, type Piece, paint, stderr, stdout } from '../terminal/output.js';
import { printTable } from '../terminal/table.js';
import { briefInput, callerOf, count, localTime } from '../terminal/wording.js';
import { readSessions } from './selection.js';

/** More of an input than any terminal shows. */
const KEPT_CHARS = 400;

function rowOf(record: LiabilityRecord): Piece[] {
  const { time, sessionId, action, outcome, approver, rule, input } = record;
  return [
    localTime(time),
    shortId(sessionId),
    callerOf(record),
    action,
    paint(OUTCOMES[outcome].style, outcome),
    approver ?? rule ?? '',
    oneLine(briefInput(input), KEPT_CHARS),
  ];
}

export const listRecords: Action = async (flags, [wanted]) => {
  const sessions = await readSessions(flags, wanted, async (session) =>
    (await session.records()).map((record) => ({ at: Date.parse(record.time), cells: rowOf(record) })),
  );
  const rows = sessions.flat().sort((a, b) => a.at - b.at);
  if (rows.length > 0)
    printTable(
      ['TIME', 'SESSION', 'AGENT', 'ACTION', 'OUTCOME', 'DECIDED BY', 'INPUT'],
      rows.map(({ cells }) => cells),
    );
  stderr.line(paint('dim', `${count(rows.length, 'call')} in ${count(sessions.length, 'session')}.`));
  return EXIT.done;
};

export const listSessions: Action = async (flags) => {
  const sessions = await readSessions(flags, undefined, async (session, { head, updatedAt, ...info }) => {
    const first = (await session.entries()).find((entry) => entry.type === 'input');
    const opening = oneLine(textOf(first?.messages.at(-1)?.content ?? ''), KEPT_CHARS);
    return {
      ...info,
      updatedAt: new Date(updatedAt).toISOString(),
      entries: head.seq,
      name: first?.actor.name ?? '',
      opening,
    };
  });
  if (flags.json) stdout.json({ sessions });
  else if (sessions.length === 0) stderr.line('No sessions are stored.');
  else {
    printTable(
      ['UPDATED', 'SESSION', 'AGENT', 'STATUS', 'FIRST MESSAGE'],
      sessions.map(({ updatedAt, id, name, status, opening }) => [
        localTime(updatedAt),
        shortId(id),
        name,
        status,
        opening,
      ]),
    );
  }
  return EXIT.done;
};
