import { BehalfError, type Duration, type RunResult } from '@behalf/core';
import { type Awaitable, log, toMillis } from '@behalf/core/spi';
import type { Persona } from '../agent-from-dir.js';
import { type Clock, LONGEST_INTERVAL_MS, systemClock } from './clock.js';
import { heartbeatPrompt, isAllClear } from './prompt.js';

export interface HeartbeatOptions {
  /** Default 30 minutes. The first beat comes after one interval. */
  readonly every?: Duration;
  /** Given each beat that has something to say, or that waits for an approval (`result.status` is `pending`). */
  onReport(result: RunResult): Awaitable<unknown>;
  /** Given each failure. By default it is logged. The heartbeat goes on. */
  onError?(error: BehalfError): void;
  readonly clock?: Clock;
}

export interface Heartbeat {
  /** Beats now, or joins the beat under way. */
  beat(): Promise<void>;
  /** Ends the heartbeat, aborts a beat under way, and waits for it. */
  stop(): Promise<void>;
}

function intervalOf(every: Duration): number {
  const millis = toMillis(every);
  if (millis >= 1 && millis <= LONGEST_INTERVAL_MS) return millis;
  throw new BehalfError('INVALID_DURATION', `A heartbeat's interval must be from 1 ms to 24 days, not "${every}".`);
}

const logFailure = (error: BehalfError): void =>
  log('error', { code: error.code, message: `A heartbeat failed: ${error.message}` });

/**
 * Runs a persona's `HEARTBEAT.md` on an interval, each time in a fresh session. A tick is skipped while the last beat
 * runs or waits for an approval, and while the file has no task. A reply of `HEARTBEAT_OK` is not reported.
 */
export function startHeartbeat(persona: Persona, options: HeartbeatOptions): Heartbeat {
  const { every = '30m', clock = systemClock, onReport, onError = logFailure } = options;
  const millis = intervalOf(every);
  const stopping = new AbortController();
  const { signal } = stopping;
  let pausedIn: string | undefined;
  let current: Promise<void> | undefined;
  let running: Promise<RunResult | undefined> | undefined;

  async function next(): Promise<RunResult | undefined> {
    if (pausedIn !== undefined) {
      const session = await persona.session(pausedIn);
      const { pending } = await session.inspect();
      if (pending.some(({ expiresAt = Infinity }) => expiresAt <= Date.now())) return session.resume({ signal });
      if (pending.length > 0 || session.busy) return undefined;
      pausedIn = undefined;
    }
    const prompt = heartbeatPrompt(persona.dir);
    return prompt ? persona.run(prompt, { signal }) : undefined;
  }

  async function take(): Promise<void> {
    running = next();
    const result = await running;
    if (!result || result.status === 'interrupted') return;
    pausedIn = result.status === 'pending' ? result.sessionId : undefined;
    if (result.error) throw result.error;
    if (pausedIn !== undefined || !isAllClear(result.text)) await onReport(result);
  }

  async function beat(): Promise<void> {
    if (signal.aborted || persona.getHealthState() === 'stopped') return;
    current ??= take()
      .catch((error) => onError(BehalfError.from(error, 'HEARTBEAT_FAILED')))
      .catch((error) => logFailure(BehalfError.from(error, 'HEARTBEAT_FAILED')))
      .finally(() => {
        current = undefined;
      });
    await current;
  }

  const cancel = clock.every(millis, beat);
  return {
    beat,
    async stop() {
      cancel();
      stopping.abort();
      // Not `current`: the caller may be `onReport`.
      await running?.catch(() => undefined);
    },
  };
}
