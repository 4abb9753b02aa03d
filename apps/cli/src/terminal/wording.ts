import type { LiabilityRecord } from '@behalf/core';

/** A number and its noun, as in `1 file` and `1,200 files`. */
export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`;

/** A moment in the user's time zone, as `2027-01-02 16:30:05`. */
export const localTime = (moment: number | string): string => new Date(moment).toLocaleString('sv');

/** A tool's input at a glance: a lone value bare, and otherwise `name=value` pairs. */
export function briefInput(input: unknown): string {
  if (typeof input !== 'object' || input === null) return JSON.stringify(input) ?? '';
  const fields = Object.entries(input);
  const lone: unknown = fields.length === 1 && fields[0]?.[1];
  return typeof lone === 'string' ? lone : fields.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(' ');
}

/** Who made a call: a team's member or another child by its name, and otherwise the session's agent. */
export const callerOf = ({ path, agentId }: LiabilityRecord): string => path?.join(' › ') ?? agentId;

/** A word as it must be typed in a shell. */
export const typed = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
