import type { Problem } from '@behalf/core';
import { useEffect, useState } from 'react';
import { problemOf } from '../connection/problem.js';

interface Loaded<Value> {
  /** The last value stays while the next one loads. */
  readonly value?: Value;
  readonly problem?: Problem;
  readonly loading: boolean;
  reload(): void;
}

/** Calls `load` whenever it changes, and ignores the answers to earlier calls. */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>): Loaded<Value> {
  const [state, setState] = useState<Omit<Loaded<Value>, 'reload'>>({ loading: true });
  const [attempt, setAttempt] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt is a reason to load again
  useEffect(() => {
    const stop = new AbortController();
    setState(({ value }) => ({ value, loading: true }));
    load(stop.signal).then(
      (value) => stop.signal.aborted || setState({ value, loading: false }),
      (error) => stop.signal.aborted || setState({ problem: problemOf(error), loading: false }),
    );
    return () => stop.abort();
  }, [load, attempt]);
  return { ...state, reload: () => setAttempt((count) => count + 1) };
}
