import type { Ms } from "../../support/clock.js";
import { addDays, dateOf, instantAt, type LocalDate, localTime } from "../../support/time.js";

export const DAYS_DEFAULT = 30;
export const DAYS_MAX = 3660;

/** An hour on the crew's clocks, such as `2030-01-07 09`. */
export type LocalHour = string;

/** Whole calendar days in the crew's time zone, of which the last is today. */
export interface Period {
  dates: LocalDate[];
  startsAt: Ms;
  /** The labels of a chart's bars: the days, or the hours of a single day. */
  bars: string[];
  /** The index of the bar. Undefined outside the period. */
  barOf(hour: LocalHour): number | undefined;
}

export function localHour(at: Ms, timezone: string): LocalHour {
  return localTime(at, timezone).slice(4, 17);
}

export function periodOf(days: number, now: Ms, timezone: string): Period {
  const first = addDays(dateOf(now, timezone), 1 - days);
  const dates = Array.from({ length: days }, (_, at) => addDays(first, at));
  const hours = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));
  const keys = days === 1 ? hours.map((hour) => `${first} ${hour}`) : dates;
  const indexes = new Map(keys.map((key, at) => [key, at]));
  return {
    dates,
    startsAt: instantAt(first, "00:00", timezone),
    bars: days === 1 ? hours.map((hour) => `${hour}:00`) : dates.map((date) => date.slice(5)),
    barOf: (hour) => indexes.get(days === 1 ? hour : hour.slice(0, 10)),
  };
}

/** Undefined for anything but a whole number from 1 to `DAYS_MAX`. */
export function parseDays(text: string): number | undefined {
  return /^[1-9]\d*$/.test(text) && Number(text) <= DAYS_MAX ? Number(text) : undefined;
}
