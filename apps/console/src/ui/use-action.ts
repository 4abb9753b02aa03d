import { useState } from 'react';
import { problemOf } from '../connection/problem.js';

interface Action {
  readonly busy: boolean;
  /** Why the last attempt failed. */
  readonly error: string | undefined;
  /** Never rejects: a failure becomes `error`. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** The state of something that a person asked the server to do. */
export function useAction(): Action {
  const [running, setRunning] = useState(0);
  const [error, setError] = useState<string>();
  async function run(work: () => Promise<unknown>): Promise<void> {
    setRunning((count) => count + 1);
    setError(undefined);
    try {
      await work();
    } catch (thrown) {
      setError(problemOf(thrown).message);
    }
    setRunning((count) => count - 1);
  }
  return { busy: running > 0, error, run };
}
