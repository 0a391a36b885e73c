import type { Ms } from "../../support/clock.js";
import { addDays, dateOf, instantAt, type LocalDate } from "../../support/time.js";

export const DAYS_DEFAULT = 30;
export const DAYS_MAX = 3660;

/** Whole calendar days in the crew's time zone, of which the last is today. */
export interface Period {
  dates: LocalDate[];
  startsAt: Ms;
  /** The labels of a chart's bars: the days, or the hours of a single day. */
  bars: string[];
  /** The index of the bar. Undefined outside the period. */
  barOf(at: Ms): number | undefined;
}

export function periodOf(days: number, now: Ms, timezone: string): Period {
  const first = addDays(dateOf(now, timezone), 1 - days);
  const dates = Array.from({ length: days }, (_, at) => addDays(first, at));
  const hours = Array.from({ length: 24 }, (_, hour) => `${String(hour).padStart(2, "0")}:00`);
  const midnightOf = (date: LocalDate): Ms => instantAt(date, "00:00", timezone);
  const starts = days === 1 ? hours.map((hour) => instantAt(first, hour, timezone)) : dates.map(midnightOf);
  const [startsAt, endsAt] = [midnightOf(first), midnightOf(addDays(first, days))];
  return {
    dates,
    startsAt,
    bars: days === 1 ? hours : dates.map((date) => date.slice(5)),
    barOf: (at) => (at < startsAt || at >= endsAt ? undefined : starts.findLastIndex((start) => start <= at)),
  };
}

/** Undefined for anything but a whole number from 1 to `DAYS_MAX`. */
export function parseDays(text: string): number | undefined {
  return /^[1-9]\d*$/.test(text) && Number(text) <= DAYS_MAX ? Number(text) : undefined;
}
