import { sessionName } from '../journal/journal.js';
import { type SessionUse, UNUSED } from '../journal/state.js';
import type { Frame } from '../loop/frame.js';
import { addUse } from './account.js';
import type { AuthorityScope } from './scope.js';

/**
 * Has the journal count an agent's use against the limits of `scope` that no ledger keeps, and charges to them what
 * its `holder` used in this session under earlier scope objects, so that a restart refills no budget.
 */
export async function carryOver(frame: Frame, scope: AuthorityScope, holder: string): Promise<void> {
  const { thread, parent, lineage, host } = frame;
  const { tallies, key } = host.log.state;
  const above = parent?.authority.delegable.accounts ?? [];
  const accounts = scope.unstored.filter((account) => !above.includes(account));
  if (accounts.length === 0) return;
  const rootMark = (lineage.at(-1) ?? frame.agent).scope.mark;
  // Under one root there has been no restart, so another scope is that of another child of the same name.
  const earlier = (tallies.get(holder) ?? []).filter(
    (tally) => tally.mark !== scope.mark && (holder === thread.id || tally.rootMark !== rootMark),
  );
  if (thread.tally?.mark !== scope.mark)
    host.log.record(thread.id, { type: 'budget', holder, mark: scope.mark, rootMark });
  if (earlier.length === 0) return;
  const total = earlier.reduce<SessionUse>(
    (sum, { used }) => ({ all: addUse(sum.all, used.all), children: addUse(sum.children, used.children) }),
    UNUSED,
  );
  await scope.adopt(sessionName(key) + holder, total, accounts);
}
