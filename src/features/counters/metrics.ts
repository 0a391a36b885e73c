import { CREW_CHAT } from "../../core/state.js";
import { OUTCOMES } from "../../core/summary.js";
import type { RouteContext } from "../../runtime/extensions/console.js";
import type { Metric } from "../../runtime/extensions/metrics.js";
import { BUCKETS_SECONDS, TOTALS, withTokens } from "./totals.js";

const TOKEN_KINDS = ["input", "cached", "output"] as const;
const STATUSES = OUTCOMES.filter((outcome) => outcome !== "running");

/** Series start at 0, since `rate()` misses the first increase of one that appears with it. */
export async function counterMetrics({ crew, store }: RouteContext): Promise<Metric[]> {
  const totals = await store.readDocument(CREW_CHAT, TOTALS, "all");
  const requests = STATUSES.map((status) => ({ labels: { status }, value: totals.requests[status] ?? 0 }));
  const count = requests.reduce((sum, { value }) => sum + value, 0);
  const tokens = crew.bots
    .flatMap(({ endpoints }) => endpoints.map(({ model }) => ({ model, input: 0, cached: 0, output: 0 })))
    .reduce(withTokens, totals.tokens);
  return [
    {
      name: "requests_total",
      help: "Finished requests, without commands and triggered runs.",
      type: "counter",
      samples: requests,
    },
    {
      name: "request_duration_seconds",
      help: "Time from receiving a request to having its answer.",
      type: "histogram",
      samples: [
        ...BUCKETS_SECONDS.map((bound, at) => ({
          suffix: "_bucket" as const,
          labels: { le: String(bound) },
          value: totals.buckets[at] ?? 0,
        })),
        { suffix: "_bucket", labels: { le: "+Inf" }, value: count },
        { suffix: "_sum", value: totals.durationMs / 1000 },
        { suffix: "_count", value: count },
      ],
    },
    {
      name: "tokens_total",
      help: "Tokens spent. The kind input leaves out cached tokens.",
      type: "counter",
      samples: tokens.flatMap((row) =>
        TOKEN_KINDS.map((kind) => ({ labels: { model: row.model, kind }, value: row[kind] })),
      ),
    },
  ];
}
