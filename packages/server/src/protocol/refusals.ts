import { BehalfError, type Problem } from '@behalf/core';
import { messageOf, shorten } from '@behalf/core/spi';
import type { z } from 'zod';
import type { Log } from '../telemetry/log.js';

const DEEPEST = 32;
const MOST_FAULTS = 5;
const LONGEST_FAULTS = 1_000;

export const invalid = (message: string): BehalfError => new BehalfError('INVALID_MESSAGE', message);
export const notFound = (message: string): BehalfError => new BehalfError('NOT_FOUND', message);
export const overLimit = (message: string): BehalfError => new BehalfError('LIMIT_EXCEEDED', message);
export const stopping = (): BehalfError =>
  new BehalfError('SERVER_STOPPING', 'The server is stopping. Send it again once you have reconnected.');

function nestedPast(value: unknown, room: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => nestedPast(inner, room - 1));
}

/** Throws `LIMIT_EXCEEDED` for a client's JSON that is nested too deep. `what` names it in the error. */
export function checkDepth(value: unknown, what: string): void {
  if (nestedPast(value, DEEPEST)) throw overLimit(`The ${what} is nested more than ${DEEPEST} deep. Flatten it.`);
}

/** Parses JSON from a client. */
export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid(`The ${what} is not JSON: ${messageOf(error)}`);
  }
}

/** The first few faults that a schema found, each with its key. */
export function faultsOf({ issues }: z.ZodError): string {
  const faults = issues
    .slice(0, MOST_FAULTS)
    .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  return shorten(faults.join('; '), LONGEST_FAULTS);
}

/** Checks a client's input. Throws `INVALID_MESSAGE`. */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw invalid(`The ${what} is not valid: ${faultsOf(result.error)}.`);
}

/** What a client is told of a failure. The words of an unforeseen one go only to the log. */
export function problemOf(error: unknown, log: Log): Problem {
  if (BehalfError.is(error)) return { code: error.code, message: error.message };
  log('error', 'unexpected_error', {
    message: messageOf(error),
    stack: error instanceof Error ? error.stack : undefined,
  });
  return { code: 'INTERNAL', message: "The server failed unexpectedly. The server's log has the cause." };
}
