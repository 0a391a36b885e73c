// How every section of the figures writes its numbers.
import { costText, type Totals } from "../../core/cost.js";
import type { StatsScope } from "./stats.js";

export const NONE = "-";

export const USAGE_WORDS = {
  en: { tokens: "Tokens", cached: "Cached", cost: "Cost", unknown: "unknown", total: "total" },
  zh: { tokens: "Token", cached: "缓存命中", cost: "费用", unknown: "未知", total: "合计" },
};

export function countText(count: number): string {
  return count.toLocaleString("en");
}

/** Only none reads as 0%, and only the whole as 100%. */
export function percentText(share: number | null): string {
  if (share === null) return NONE;
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

export function lengthText(ms: number | null): string {
  if (ms === null) return NONE;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(ms < 1000 ? 2 : 1))}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${seconds % 60}s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

export function isPriced({ crew }: Pick<StatsScope, "crew">): boolean {
  return Object.keys(crew.prices).length > 0;
}

export function costIn({ language }: StatsScope, cost: number | null): string {
  return costText(cost, USAGE_WORDS[language].unknown);
}

/** The header of `usageCells`. A crew without prices has no column for the cost. */
export function usageHeader(scope: StatsScope): string[] {
  const words = USAGE_WORDS[scope.language];
  return [words.tokens, words.cached, ...(isPriced(scope) ? [words.cost] : [])];
}

export function usageCells(scope: StatsScope, { tokens, cachedShare, cost }: Totals): string[] {
  return [countText(tokens), percentText(cachedShare), ...(isPriced(scope) ? [costIn(scope, cost)] : [])];
}
