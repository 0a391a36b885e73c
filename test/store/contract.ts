import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { emptyChat } from "../../src/core/state.js";
import { summarize } from "../../src/core/summary.js";
import type { Store } from "../../src/store/store.js";
import type { Clock } from "../../src/support/clock.js";
import {
  addRun,
  CHAT,
  DAY_MS,
  endRuns,
  gate,
  HOSTILE_IDS,
  notes,
  presence,
  runId,
  sampleRun,
  stillClock,
} from "./samples.js";

/** Opens one more view of the same data, as another process would. */
type Open = () => Store | Promise<Store>;

/** What every store must do. `fresh` is called once per test, and gives the `open` of new, empty data. */
export function storeContract(fresh: (clock: Clock) => Open | Promise<Open>) {
  async function twoViews() {
    const clock = stillClock();
    const open = await fresh(clock);
    const [a, b] = [await open(), await open()];
    onTestFinished(() => a.close().then(() => b.close()));
    return { a, b, clock };
  }
  const [first, second, third] = [runId(1), runId(2), runId(3)];

  describe("a chat's state", () => {
    test("starts empty, and a commit is seen by others in that chat only", async () => {
      const { a, b } = await twoViews();
      expect(await b.read(CHAT)).toEqual(emptyChat(CHAT));
      const committed = await a.update(CHAT, addRun(first));
      expect(committed).toEqual(addRun(first)(emptyChat(CHAT)));
      expect(await b.read(CHAT)).toEqual(committed);
      expect(await b.read("oc_other")).toEqual(emptyChat("oc_other"));
    });

    test("loses none of many updates made at once", async () => {
      const { a, b } = await twoViews();
      const ids = Array.from({ length: 30 }, (_, index) => runId(index));
      await Promise.all(ids.map((id, at) => (at % 2 ? a : b).update(CHAT, async (chat) => addRun(id)(chat))));
      expect(Object.keys((await a.read(CHAT)).runs).toSorted()).toEqual(ids);
    });

    test("a change that throws commits nothing and blocks no other", async () => {
      const { a, b } = await twoViews();
      const failing = a.update(CHAT, () => Promise.reject(new Error("no")));
      const following = a.update(CHAT, addRun(first));
      await expect(failing).rejects.toThrow("no");
      const committed = await following;
      expect(await b.update(CHAT, (chat) => chat)).toEqual(committed);
    });

    test("a value that is not valid fails its own update, and no other", async () => {
      const { a, b } = await twoViews();
      const spoil = (chat) => ({ ...chat, itemsMade: NaN });
      const all = await Promise.allSettled(
        [addRun(first), spoil, addRun(second)].map((it) => a.update(CHAT, it)),
      );
      expect(all.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
      expect(await b.read(CHAT)).toEqual(addRun(second)(addRun(first)(emptyChat(CHAT))));
    });

    test("keeps the order of its keys and any text, however often it has changed", async () => {
      const { a, b } = await twoViews();
      const text = `中\0\ud800\n${"x".repeat(20_000)}`;
      for (let round = 0; round < 30; round++) {
        const [writer, reader] = round % 3 ? [a, b] : [b, a];
        const messages = { [`om_${"z".repeat(30 - round)}`]: text, om_a: "" };
        const added = { [runId(99 - round)]: sampleRun(first, CHAT, messages) };
        const committed = await writer.update(CHAT, (chat) => {
          const kept = Object.fromEntries(Object.entries(chat.runs).slice(-2));
          return { ...chat, runs: round % 4 ? { ...kept, ...added } : { ...added, ...kept } };
        });
        const { runs } = await reader.read(CHAT);
        expect(runs).toEqual(committed.runs);
        expect(Object.keys(runs)).toEqual(Object.keys(committed.runs));
        expect(Object.keys(runs[runId(99 - round)].messages)).toEqual(Object.keys(messages));
      }
    });

    test("a change may read from the store", async () => {
      const { a } = await twoViews();
      const before = await a.update(CHAT, addRun(first));
      const key = await a.put(first, "step");
      let seen;
      await a.update(CHAT, async (chat) => {
        seen = await Promise.all([
          a.read(CHAT),
          a.get(first, key),
          a.archived(first),
          a.readDocument(CHAT, notes, "k"),
        ]);
        return chat;
      });
      expect(seen).toEqual([before, "step", undefined, []]);
    });

    test("a slow update blocks neither readers nor other chats", async () => {
      const { a, b } = await twoViews();
      const [inside, finish] = [gate(), gate()];
      const slow = a.update(CHAT, async (chat) => {
        inside.open();
        await finish.opened;
        return addRun(first)(chat);
      });
      await inside.opened;
      await a.update("oc_other", addRun(second));
      expect(await b.read(CHAT)).toEqual(emptyChat(CHAT));
      finish.open();
      await slow;
    });

    test("is listed as live from its first run to its last", async () => {
      const { a, b } = await twoViews();
      await a.update("oc_idle", (chat) => ({ ...chat }));
      await a.update(CHAT, addRun(first));
      await a.update(CHAT, addRun(second));
      expect(await b.liveChats()).toEqual([CHAT]);
      await b.update(CHAT, endRuns);
      expect(await a.liveChats()).toEqual([]);
    });

    test("is not listed as busy while its runs only wait for people", async () => {
      const { a, b } = await twoViews();
      const run = sampleRun(first);
      const executor = { kind: "person", serial: 0, messages: {}, sources: [] };
      const t0 = { ...run.tasks.t0, state: "waiting" };
      const t1 = { ...t0, id: "t1", via: "mention", state: "awaited", executor };
      const lists = async () => [await b.liveChats(), await b.busyChats()];
      await a.update(CHAT, (chat) => ({ ...chat, runs: { [first]: { ...run, tasks: { t0, t1 } } } }));
      expect(await lists()).toEqual([[CHAT], []]);
      await a.update(CHAT, addRun(second));
      expect(await lists()).toEqual([[CHAT], [CHAT]]);
      await a.update(CHAT, (chat) => ({ ...chat, runs: { [first]: chat.runs[first] } }));
      expect(await lists()).toEqual([[CHAT], []]);
      await a.update(CHAT, endRuns);
      expect(await lists()).toEqual([[], []]);
    });
  });

  describe("signals", () => {
    test("reach the bot that they name, again and again", async () => {
      const { a, b } = await twoViews();
      const [coder, tester]: string[][] = [[], []];
      b.watch("coder", (chat) => coder.push(chat));
      b.watch("tester", (chat) => tester.push(chat));
      a.signal("nobody", CHAT);
      // A signal may be lost, so each is repeated until it arrives.
      for (const chat of [CHAT, CHAT, "OC/群.1"]) {
        coder.length = 0;
        await expect.poll(() => (a.signal("coder", chat), coder)).toContain(chat);
      }
      expect(tester).toEqual([]);
    });

    test("are not delivered after the watch is stopped or the store is closed", async () => {
      const { a, b } = await twoViews();
      const [ended, watching]: string[][] = [[], []];
      a.watch("coder", (chat) => ended.push(chat))();
      b.watch("coder", (chat) => ended.push(chat));
      await b.close();
      a.watch("coder", (chat) => watching.push(chat));
      await expect.poll(() => (a.signal("coder", CHAT), watching)).toContain(CHAT);
      expect(ended).toEqual([]);
    });
  });

  describe("steps", () => {
    test.each([[null], [0], [""], ["中文\0\ud800"], [[1, { format: 9, data: false }]]])(
      "%j comes back as it was put",
      async (value) => {
        const { a, b } = await twoViews();
        expect(await b.get(first, await a.put(first, value))).toEqual(value);
      },
    );

    test("have a key that depends on the value alone, and belong to one run", async () => {
      const { a, b } = await twoViews();
      const [key, same, other] = await Promise.all([a.put(first, [1]), b.put(first, [1]), a.put(first, [2])]);
      expect(same).toBe(key);
      expect(other).not.toBe(key);
      await expect(a.get(second, key)).rejects.toThrow(/gone/);
    });
  });

  describe("the archive", () => {
    test("stores a run once, however often it is archived", async () => {
      const { a, b } = await twoViews();
      const run = sampleRun(first);
      expect(await b.archived(first)).toBeUndefined();
      await Promise.all([a.archive(run), b.archive(run)]);
      await a.archive(run);
      expect(await b.archived(first)).toEqual(run);
      expect((await b.runs({ count: 10 })).runs).toEqual([summarize(run)]);
    });

    test("finds a run by a message that it posted, in its own chat or with none named", async () => {
      const { a, b } = await twoViews();
      const run = sampleRun(first, CHAT, { om_task: "lead", om_report: "coder" });
      await a.archive(run);
      expect(await b.archivedByMessage(CHAT, "om_task")).toEqual(run);
      expect(await b.archivedByMessage(CHAT, "om_report")).toEqual(run);
      expect(await b.archivedByMessage(undefined, "om_report")).toEqual(run);
      expect(await b.archivedByMessage(undefined, "om_unknown")).toBeUndefined();
      expect(await b.archivedByMessage(CHAT, "constructor")).toBeUndefined();
      expect(await b.archivedByMessage("oc_other", "om_task")).toBeUndefined();
    });

    test("lists the latest runs, newest first, across days", async () => {
      const { a, b, clock } = await twoViews();
      const ids = [5, 1, 7, 3, 2, 6, 4].map(runId);
      for (const id of ids) {
        await a.archive(sampleRun(id));
        clock.advance(DAY_MS / 3);
      }
      for (const count of [0, 1, 5, 100]) {
        expect((await b.runs({ count: count })).runs.map((run) => run.id)).toEqual(
          ids.toReversed().slice(0, count),
        );
      }
    });

    test("is paged by a cursor, which later runs do not move", async () => {
      const { a, b, clock } = await twoViews();
      const ids = [5, 1, 7, 3, 2, 6].map(runId);
      for (const id of ids) {
        await a.archive(sampleRun(id));
        clock.advance(DAY_MS / 3);
      }
      const pages: string[][] = [];
      let cursor;
      do {
        const page = await b.runs({ count: 2, cursor });
        pages.push(page.runs.map((run) => run.id));
        cursor = page.next;
        await a.archive(sampleRun(runId(100 + pages.length)));
      } while (cursor !== undefined);
      expect(pages).toHaveLength(3);
      expect(pages.flat()).toEqual(ids.toReversed());
      for (const bad of ["", "../x", "1e999", "-1"]) {
        await expect(b.runs({ count: 2, cursor: bad })).rejects.toThrow(/cursor/);
      }
    });

    test("is listed back to a time, to the millisecond", async () => {
      const { a, b, clock } = await twoViews();
      const times: number[] = [];
      for (const [at, pauseMs] of [DAY_MS, 1, DAY_MS, 0].entries()) {
        times.push(clock.now());
        await a.archive(sampleRun(runId(at)));
        clock.advance(pauseMs);
      }
      const since = async (time) => (await b.runs({ count: 9, since: time })).runs.map((run) => run.id);
      expect(await since(times[2])).toEqual([3, 2].map(runId));
      expect(await since(times[3] + 1)).toEqual([]);
    });

    test("is searched by id, title, requester, status and chat", async () => {
      const { a, b } = await twoViews();
      const named = sampleRun("abc1", "oc_other");
      await a.archive(sampleRun(first));
      await a.archive({ ...named, requester: { ...named.requester, name: 'Émile "5%" (a\\b)' } });
      const found = async (query) => (await b.runs({ count: 9, ...query })).runs.map((run) => run.id);
      for (const text of ["ABC", "éMILE", '"5%" (A\\', "%"]) expect(await found({ text })).toEqual(["abc1"]);
      for (const text of ["登录", ""]) expect(await found({ text })).toEqual(["abc1", first]);
      for (const text of ["title", "lead", "_", ".", "\0", "x".repeat(50_000)])
        expect(await found({ text })).toEqual([]);
      expect(await found({ chat: CHAT, status: "running", text: "登录" })).toEqual([first]);
      expect(await found({ status: "done" })).toEqual([]);
    });

    test("prunes steps by when their run was archived, and keeps the record", async () => {
      const { a, b, clock } = await twoViews();
      await a.update(CHAT, addRun(third));
      const [key] = await Promise.all([first, second, third].map((id) => a.put(id, "step")));
      await a.archive(sampleRun(first));
      clock.advance(1);
      const cutOff = clock.now();
      await a.archive(sampleRun(second));
      clock.advance(40 * DAY_MS);

      expect(await b.prune(cutOff)).toBe(1);
      await expect(a.get(first, key)).rejects.toThrow(/gone/);
      expect(await a.get(second, key)).toBe("step");
      expect(await b.prune(cutOff)).toBe(0);

      expect(await b.prune(clock.now())).toBe(1);
      await expect(a.get(second, key)).rejects.toThrow(/gone/);
      expect(await a.get(third, key)).toBe("step");
      expect(await a.archived(first)).toEqual(sampleRun(first));
      expect((await a.runs({ count: 10 })).runs).toHaveLength(2);
    });

    test("counts a run once when several prune at once", async () => {
      const { a, b, clock } = await twoViews();
      for (const id of [first, second, third]) {
        await a.put(id, "step");
        await a.archive(sampleRun(id));
      }
      clock.advance(DAY_MS);
      const counts = await Promise.all([a, b, a, b].map((store) => store.prune(clock.now())));
      expect(counts.reduce((sum, count) => sum + count)).toBe(3);
    });

    test("a cut-off in the future does not hide later runs from pruning", async () => {
      const { a, clock } = await twoViews();
      await a.prune(clock.now() + 10 * DAY_MS);
      await a.put(first, "step");
      await a.archive(sampleRun(first));
      expect(await a.prune(clock.now() + 1)).toBe(1);
    });
  });

  describe("other documents", () => {
    test("are kept apart by chat, kind and key", async () => {
      const { a, b } = await twoViews();
      expect(await a.updateDocument(CHAT, notes, "k", (all) => [...all, "one"])).toEqual(["one"]);
      expect(await b.readDocument(CHAT, notes, "k")).toEqual(["one"]);
      expect(await b.readDocument(CHAT, notes, "other")).toEqual([]);
      expect(await b.readDocument("oc_other", notes, "k")).toEqual([]);
      expect(await b.readDocument(CHAT, { ...notes, name: "other" }, "k")).toEqual([]);
    });

    test("put their chat in the list of chats", async () => {
      const { a, b } = await twoViews();
      expect(await b.chats()).toEqual([]);
      await a.update(CHAT, addRun(first));
      for (const chat of [CHAT, "oc_Other"]) await a.updateDocument(chat, notes, "k", () => ["one"]);
      expect((await b.chats()).toSorted()).toEqual([CHAT, "oc_Other"].toSorted());
    });

    test("lose none of many updates made at once", async () => {
      const { a, b } = await twoViews();
      const counter = { name: "counter", schema: z.number(), empty: () => 20 };
      const views = Array.from({ length: 20 }, (_, at) => (at % 2 ? a : b));
      await Promise.all(views.map((store) => store.updateDocument(CHAT, counter, "k", (left) => left - 1)));
      expect(await a.readDocument(CHAT, counter, "k")).toBe(0);
    });
  });

  describe("bots", () => {
    test("are locked by one store, until it closes", async () => {
      const { a, b } = await twoViews();
      expect(await b.isOccupied("lead")).toBe(false);
      expect([await a.occupy("lead"), await a.occupy("lead")]).toEqual([true, true]);
      expect([await b.occupy("lead"), await b.occupy("coder")]).toEqual([false, true]);
      expect([await a.isOccupied("lead"), await b.isOccupied("lead")]).toEqual([true, true]);
      await a.close();
      expect(await b.isOccupied("lead")).toBe(false);
      expect(await b.occupy("lead")).toBe(true);
    });

    test("are locked by only one of two stores that try at once", async () => {
      const { a, b } = await twoViews();
      expect((await Promise.all([a.occupy("lead"), b.occupy("lead")])).filter(Boolean)).toHaveLength(1);
    });

    test("are listed with their latest heartbeat", async () => {
      const { a, b } = await twoViews();
      await Promise.all([1, 2, 3].map((at) => a.announce(presence("lead", at))));
      await b.announce(presence("coder"));
      const all = (await b.presences()).toSorted((x, y) => x.at - y.at);
      expect(all).toEqual([presence("coder"), presence("lead", 3)]);
    });
  });

  test("closing waits for the writes under way", async () => {
    const { a, b } = await twoViews();
    const writes = [a.update(CHAT, addRun(first)), a.update(CHAT, addRun(second))];
    await a.close();
    expect(Object.keys((await b.read(CHAT)).runs)).toEqual([first, second]);
    await Promise.all(writes);
  });

  test("any text serves as an id, and no two share anything", async () => {
    const { a, b } = await twoViews();
    const keys: string[] = [];
    for (const [at, id] of HOSTILE_IDS.entries()) {
      await a.update(id, addRun(runId(at)));
      await a.updateDocument(CHAT, notes, id, (all) => [...all, id]);
      await a.archive(sampleRun(id, id, { [id]: "lead" }));
      keys.push(await a.put(id, at));
      expect(await (at % 2 ? a : b).occupy(id)).toBe(true);
    }
    expect((await b.liveChats()).toSorted()).toEqual(HOSTILE_IDS.toSorted());
    expect((await b.chats()).toSorted()).toEqual([CHAT, ...HOSTILE_IDS].toSorted());
    for (const [at, id] of HOSTILE_IDS.entries()) {
      expect(Object.keys((await b.read(id)).runs)).toEqual([runId(at)]);
      expect(await b.readDocument(CHAT, notes, id)).toEqual([id]);
      expect((await b.archivedByMessage(id, id))?.id).toBe(id);
      expect(await b.get(id, keys[at])).toBe(at);
      await expect(b.get(id, id)).rejects.toThrow(/gone/);
    }
  });
}
