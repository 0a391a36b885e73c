import { statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { emptyChat, isLive } from "../../src/core/state.js";
import { tempDir } from "../support/files.js";
import { damaged, listing, watchedStore } from "./disk.js";
import { addRun, CHAT, endRuns, gate, HOSTILE_IDS, notes, presence, runId, sampleRun } from "./samples.js";

const [first, second] = [runId(1), runId(2)];
const FOLDER = `chats/${CHAT}`;
const JOURNAL = `${FOLDER}/live.jsonl`;
const SNAPSHOT = ["write tmp/*", "sync tmp/*", `rename ${JOURNAL}`, `sync ${FOLDER}`];
const APPEND = [`write ${JOURNAL}`, `sync ${JOURNAL}`];

const changes = (calls: string[]) => calls.filter((call) => /^(write|sync|rename|unlink) /.test(call));

describe("the order of calls", () => {
  test("a commit is one write and one fsync, which the updates that wait together share", async () => {
    const { store, spy } = await watchedStore();
    await store.update(CHAT, addRun(first));
    spy.calls.length = 0;
    await Promise.all([2, 3, 4].map((number) => store.update(CHAT, addRun(runId(number)))));
    expect(changes(spy.calls)).toEqual(APPEND);
  });

  test("an update that a change asks for shares its commit, and fails with it", async () => {
    const { store, spy } = await watchedStore();
    await store.update(CHAT, addRun(first));
    const both = async (number) => {
      let inner = Promise.resolve([]);
      const outer = store.update(CHAT, (chat) => {
        inner = Promise.allSettled([store.update(CHAT, addRun(runId(number + 1)))]);
        return addRun(runId(number))(chat);
      });
      return [...(await Promise.allSettled([outer])), ...(await inner)].map(({ status }) => status);
    };
    spy.calls.length = 0;
    expect(await both(2)).toEqual(["fulfilled", "fulfilled"]);
    expect(changes(spy.calls)).toEqual(APPEND);
    spy.fault = (call) => (call === `sync ${JOURNAL}` ? "EIO" : undefined);
    expect(await both(4)).toEqual(["rejected", "rejected"]);
  });

  test("another process's snapshot is made durable before anything is added to it", async () => {
    const { store, dir } = await watchedStore();
    await store.update(CHAT, addRun(first));
    const other = await watchedStore(dir);
    await other.store.update(CHAT, addRun(second));
    expect(changes(other.spy.calls)).toEqual([`sync ${FOLDER}`, ...APPEND]);
  });

  test("after a failed fsync the state is rewritten, since the next fsync may falsely succeed", async () => {
    const { store, spy } = await watchedStore();
    await store.update(CHAT, addRun(first));
    spy.fault = (call) => (call === `sync ${JOURNAL}` ? "EIO" : undefined);
    await expect(store.update(CHAT, addRun(second))).rejects.toThrow("EIO");
    spy.calls.length = 0;
    await store.update(CHAT, (chat) => chat);
    expect(changes(spy.calls)).toEqual(SNAPSHOT);
  });

  test("the marker is durable before a chat is live, and is removed only after it has become idle", async () => {
    const { store, spy } = await watchedStore();
    await store.update(CHAT, addRun(first));
    expect(spy.calls.indexOf(`close live/${CHAT}`) + 2).toBe(spy.calls.indexOf("sync live"));
    expect(changes(spy.calls.splice(0))).toEqual(["sync live", "sync chats", ...SNAPSHOT]);
    await store.update(CHAT, endRuns);
    expect(changes(spy.calls)).toEqual([...APPEND, `unlink live/${CHAT}`]);
  });

  test("an update that changes nothing makes what it read durable, then clears a stale marker", async () => {
    const { store, dir, spy } = await watchedStore();
    const other = await watchedStore(dir);
    for (const change of [addRun(first), endRuns]) await other.store.update(CHAT, change);
    writeFileSync(join(dir, "live", CHAT), "");
    expect(await store.liveChats()).toEqual([CHAT]);
    spy.calls.length = 0;
    await store.update(CHAT, (chat) => chat);
    expect(changes(spy.calls)).toEqual([`sync ${JOURNAL}`, `unlink live/${CHAT}`]);
    expect(await store.liveChats()).toEqual([]);
  });

  test("new folders are synced into their parents, with steps and archived runs", async () => {
    const { store, spy, opening } = await watchedStore(join(tempDir(), "new", "data"));
    const written = (folder, name) => ["write tmp/*", "sync tmp/*", `rename ${name}`, `sync ${folder}`];
    expect(changes(opening)).toEqual(["sync ..", "sync ../..", ...written(".", "format.json")]);

    const key = await store.put(first, "step");
    expect(changes(spy.calls.splice(0))).toEqual([
      `write steps/${first}/${key}.json`,
      `sync steps/${first}/${key}.json`,
      `sync steps/${first}`,
      "sync steps",
    ]);

    await store.archive(sampleRun(first));
    expect(changes(spy.calls)).toEqual([
      "sync runs",
      ...written("runs/00", `runs/00/${first}.json`),
      expect.stringMatching(/^write days\//),
      expect.stringMatching(/^sync days\//),
      "sync days",
      expect.stringMatching(/^write search\//), // Only a copy, so it needs no sync.
    ]);
  });
});

describe("a full disk", () => {
  /** Runs `write` on a new store for each of its calls, failing that call or all from it on. */
  async function atEachCall(prepare, write, check) {
    const dry = await watchedStore();
    await prepare(dry.store);
    dry.spy.calls.length = 0;
    await write(dry.store);
    const { calls } = dry.spy;
    const visibleAt = calls.findIndex((call) => call.startsWith("rename ") || call === `write ${JOURNAL}`);
    expect(calls).toContainEqual(expect.stringMatching(/^sync /));

    for (const [at, call] of calls.entries()) {
      for (const lasting of [false, true]) {
        const { store, dir, spy } = await watchedStore();
        await prepare(store);
        let count = 0;
        spy.fault = () => (count++ === at || (lasting && count > at) ? "ENOSPC" : undefined);
        const outcome = await write(store).then(
          () => "resolved",
          (error) => error.code,
        );
        spy.fault = () => undefined;

        // Only tidying and the best-effort indexes may fail in silence.
        const optional = /^unlink live\/|(?:messages|search)\//.test(call);
        expect(optional ? ["resolved", "ENOSPC"] : ["ENOSPC"], call).toContain(outcome);
        await check(store, at > visibleAt);
        expect(damaged(dir), call).toEqual([]);
        // A lasting fault also fails the removal of the temp file, which leaves it to the sweep.
        expect(listing(join(dir, "tmp")).length, call).toBeLessThanOrEqual(lasting ? 1 : 0);

        await write(store);
        await check(store, true);
      }
    }
  }

  test.each([
    ["a chat's first commit", undefined, addRun(first)],
    ["a later commit", addRun(first), addRun(second)],
    ["the commit that ends a chat's work", addRun(first), endRuns],
  ])(
    "at any call of %s leaves a whole state, the old one until the new is all there",
    async (_, earlier, change) => {
      const old = earlier?.(emptyChat(CHAT)) ?? emptyChat(CHAT);
      await atEachCall(
        (store) => earlier && store.update(CHAT, earlier),
        (store) => store.update(CHAT, change),
        async (store, renamed) => {
          const chat = await store.read(CHAT);
          expect(chat).toEqual(renamed ? change(old) : old);
          expect(await store.liveChats()).toEqual(expect.arrayContaining(isLive(chat) ? [CHAT] : []));
        },
      );
    },
  );

  test("at any call of a put leaves earlier steps intact", async () => {
    let key;
    await atEachCall(
      async (store) => (key = await store.put(first, "step")),
      (store) => store.put(first, "step"),
      async (store) => expect(await store.get(first, key)).toBe("step"),
    );
  });

  test("at any call of archiving leaves the run whole or absent, and a repeat lists it once", async () => {
    const run = sampleRun(second, CHAT, { om_answer: "lead" });
    await atEachCall(
      (store) => store.archive(sampleRun(first)),
      async (store) => {
        await store.archive(run);
        expect((await store.runs({ count: 5 })).runs.map(({ id }) => id)).toEqual([second, first]);
      },
      async (store, renamed) => {
        expect(await store.archived(second)).toEqual(renamed ? run : undefined);
        const listed = (await store.runs({ count: 5 })).runs.filter(({ id }) => id === second);
        expect((await store.runs({ count: 5, text: second })).runs).toEqual(listed);
      },
    );
  });

  test("does not keep the store from being opened and read, or fail a signal", async () => {
    const { store, dir } = await watchedStore();
    const chat = await store.update(CHAT, addRun(first));
    const again = await watchedStore(dir);
    expect(changes(again.opening)).toEqual(["sync ."]);
    again.spy.fault = (call) => (call.endsWith(JOURNAL) ? undefined : "ENOSPC");
    again.store.signal("lead", CHAT);
    expect(await again.store.read(CHAT)).toEqual(chat);
  });
});

describe("the folder", () => {
  test("is private, holds every id inside it, and has no names that differ only in case", async () => {
    const parent = tempDir();
    const { store } = await watchedStore(join(parent, "data"));
    for (const id of HOSTILE_IDS) {
      store.watch(id, () => {})();
      store.signal(id, id);
      await store.update(id, addRun(first));
      await store.updateDocument(id, { ...notes, name: id }, id, () => [id]);
      await store.put(id, id);
      await store.archive(sampleRun(id, id, { [id]: "lead" }));
      await store.occupy(id);
      await store.announce(presence(id));
    }
    await store.close();
    for (const path of listing(parent)) {
      expect(path).toMatch(/^data(\/[a-z0-9_%~-][a-z0-9_%~.-]*){0,3}$/);
      const found = statSync(join(parent, path));
      expect(found.mode & 0o777, path).toBe(found.isDirectory() ? 0o700 : 0o600);
    }
  });

  test("gets no new file from a read", async () => {
    const { store, dir } = await watchedStore();
    const before = listing(dir);
    await Promise.all([store.read(CHAT), store.readDocument(CHAT, notes, "k"), store.isOccupied("lead")]);
    expect(listing(dir)).toEqual(before);
  });

  test("loses old temp files on opening, but not one that is being written", async () => {
    const dir = tempDir({ "tmp/old": "{", "tmp/new": "{" });
    utimesSync(join(dir, "tmp/old"), 1, 1);
    await watchedStore(dir);
    expect(listing(join(dir, "tmp"))).toEqual(["new"]);
  });

  test("keeps no signals, whether or not a bot watches", async () => {
    const { store, dir } = await watchedStore(tempDir({ "wake/lead/oc_left.behind": "" }));
    store.watch("lead", () => {})();
    for (let count = 0; count < 50; count++) store.signal("lead", `oc_${count}`);
    await store.close();
    expect(listing(join(dir, "wake"))).toEqual(["lead"]);
  });
});

test("a watch that cannot be set is logged, and the store works on", async () => {
  const { store, spy, logs } = await watchedStore();
  spy.fault = (call) => (call.startsWith("watch") ? "EMFILE" : undefined);
  store.watch("lead", () => {})();
  expect(logs).toMatchObject([{ level: 40, msg: expect.stringContaining("Cannot watch") }]);
  expect(isLive(await store.update(CHAT, addRun(first)))).toBe(true);
});

test("a long wait for a lock is logged, and goes on", async () => {
  const holder = await watchedStore();
  const waiter = await watchedStore(holder.dir);
  const [inside, finish] = [gate(), gate()];
  const slow = holder.store.update(
    CHAT,
    (chat) => (inside.open(), finish.opened.then(() => addRun(first)(chat))),
  );
  await inside.opened;
  const waiting = waiter.store.update(CHAT, addRun(second));
  await expect.poll(() => waiter.spy.calls).toContain(`open ${FOLDER}/live.lock`);
  waiter.clock.fire();
  holder.clock.fire();
  finish.open();
  await slow;
  expect(Object.keys((await waiting).runs)).toEqual([first, second]);
  expect(waiter.logs).toMatchObject([{ level: 40, msg: expect.stringContaining(`${FOLDER}/live.lock`) }]);
  expect(holder.logs).toEqual([]);
});
