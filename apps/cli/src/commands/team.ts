import { registry } from '@behalf/core';
import { RUN_PLAN } from '@behalf/core/spi';
import type { Action } from '../program/commands.js';
import { approverName, printRequest } from '../turn/approval.js';
import type { Decide } from '../turn/driver.js';
import { askOrLeave, doTask, mayAsk, readTask } from '../turn/one-task.js';
import { type BuiltIn, withStage } from '../turn/stage.js';

export const team: Action = async (flags, words) => {
  const text = await readTask(flags, words);
  const builtIn: BuiltIn = async ({ tools }, { models }) =>
    (await registry.get('planner')).coordinator({ llm: models.client, tools, maxAgents: flags.maxAgents });
  const decide: Decide = async (request) => {
    if (!flags.yes || request.name !== RUN_PLAN || request.path) return askOrLeave(flags)(request);
    if (!flags.json) printRequest({ ...request, reason: 'Accepted by --yes.' }, Infinity);
    return { approve: true, approver: `${approverName()} (--yes)` };
  };
  return withStage(flags, { mayAsk: mayAsk(flags), builtIn }, (stage) =>
    doTask(stage, { command: 'team', text, decide }),
  );
};
