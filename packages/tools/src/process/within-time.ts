import { Script } from 'node:vm';
import { BehalfError } from '@behalf/core';
import { codeOf } from '@behalf/core/spi';

const LIMIT_MS = 5000;

/** Runs synchronous work whose cost someone else chooses, and interrupts it when it takes too long. */
export function withinTime<Result>(work: () => Result, advice: string): Result {
  try {
    return new Script('work()').runInNewContext({ work }, { timeout: LIMIT_MS });
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    throw new BehalfError('LIMIT_EXCEEDED', `The work was stopped after ${LIMIT_MS / 1000} s. ${advice}`, { cause });
  }
}
