import type { Risk } from '@behalf/core';
import { type RootOptions, realRoot } from '../workspace/workspace.js';
import type { LinePlan } from './line-plan.js';

/** The longest shell line, in characters. Linux takes 128 KiB in one argument. */
export const LONGEST_COMMAND = 100_000;

/** Rates a line and plans its run. The parser is loaded on first use. */
export async function planCommand(command: string, root: string): Promise<LinePlan> {
  if (command.length > LONGEST_COMMAND) return { risk: 'UNKNOWN', gitReads: [] };
  const { planLine } = await import('./line-plan.js');
  return planLine(command, root);
}

/**
 * The risk of a Bash line, as the `shell` tool would run it in `root`: that of its worst part. Only known commands with
 * known flags, on paths inside the root, are `READ_ONLY`, and whatever is not understood is `UNKNOWN`.
 */
export async function classifyCommand(command: string, options: RootOptions = {}): Promise<Risk> {
  return (await planCommand(command, realRoot(options.root))).risk;
}
