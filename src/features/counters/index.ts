import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import { CREW_CHAT } from "../../core/state.js";
import { kindOf, outcomeOf, summarize } from "../../core/summary.js";
import type { BotContext, Feature } from "../../runtime/feature.js";
import { repeat } from "../../runtime/repeat.js";
import { scoped } from "../../support/scoped.js";
import { counterMetrics } from "./metrics.js";
import { type Increment, type Tokens, tokensOf, TOTALS, withIncrement, withTokens } from "./totals.js";

/** Counts are written in batches, so that no request waits for them. A crash loses those of one period. */
const WRITE_PERIOD_MS = 5000;
const ID_LENGTH = 8;

const unwrittenOf = scoped(() => ({
  increments: [] as Increment[],
  tokens: [] as Tokens[],
  writing: new Mutex(),
}));

/** Keeps the running totals of requests and tokens that /metrics shows. */
export const counters: Feature = {
  name: "counters",
  async onSpend(model, usage, { runtime }) {
    const unwritten = unwrittenOf(runtime);
    unwritten.tokens = withTokens(unwritten.tokens, tokensOf(model, usage));
  },
  async onArchive(run, runtime) {
    const summary = summarize(run);
    if (kindOf(summary) !== "request") return;
    const { createdAt, endedAt = createdAt } = summary;
    const durationMs = Math.max(endedAt - createdAt, 0);
    unwrittenOf(runtime).increments.push({
      id: run.id.slice(-ID_LENGTH),
      status: outcomeOf(summary),
      durationMs,
    });
  },
  start: (runtime) => void repeat(runtime, WRITE_PERIOD_MS, "store the totals", () => write(runtime)),
  stop: (runtime) =>
    write(runtime).catch((err: unknown) => runtime.log.error({ err }, "could not store the totals")),
  metrics: counterMetrics,
};

function write(runtime: BotContext): Promise<void> {
  const unwritten = unwrittenOf(runtime);
  return unwritten.writing.runExclusive(async () => {
    const tokens = unwritten.tokens.splice(0);
    if (tokens.length > 0) unwritten.increments.push({ id: randomUUID().slice(-ID_LENGTH), tokens });
    const batch = [...unwritten.increments];
    if (batch.length === 0) return;
    await runtime.store.updateDocument(CREW_CHAT, TOTALS, "all", (totals) =>
      batch.reduce(withIncrement, totals),
    );
    unwritten.increments.splice(0, batch.length);
  });
}
