import { describe, expect, onTestFinished, test } from "vitest";
import { listRuns } from "../../src/store/runs.js";
import { storeText } from "../../src/store/texts.js";
import { CHAT, runId, sampleRun, stillClock } from "./samples.js";

const [first, second, third] = [1, 2, 3].map(runId);
const FILLER = "填充 filler\n".repeat(60);

/** A run whose texts are stored as a bot stores them: the long ones by key. */
async function answeredRun(store, id, request, answer, { chat = CHAT, status = "done" } = {}) {
  const run = sampleRun(id, chat);
  const [input, text] = [await storeText(store, id, request), await storeText(store, id, answer)];
  const t0 = { ...run.tasks.t0, input, state: "ended", attempt: 1, report: { status, text } };
  return { ...run, tasks: { t0 } };
}

/**
 * How both real stores must search. `fresh` gives an empty store, `dump` all the text that it holds, `forgetIndex` a
 * way to make its runs look as if an older release had stored them, and `spoil` one to replace a run's summary.
 */
export function searchContract(fresh) {
  async function setUp() {
    const clock = stillClock();
    const made = await fresh(clock);
    const { store } = made;
    onTestFinished(() => store.close());
    return {
      ...made,
      clock,
      add: async (...args) => store.archive(await answeredRun(store, ...args)),
      found: async (text, more) =>
        (await listRuns(store, { text, count: 9, ...more })).runs.map(({ id }) => id),
    };
  }

  describe("searching", () => {
    test("finds words anywhere in a request and its answer, in live, archived and older runs", async () => {
      const { store, add, found, forgetIndex } = await setUp();
      await add(first, `${FILLER}对账单 of ＡＣＭＥ`, `Paid.\t${FILLER}余额不足`);
      await add(second, "对账单 of Globex", "Überweisung done");
      const live = await answeredRun(store, third, `${FILLER}退款 for Acme`, "");
      await store.update(CHAT, (chat) => ({ ...chat, runs: { [third]: live } }));
      for (const prepare of [() => {}, forgetIndex]) {
        await prepare();
        expect(await found("acme")).toEqual([third, first]);
        for (const text of ["余额 acme", "不足\u3000对账", "余额，对账单", "ｐａｉｄ．"])
          expect(await found(text), text).toEqual([first]);
        expect(await found("üBERWEISUNG globex")).toEqual([second]);
        expect(await found("acme 退款")).toEqual([third]);
        expect(await found("acme globex")).toEqual([]);
        const page = await store.runs({ text: "对账单", count: 1 });
        const rest = await store.runs({ text: "对账单", count: 1, cursor: page.next });
        expect([page, rest]).toMatchObject([{ runs: [{ id: second }] }, { runs: [{ id: first }] }]);
      }
    });

    test("keeps no text that was pruned, erased, or deleted with its chat", async () => {
      const { store, add, found, dump, clock } = await setUp();
      const holds = async (word) =>
        new RegExp(`${word}|${Buffer.from(word).toString("hex")}`).test(await dump());
      await add(first, "brief", `${FILLER}lengthy`);
      await add(second, "private", `${FILLER}hidden`, { chat: "oc_other" });
      clock.advance(1000);
      await add(third, "recent", `${FILLER}fresh`);
      const gone = async (word) => [await holds(word), await found(word)];
      expect(await gone("hidden")).toEqual([true, [second]]);

      await store.deleteChat("oc_other", []);
      for (const word of ["private", "hidden"]) expect(await gone(word)).toEqual([false, []]);
      await store.prune(clock.now());
      expect(await gone("lengthy")).toEqual([false, []]);
      expect(await found("brief")).toEqual([first]);
      await store.eraseTexts(clock.now(), async () => {});
      expect(await gone("brief")).toEqual([false, []]);
      expect(await found(`安 ${first}`)).toEqual([first]);
      expect(await found("recent fresh")).toEqual([third]);
    });

    test("filters by outcome and kind, and passes over what is damaged", async () => {
      const { store, add, found, spoil, forgetIndex } = await setUp();
      await add(first, "report", "ok");
      await add(second, "report", "", { status: "cancelled" });
      await add(third, "report", "ok", { chat: "crew" });
      expect(await found("", { status: "stopped" })).toEqual([second]);
      expect(await found("report", { kinds: ["internal"] })).toEqual([third]);
      expect(await found("", { status: "done", kinds: ["request"] })).toEqual([first]);

      await store.update(CHAT, (chat) => ({
        ...chat,
        runs: { broken: { ...sampleRun("broken"), tasks: {} } },
      }));
      await spoil(third, (text) => text.replace('"tasks":0', '"tasks":null'));
      await spoil(second, (text) => text.slice(0, -20));
      expect(await store.runs({ count: 5 })).toMatchObject({
        runs: [{ id: first }],
        damaged: [third, second],
      });
      await forgetIndex();
      for (const text of [undefined, "report"])
        expect(await listRuns(store, { text, count: 1 })).toMatchObject({
          runs: [{ id: first }],
          unreadable: [CHAT],
        });
    });
  });
}
