export const NONE = "–";

export function durationText(ms: number): string {
  const seconds = Math.round(Math.max(ms, 0) / 1000);
  if (ms < 9950) return `${Number((Math.max(ms, 0) / 1000).toFixed(ms < 100 ? 2 : 1))}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const [large, small, units] =
    minutes < 60 ? [minutes, seconds % 60, "ms"] : [Math.floor(minutes / 60), minutes % 60, "hm"];
  return small === 0 ? `${large}${units[0]}` : `${large}${units[0]} ${small}${units[1]}`;
}

export function countText(count: number): string {
  return count.toLocaleString("en", count < 100_000 ? {} : { notation: "compact", maximumFractionDigits: 1 });
}

export function percentText(rate: number | null): string {
  return rate === null ? NONE : `${Math.round(rate * 100)}%`;
}

export function clockText(at: number): string {
  return new Date(at).toLocaleTimeString("en-GB");
}

/** The date and time, or only the time if it is today. */
export function timeText(at: number, locale: string): string {
  const [then, now] = [new Date(at), new Date()];
  if (then.toDateString() === now.toDateString()) return clockText(at);
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  const day = then.toLocaleDateString(locale, { year, month: "short", day: "numeric" });
  return `${day} ${clockText(at).slice(0, 5)}`;
}

/** The next number with a single significant digit. */
export function roundUp(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return Math.ceil(least / power) * power;
}

const TIME_STEPS_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** Rounds a duration up to a usual step for a time axis. */
export function roundUpMs(leastMs: number): number {
  const seconds = TIME_STEPS_SECONDS.find((step) => step * 1000 >= leastMs);
  return seconds === undefined ? roundUp(leastMs / 3_600_000) * 3_600_000 : seconds * 1000;
}
