import { AuthorityScope, replayUnder, type ScopeRules } from '@behalf/core';
import { matchesPattern } from '@behalf/core/spi';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import type { Flags } from '../program/flags.js';
import { shortId } from '../setup/pick-session.js';
import { usageError } from '../setup/usage-error.js';
import { oneLine, paint, stderr, stdout } from '../terminal/output.js';
import { briefInput, callerOf, count, localTime } from '../terminal/wording.js';
import { readScopeFile } from './scope-file.js';
import { readSessions } from './selection.js';

const JUDGED = ['actions', 'targets', 'inputs', 'maxCalls'] as const;
const UNJUDGED = ['maxTokens', 'spendCeilingUSD', 'validFor'] as const;

/** The file's rules, with each flag in place of the file's field. */
async function rulesOf(flags: Flags): Promise<ScopeRules> {
  const file = flags.scope === undefined ? {} : await readScopeFile(flags.scope);
  const { actions = file.actions, targets = file.targets, maxCalls = file.maxCalls } = flags;
  const rules: ScopeRules = { ...file, actions, targets, maxCalls };
  const has = (field: (typeof JUDGED | typeof UNJUDGED)[number]): boolean =>
    (rules[field] ?? rules.delegable?.[field]) !== undefined;
  if (!JUDGED.some(has)) {
    throw usageError(
      `The scope sets none of ${JUDGED.join(', ')}. Give --scope with a file that does, or --actions, --targets or --max-calls.`,
    );
  }
  const left = UNJUDGED.filter(has);
  if (left.length > 0)
    stderr.line(paint('yellow', 'warning: '), `A replay judges calls, so it leaves out ${left.join(', ')}.`);
  return rules;
}

/** Names are matched exactly, as the gate does, so a misspelt one would change the result unnoticed. */
function warnOfUnmatched(rules: ScopeRules, called: readonly string[]): void {
  const names = [rules, rules.delegable ?? {}].flatMap(({ actions = [], inputs = {} }) => [
    ...actions,
    ...Object.keys(inputs),
  ]);
  const unmatched = [...new Set(names)].filter((name) => !called.some((action) => matchesPattern(name, action)));
  if (unmatched.length === 0 || called.length === 0) return;
  const message = `No recorded call matches "${unmatched.join('", "')}". The tools that were called: ${called.join(', ')}.`;
  stderr.line(paint('yellow', 'warning: '), oneLine(message));
}

export const replay: Action = async (flags, [wanted]) => {
  const rules = await rulesOf(flags);
  const scope = AuthorityScope.of(rules);
  const called = new Set<string>();
  let ran = 0;
  const sessions = await readSessions(flags, wanted, async (session) => {
    const records = await session.records();
    for (const { action } of records) called.add(action);
    ran += records.filter(({ decision }) => decision === 'allow').length;
    return replayUnder(scope, records);
  });
  warnOfUnmatched(rules, [...called]);
  const refused = sessions.flat();
  if (flags.json) {
    stdout.json({ sessions: sessions.length, ran, refused });
    return EXIT.done;
  }
  for (const { record, reason } of refused) {
    const where = `${localTime(record.time)}  ${oneLine(shortId(record.sessionId))}  ${oneLine(callerOf(record))}  `;
    const input = oneLine(briefInput(record.input), stdout.columns - where.length - record.action.length - 1);
    stdout.line(paint('dim', where), paint('bold', oneLine(record.action)), ` ${input}`);
    stdout.line(paint('yellow', `  ${oneLine(reason)}`));
  }
  stdout.line(
    `This scope would have refused ${refused.length} of the ${count(ran, 'call')} that ran in ${count(sessions.length, 'session')}.`,
  );
  return EXIT.done;
};
