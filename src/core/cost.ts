import type { Task } from "./state.js";

const TOKENS_PER_PRICE = 1_000_000;

/** Per million tokens, by the name of the model. Without `cached`, cached input costs as much as any other. */
export type Prices = Record<string, { input: number; output: number; cached?: number }>;

export type Spending = Pick<Task, "tokens" | "usage">;

export interface Totals {
  tokens: number;
  /** The share of the input that the provider read from its cache. Null with no input. */
  cachedShare: number | null;
  cost: number | null;
}

export function totalsOf(spent: readonly Spending[], prices: Prices): Totals {
  const used = spent.flatMap(({ usage = {} }) => Object.values(usage));
  const input = used.reduce((sum, each) => sum + each.input, 0);
  return {
    tokens: spent.reduce((sum, { tokens }) => sum + tokens, 0),
    cachedShare: input === 0 ? null : used.reduce((sum, { cached }) => sum + cached, 0) / input,
    cost: costOf(spent, prices),
  };
}

/** A small cost keeps two significant digits, so that it does not read as free. */
export function costText(cost: number | null, unknown = "unknown"): string {
  if (cost === null) return unknown;
  return cost > 0 && cost < 0.1
    ? cost.toLocaleString("en", { maximumSignificantDigits: 2 })
    : cost.toFixed(2);
}

/** Null if any price is unknown, since a partial sum would be taken for the total. */
export function costOf(spent: readonly Spending[], prices: Prices): number | null {
  if (Object.keys(prices).length === 0) return null;
  let cost = 0;
  for (const { tokens, usage = {} } of spent) {
    const models = Object.entries(usage);
    // Some providers count reasoning only in the total. With a single model, it is priced as that model's output.
    const rest = Math.max(
      models.reduce((left, [, used]) => left - used.input - used.output, tokens),
      0,
    );
    if (rest > 0 && models.length !== 1) return null;
    for (const [model, { input, output, cached }] of models) {
      const price = priceOf(model, prices);
      if (price === undefined) return null;
      cost += (input - cached) * price.input + cached * (price.cached ?? price.input);
      cost += (output + rest) * price.output;
    }
  }
  return cost / TOKENS_PER_PRICE;
}

/** Leaves out tokens that were recorded without their model's name. */
export function unpricedModels(spent: readonly Spending[], prices: Prices): string[] {
  const models = new Set(spent.flatMap(({ usage = {} }) => Object.keys(usage)));
  return [...models].filter((model) => model !== "" && priceOf(model, prices) === undefined).toSorted();
}

function priceOf(model: string, prices: Prices): Prices[string] | undefined {
  return Object.hasOwn(prices, model) ? prices[model] : undefined;
}
