import { expect, test, vi } from "vitest";
import { withRetries } from "../../src/model/retry.js";
import { openLog } from "../../src/support/log.js";
import { ask, manualClock } from "./support.js";

const log = openLog("silent", []);
const OK = { ok: true };
const failure = (fault, more = {}) => ({ ok: false, fault, detail: { zh: fault, en: fault }, ...more });

/** Each list is one model's results, of which the last repeats. Pauses take no time. */
async function attempt(...lists) {
  const pauses = [];
  const clock = {
    now: () => 0,
    after(delayMs, action) {
      pauses.push(delayMs);
      queueMicrotask(action);
      return () => {};
    },
  };
  const models = lists.map((list) => vi.fn(async () => (list.length > 1 ? list.shift() : list[0])));
  const result = await ask(withRetries(models, { clock, log }));
  return { result, pauses, calls: models.map((model) => model.mock.calls.length) };
}

test("a transient fault is retried on the same model", async () => {
  const seen = await attempt([failure("rate"), failure("server"), OK], [OK]);
  expect(seen).toEqual({ result: OK, pauses: [500, 1000], calls: [3, 0] });
});

test.each([
  ["server", [500, 1000, 2000, 4000, 8000]],
  ["rate", [500, 1000, 2000, 4000, 8000]],
  ["stalled", [500]],
  ["key", []],
  ["balance", []],
  ["request", []],
])("a persistent %s fault goes to the fallback after the pauses %j", async (fault, pauses) => {
  expect(await attempt([failure(fault)], [OK])).toEqual({
    result: OK,
    pauses,
    calls: [pauses.length + 1, 1],
  });
});

const OVER_A_MINUTE = [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000];

test("with no fallback, a rate limit is tried for more than a minute", async () => {
  expect(await attempt([failure("rate")])).toMatchObject({
    result: { fault: "rate" },
    pauses: OVER_A_MINUTE,
  });
});

test("a rate limit is waited out after the fallback has failed too", async () => {
  const limited = [...Array(14).fill(failure("rate")), OK];
  expect(await attempt(limited, [failure("key")])).toMatchObject({ result: OK, calls: [15, 1] });
});

test.each(["overflow", "filter"])("%s goes straight back to the loop, from either model", async (fault) => {
  expect(await attempt([failure(fault)], [OK])).toMatchObject({ result: { fault }, calls: [1, 0] });
  expect(await attempt([failure("key")], [failure(fault)])).toMatchObject({
    result: { fault },
    calls: [1, 1],
  });
});

test.each([
  [50_000, [50_000, 50_000]],
  [3_600_000, []],
])("a Retry-After of %i ms is obeyed within the bound", async (retryAfterMs, pauses) => {
  expect(await attempt([failure("rate", { retryAfterMs })], [OK])).toMatchObject({ result: OK, pauses });
});

test("when all fail, the first fault is reported with both details", async () => {
  const { result } = await attempt([failure("balance")], [failure("key")]);
  expect(result).toEqual({
    ok: false,
    fault: "balance",
    detail: { zh: "balance；备用模型：key", en: "balance; fallback: key" },
  });
});

test("with no model, the failure says what to set", async () => {
  const detail = expect.objectContaining({ en: expect.stringContaining("OPENAI_API_KEY and OPENAI_MODEL") });
  expect((await attempt()).result).toEqual({ ok: false, fault: "key", detail });
});

test("an abort ends a pause", async () => {
  const clock = manualClock();
  const stop = new AbortController();
  const model = vi.fn(async () => failure("server"));
  const result = ask(withRetries([model], { clock, log }), {}, stop.signal);
  await expect.poll(() => clock.timers.size).toBe(1);
  stop.abort(new Error("stopped"));
  await expect(result).rejects.toThrow("stopped");
  expect(model).toHaveBeenCalledOnce();
});
