import type { Run, Session } from '@behalf/core';
import { EXIT } from '../program/exit-status.js';
import type { Flags } from '../program/flags.js';
import { atMostOne, usageError } from '../setup/usage-error.js';
import { hasKeyboard } from '../terminal/keyboard.js';
import { stderr, stdout } from '../terminal/output.js';
import { readPiped } from '../terminal/piped-input.js';
import { approverName, askApproval, printRequest } from './approval.js';
import { type Decide, Driver } from './driver.js';
import { commandFor, openSession } from './sessions.js';
import type { Stage } from './stage.js';
import { type Detail, printEnding } from './transcript.js';

/** Whether a command that does one task may put questions. */
export const mayAsk = (flags: Flags): boolean => hasKeyboard() && !flags.json;

/** Asks the person at the terminal. With nobody there, the request is left waiting in the store. */
export const askOrLeave = (flags: Flags): Decide => (mayAsk(flags) ? askApproval : async () => 'end');

/** The task in the words and on standard input. It is blank where the command only goes on with a session's open turn. */
export async function readTask(flags: Flags, words: readonly string[]): Promise<string> {
  const answering = flags.approve ?? flags.deny;
  const resuming = flags.session !== undefined || flags.continue === true;
  atMostOne({ 'A task': words.length > 0, '--approve': flags.approve, '--deny': flags.deny });
  if (answering && !resuming) throw usageError('--approve and --deny need the --session in which the call waits.');
  if (answering) return '';
  const dash = words.at(-1) === '-';
  const said = (dash ? words.slice(0, -1) : words).join(' ');
  const task = [said, await readPiped(dash || (!said && !resuming))].filter((part) => part.trim()).join('\n\n');
  if (task || resuming) return task;
  throw usageError('There is no task. Give it in quotes, or on standard input.');
}

async function begin(session: Session, task: string, { approve, deny }: Flags): Promise<{ readonly run: Run }> {
  const wanted = approve ?? deny;
  if (wanted === undefined) return { run: task ? session.send(task) : session.resume() };
  const [match, rival] = (await session.inspect()).pending.filter(({ approvalId }) => approvalId.startsWith(wanted));
  const verdict = { approve: approve !== undefined, approver: approverName() };
  return { run: session.decide(match && !rival ? match.approvalId : wanted, verdict) };
}

/** A session that is only reopened may have ended already, so its answer is printed whole rather than streamed. */
function detailFor(task: string, { json, approve, deny }: Flags): Detail {
  if (json) return 'nothing';
  return stdout.isTerminal && (task || approve || deny) ? 'all' : 'activity';
}

interface Task {
  readonly command: 'run' | 'team';
  readonly text: string;
  readonly decide: Decide;
}

/** Takes one turn and gives its exit status. Standard output gets the answer alone, unless it is a terminal. */
export async function doTask(stage: Stage, { command, text, decide }: Task): Promise<number> {
  const { flags } = stage;
  const session = await openSession(stage);
  const detail = detailFor(text, flags);
  const result = await new Driver(session, detail, decide).finish((await begin(session, text, flags)).run);
  await session.close();
  if (flags.json) {
    stdout.json(result);
    return EXIT[result.status];
  }
  if (detail !== 'all' && result.text && result.status !== 'pending') stdout.line(result.text.trimEnd());
  printEnding(result);
  for (const request of result.pending) {
    printRequest(request, Infinity);
    const answer = `${commandFor(command, session, stage)} --approve ${request.approvalId.slice(0, 8)}`;
    stderr.line(
      stage.demo
        ? 'This waits for approval. Run the demo at a terminal to give it.'
        : `This waits for approval. To give it (or --deny it):\n  ${answer}`,
    );
  }
  return EXIT[result.status];
}
