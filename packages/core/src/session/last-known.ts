import { openTurn, resultOf, type SessionState } from '../journal/state.js';
import type { RunResult } from './result.js';

/** What a turn had done when its store failed. Calls whose bodies had begun and that have no result are `unknown`. */
export function lastKnown(state: SessionState): Partial<RunResult> {
  const { root } = state;
  if (!root.turn) return {};
  const { turns, usage, receipt } = resultOf(state, root, root.turn);
  const open = [root, ...state.threads.values()].flatMap((thread) =>
    (openTurn(thread)?.calls ?? [])
      .filter(({ started, result }) => started && !result)
      .map(({ part, input, starting }) => ({
        name: part.name,
        input,
        outcome: starting ? ('not-run' as const) : ('unknown' as const),
        ...(thread.path && { path: thread.path }),
      })),
  );
  return { turns, usage, receipt: [...receipt, ...open] };
}
