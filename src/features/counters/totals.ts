import { z } from "zod";
import type { Usage } from "../../model/model.js";
import type { DocumentKind } from "../../store/store.js";

/** The upper bounds of the histogram's buckets. They are stored, so a change needs a new key for the document. */
export const BUCKETS_SECONDS = [1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const IDS_KEPT = 500;

const tokensSchema = z.object({
  model: z.string(),
  input: z.number(),
  cached: z.number(),
  output: z.number(),
});
export type Tokens = z.infer<typeof tokensSchema>;

const totalsSchema = z.object({
  /** Finished requests, by status. */
  requests: z.record(z.string(), z.number()),
  /** For each of `BUCKETS_SECONDS`, how many requests took at most that long. */
  buckets: z.array(z.number()),
  durationMs: z.number(),
  tokens: z.array(tokensSchema),
  /** The ids of the latest increments. */
  counted: z.array(z.string()),
});
export type Totals = z.infer<typeof totalsSchema>;

/** What the crew has done since it began to count. It is stored under `CREW_CHAT`, with the key `all`. */
export const TOTALS: DocumentKind<Totals> = {
  name: "totals",
  schema: totalsSchema,
  empty: () => ({ requests: {}, buckets: [], durationMs: 0, tokens: [], counted: [] }),
};

export type Increment = { id: string } & ({ status: string; durationMs: number } | { tokens: Tokens[] });

/** Skips an increment that was added lately: two bots may archive one run, and a failed write may have got through. */
export function withIncrement(totals: Totals, increment: Increment): Totals {
  if (totals.counted.includes(increment.id)) return totals;
  const counted = [...totals.counted, increment.id].slice(-IDS_KEPT);
  if ("tokens" in increment)
    return { ...totals, counted, tokens: increment.tokens.reduce(withTokens, totals.tokens) };
  const { status, durationMs } = increment;
  return {
    ...totals,
    counted,
    requests: { ...totals.requests, [status]: (totals.requests[status] ?? 0) + 1 },
    buckets: BUCKETS_SECONDS.map(
      (bound, at) => (totals.buckets[at] ?? 0) + Number(durationMs <= bound * 1000),
    ),
    durationMs: totals.durationMs + durationMs,
  };
}

export function withTokens(rows: Tokens[], more: Tokens): Tokens[] {
  const row = rows.find(({ model }) => model === more.model);
  if (row === undefined) return [...rows, more];
  const sum = {
    ...row,
    input: row.input + more.input,
    cached: row.cached + more.cached,
    output: row.output + more.output,
  };
  return rows.with(rows.indexOf(row), sum);
}

/** Splits a usage into kinds that do not overlap. Reasoning that a provider adds only to the total is output. */
export function tokensOf(model: string, { input, cached, output, total }: Usage): Tokens {
  return { model, input: Math.max(input - cached, 0), cached, output: Math.max(output, total - input) };
}
