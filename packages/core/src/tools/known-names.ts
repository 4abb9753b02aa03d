import { matchesPattern } from '../authority/pattern.js';
import { processWide } from '../plugins/process-wide.js';

const MOST_NAMES = 10_000;

/** The names of the tools that this process has defined, by which a misspelt name is told from another agent's. */
const names = processWide('tool-names', () => new Set<string>());

export function noteToolName(name: string): void {
  if (names.add(String(name)).size > MOST_NAMES) names.delete(names.values().next().value ?? '');
}

/** Whether `pattern` fits one of the `offered` names, or a tool that was defined anywhere in this process. */
export const fitsKnownTool = (pattern: string, offered: Iterable<string>): boolean =>
  [...offered, ...names].some((name) => matchesPattern(pattern, name));
