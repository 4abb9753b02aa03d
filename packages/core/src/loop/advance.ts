import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { log } from '../errors/logger.js';
import { runCalls } from '../gate/calls.js';
import { isStoreFailure } from '../journal/journal.js';
import { openTurn, resultOf } from '../journal/state.js';
import { callsOf, textOf } from '../messages/message.js';
import type { RunResult, RunStatus } from '../session/result.js';
import { checkLimits, conclude } from './conclude.js';
import type { Frame } from './frame.js';
import { nest } from './middleware.js';
import { type Prepared, render } from './prepare.js';
import { takeStep } from './step.js';
import { closeCalls } from './turn.js';

const LIMITS: ReadonlySet<string> = new Set([
  'STEP_LIMIT',
  'REPEATED_FAILURE',
  'TOKEN_LIMIT',
  'SPEND_LIMIT',
  'SCOPE_EXPIRED',
  'SCOPE_REVOKED',
]);

/** The one loop. It reads the next move from the state, so a new turn, an approval and a restart are all alike to it. */
async function advance(frame: Frame): Promise<void> {
  const { turn, host } = frame;
  let prepared: Prepared | undefined;
  frame.assertLive();
  while (!turn.outcome && !(host.handingOver && !frame.parent)) {
    switch (turn.next) {
      case 'model':
      case 'replying':
        checkLimits(frame);
        prepared = await render(frame);
        if (!(await takeStep(frame, prepared))) return pause(frame);
        break;
      case 'tools':
        prepared ??= await render(frame);
        if (!(await runCalls(frame, prepared))) return pause(frame);
        if (prepared.step.afterStep && turn.reply) {
          const { content } = turn.reply;
          await prepared.step.afterStep({
            step: turn.steps,
            text: textOf(content),
            calls: callsOf(content),
            final: false,
          });
        }
        break;
      case 'finish':
        prepared ??= await render(frame);
        await conclude(frame, prepared);
        break;
    }
  }
}

/** A child just stays open: the pause is the root's. */
function pause(frame: Frame): void {
  if (!frame.parent) frame.record({ type: 'outcome', status: 'pending' });
}

/** Ends a turn that was aborted or failed. Whatever of it still runs is cut off from the journal first. */
function stop(frame: Frame, thrown: unknown): void {
  const { cancellation, thread, turn, host } = frame;
  const error = cancellation.reason ?? BehalfError.from(thrown, 'RUN_FAILED');
  cancellation.cancel(error);
  if (isStoreFailure(error)) throw host.log.fail(error);
  if (openTurn(thread) !== turn) return;
  const aborted = error.code === 'INTERRUPTED';
  const status: RunStatus = aborted ? 'interrupted' : LIMITS.has(error.code) ? 'incomplete' : 'error';
  closeCalls(host.log, thread, aborted ? 'the run was aborted' : 'the run failed');
  turn.live = { error };
  host.log.record(thread.id, {
    type: 'outcome',
    status,
    text: frame.streamed || undefined,
    error: aborted ? undefined : error.toJSON(),
  });
}

/** Advances one agent until it ends or pauses. An abort returns at once, whatever is being waited for. */
export async function run(frame: Frame): Promise<RunResult> {
  const result = (): RunResult => resultOf(frame.host.log.state, frame.thread, frame.turn);
  const settle = async (work: Promise<unknown>): Promise<RunResult> => {
    try {
      await frame.cancellation.race(work);
    } catch (error) {
      stop(frame, error);
    }
    frame.over = true;
    return result();
  };
  if (!frame.middleware.some((layer) => layer.run)) return settle(advance(frame));

  let inner: Promise<RunResult> | undefined;
  const { info } = frame;
  const wrapped = nest(
    frame.middleware,
    async (layer, _: undefined, next: (_: undefined) => Promise<RunResult>) => {
      await (layer.run ? layer.run(info, () => next(undefined)) : next(undefined));
      if (!inner) throw new BehalfError('RUN_FAILED', 'A run middleware returned without calling next().');
      return inner;
    },
    () => (inner ??= settle(advance(frame))),
  )(undefined);
  try {
    return await frame.cancellation.race(wrapped);
  } catch (error) {
    if (!inner) return settle(Promise.reject(error));
    if (!frame.cancellation.reason)
      log('error', { code: 'MIDDLEWARE_FAILED', message: `A run middleware threw: ${messageOf(error)}` });
    return inner;
  }
}
