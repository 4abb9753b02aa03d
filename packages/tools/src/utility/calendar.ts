import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import { Temporal } from 'temporal-polyfill';

/** A question about a moment. */
interface DateQuestion {
  readonly time?: string;
  readonly timeZone: string;
  readonly add?: string;
  readonly toTimeZone?: string;
  readonly until?: string;
}

const WEEKDAYS: readonly string[] = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

function reading<Value>(text: string, advice: string, read: () => Value): Value {
  try {
    return read();
  } catch (cause) {
    throw new BehalfError('INVALID_DATE', `"${text}" ${advice} (${messageOf(cause)})`, { cause });
  }
}

const inZone = (instant: Temporal.Instant, zone: string): Temporal.ZonedDateTime =>
  reading(zone, 'is not a time zone. Use a name such as "Europe/Oslo".', () => instant.toZonedDateTimeISO(zone));

function momentOf(given: string | undefined, timeZone: string): Temporal.ZonedDateTime {
  const now = inZone(Temporal.Now.instant(), timeZone);
  const text = given?.trim() || 'now';
  if (text.toLowerCase() === 'now') return now.round({ smallestUnit: 'second', roundingMode: 'floor' });
  const notIso = 'is not a valid ISO 8601 time. Write it like 2026-03-29, 2026-03-29T14:30 or 2026-03-29T14:30+02:00.';
  if (text.endsWith(']')) return reading(text, notIso, () => Temporal.ZonedDateTime.from(text));
  if (/:.*(z|[+-][\d:]+)$/i.test(text))
    return inZone(
      reading(text, notIso, () => Temporal.Instant.from(text)),
      timeZone,
    );
  const local = reading(text, notIso, () => Temporal.PlainDateTime.from(text));
  if (!text.includes(':')) return local.toZonedDateTime(timeZone);
  return reading(text, `is skipped or repeated in ${timeZone} when the clocks change. Add its UTC offset.`, () =>
    local.toZonedDateTime(timeZone, { disambiguation: 'reject' }),
  );
}

/** Describes a moment, after any shift and change of zone, and how far it is to another. */
export function answerDate({ time, timeZone, add, toTimeZone, until }: DateQuestion): Record<string, unknown> {
  const start = momentOf(time, timeZone);
  const notDuration = 'is not an ISO 8601 duration. Write it like P1M2D, PT90M or -P1W.';
  const shifted = add ? reading(add, notDuration, () => start.add(add)) : start;
  const moment = toTimeZone ? inZone(shifted.toInstant(), toTimeZone) : shifted;
  const answer = {
    time: moment.toString({ timeZoneName: 'never' }),
    timeZone: moment.timeZoneId,
    weekday: WEEKDAYS[moment.dayOfWeek - 1],
    isoWeek: moment.weekOfYear,
    unixSeconds: Math.floor(moment.epochMilliseconds / 1000),
  };
  if (!until) return answer;
  const end = momentOf(until, timeZone).withTimeZone(shifted.timeZoneId);
  const duration = shifted.until(end, { largestUnit: 'year' });
  const total = (unit: 'day' | 'hour'): number => duration.total({ unit, relativeTo: shifted });
  return { ...answer, until: { duration: duration.toString(), days: total('day'), hours: total('hour') } };
}
