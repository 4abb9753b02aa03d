import { addUse, type Use } from '../authority/account.js';
import type { Usage } from '../session/result.js';
import type { BudgetEntry, UsageEntry } from './entry.js';
import { type SessionState, type SessionUse, type Thread, UNUSED } from './state.js';

const withUse = ({ all, children }: SessionUse, use: Use, byChild: boolean): SessionUse => ({
  all: addUse(all, use),
  children: byChild ? addUse(children, use) : children,
});

export function countUse(thread: Thread, use: Use): void {
  for (let owner: Thread | undefined = thread; owner; owner = owner.parent) {
    if (owner.parent) owner.used = withUse(owner.used ?? UNUSED, use, owner !== thread);
    if (owner.tally) owner.tally.used = withUse(owner.tally.used, use, owner !== thread);
  }
}

export function foldBudget({ tallies }: SessionState, thread: Thread, { holder, mark, rootMark }: BudgetEntry): void {
  const held = tallies.get(holder) ?? [];
  tallies.set(holder, held);
  thread.tally = held.findLast((tally) => tally.mark === mark);
  if (thread.tally) return;
  thread.tally = { holder, mark, rootMark, used: UNUSED };
  held.push(thread.tally);
}

export function foldUsage(thread: Thread, { usage, costUSD, bytes, model }: UsageEntry): void {
  const tokens = usage.inputTokens + usage.outputTokens;
  if (bytes !== undefined)
    thread.view.counted = { bytes, tokens: usage.inputTokens, replyTokens: usage.outputTokens, model, whole: true };
  for (let owner: Thread | undefined = thread; owner?.turn; owner = owner.parent) {
    const { turn } = owner;
    turn.unpriced ||= costUSD === undefined && tokens > 0;
    const sum: Usage = {
      inputTokens: turn.usage.inputTokens + usage.inputTokens,
      cachedInputTokens: turn.usage.cachedInputTokens + (usage.cachedInputTokens ?? 0),
      outputTokens: turn.usage.outputTokens + usage.outputTokens,
      totalTokens: turn.usage.totalTokens + tokens,
    };
    const priced = !turn.unpriced && sum.totalTokens > 0;
    turn.usage = priced ? { ...sum, costUSD: (turn.usage.costUSD ?? 0) + (costUSD ?? 0) } : sum;
  }
  countUse(thread, { calls: 0, tokens, usd: costUSD ?? 0 });
}
