import { describe, expect, onTestFinished, test } from "vitest";
import { beginDeletion } from "../../src/core/deletion.js";
import { addRun, CHAT, DAY_MS, endRuns, notes, runId, sampleRun, stillClock } from "./samples.js";

const [first, second, third] = [runId(1), runId(2), runId(3)];

/** What both real stores must do. `fresh` gives an empty store, and `dump` all the text that it holds. */
export function removalContract(fresh) {
  async function setUp() {
    const clock = stillClock();
    const { store, dump } = await fresh(clock);
    onTestFinished(() => store.close());
    return { store, dump, clock };
  }

  describe("removing", () => {
    test("a chat leaves no trace of its runs and documents, and touches no other", async () => {
      const { store, dump } = await setUp();
      const other = sampleRun(third, "oc_other", { om_c: "lead" });
      await store.archive(other);
      const copiesOfOneRun = (await dump()).match(/实现用户登录功能/g);
      await store.archive(sampleRun(first, CHAT, { om_a: "lead" }));
      await store.update(CHAT, addRun(second));
      for (const run of [first, second]) await store.put(run, "SECRET");
      const key = await store.put(third, "kept");
      await store.updateDocument(CHAT, notes, "k", () => ["SECRET"]);
      await store.updateDocument("oc_other", notes, "k", () => ["kept"]);

      await store.updateDocument(CHAT, { ...notes, name: "other" }, "K.2", () => ["SECRET"]);
      expect(await store.documentKeys(CHAT, { name: "other" })).toEqual(["K.2"]);

      await store.update(CHAT, (state) => beginDeletion(state, 5));
      expect(await store.deleteChat(CHAT, [second])).toBe(2);
      expect(await store.deleteChat(CHAT, [])).toBe(0);

      const text = await dump();
      expect(text).not.toMatch(new RegExp(`SECRET|${first}`));
      expect(text.match(/实现用户登录功能/g)).toEqual(copiesOfOneRun);
      expect((await store.read(CHAT)).deleted.until).toBe(5);
      expect((await store.runs({ count: 5 })).runs).toMatchObject([{ id: third }]);
      expect(await store.archivedByMessage("oc_other", "om_c")).toEqual(other);
      expect(await store.get(third, key)).toBe("kept");
      expect(await store.readDocument("oc_other", notes, "k")).toEqual(["kept"]);
    });

    test("the texts of old runs keeps them listed and known, and goes on after a failure", async () => {
      const { store, dump, clock } = await setUp();
      await store.archive(sampleRun(first, CHAT, { om_a: "lead" }));
      const copiesOfOneRun = (await dump()).match(/实现用户登录功能/g);
      clock.advance(3 * DAY_MS);
      await store.archive(sampleRun(second));
      await store.update(CHAT, endRuns);
      const before = clock.now() - DAY_MS;
      await expect(store.eraseTexts(before, () => Promise.reject(new Error("full")))).rejects.toThrow("full");
      const seen = [];
      for (const count of [1, 0])
        expect(await store.eraseTexts(before, async ({ id }) => seen.push(id))).toBe(count);

      expect(seen).toEqual([first]);
      expect((await dump()).match(/实现用户登录功能/g)).toEqual(copiesOfOneRun);
      expect((await store.runs({ count: 5 })).runs.map(({ title }) => title)).toEqual(["实现登录", ""]);
      expect((await store.runs({ count: 5, text: "登录" })).runs).toMatchObject([{ id: second }]);
      expect(await store.archivedByMessage(CHAT, "om_a")).toMatchObject({ id: first, erased: true });
    });
  });
}
