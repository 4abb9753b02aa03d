import { BehalfError, type Risk, riskLevel } from '@behalf/core';

/** By a call's input, which the gate hands to `risk` and then to `run`. */
const ratings = new WeakMap<object, Risk>();

/** The error for a call that is no longer the one that the gate allowed. */
export const changedSinceRated = (how: string): BehalfError =>
  new BehalfError('WORKSPACE_CHANGED', `Nothing was done: since the call was checked, ${how}. Make the call again.`);

/** Gives a call's risk to the gate, and keeps it for `confirmRisk`. */
export function keepRisk(input: object, risk: Risk): Risk {
  ratings.set(input, risk);
  return risk;
}

/** Throws unless the risk, as the files stand just before the call runs, is low or the one that the gate saw. */
export function confirmRisk(input: object, risk: Risk): void {
  const before = ratings.get(input) ?? risk;
  if (risk !== before && riskLevel(risk) !== 'low') throw changedSinceRated(`its risk went from ${before} to ${risk}`);
}
