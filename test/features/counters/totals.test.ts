import { expect, test } from "vitest";
import { tokensOf, TOTALS, withIncrement } from "../../../src/features/counters/totals.js";

test("an increment counts once, however often it is written", () => {
  const increments = [
    { id: "a", status: "done", durationMs: 2500 },
    { id: "b", status: "failed", durationMs: 4_000_000 },
    { id: "c", tokens: [tokensOf("m", { input: 100, cached: 60, output: 10, total: 130 })] },
  ];
  expect([...increments, ...increments].reduce(withIncrement, TOTALS.empty())).toMatchObject({
    requests: { done: 1, failed: 1 },
    buckets: [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1],
    durationMs: 4_002_500,
    tokens: [{ model: "m", input: 40, cached: 60, output: 30 }],
  });
});
