import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Cache } from "../../../src/features/memory/cache.js";
import { ChatMemory, sweepMemories } from "../../../src/features/memory/chat-memory.js";
import { openLog } from "../../../src/support/log.js";
import { memoryDisk } from "../../simulation/memory-store.js";
import { listing, watchedStore } from "../../store/disk.js";
import { CHAT, entry, fill, NOW, turn } from "./support.js";

const log = openLog("silent", []);
const numbered = (count) => Array.from({ length: count }, (_, at) => entry(`k${at}`, `fact ${at}`));
const contents = async (store) =>
  Object.fromEntries((await new ChatMemory(store, CHAT).list(NOW)).map(({ key, content }) => [key, content]));
const onDisk = (dir) =>
  listing(dir)
    .filter((name) => name.endsWith(".json"))
    .map((name) => readFileSync(join(dir, name), "utf8"))
    .join();
const reads = (spy) => spy.calls.splice(0).filter((call) => call.startsWith("readFile"));

test("a turn in a chat without memories costs one stat, and no read", async () => {
  const { store, spy } = await watchedStore();
  expect(await turn({ store }).unasked("登录")).toBe("");
  expect([spy.stats, spy.calls]).toEqual([[`chats/${CHAT}/memory.head.json`], []]);
});

test("a store writes the head and one page, and another process reads just those again", async () => {
  const a = await watchedStore();
  const b = await watchedStore(a.dir);
  await fill(a.store, numbered(20));
  await contents(b.store);
  await new ChatMemory(a.store, CHAT).save(entry("one", "first"));
  expect((await contents(b.store)).one).toBe("first");
  for (const { spy } of [a, b]) spy.calls.length = 0;

  await new ChatMemory(a.store, CHAT).save(entry("two", "second"));
  expect(a.spy.calls.filter((call) => call.startsWith("rename"))).toHaveLength(2);
  expect((await contents(b.store)).two).toBe("second");
  expect(reads(b.spy)).toHaveLength(2);
});

test("writers at once lose nothing, and make one entry of one content", async () => {
  const a = await watchedStore();
  const stores = [a.store, (await watchedStore(a.dir)).store, (await watchedStore(a.dir)).store];
  const drafts = [...numbered(15), ...stores.map(() => entry(undefined, "same"))];
  await Promise.all(drafts.map((draft, at) => new ChatMemory(stores[at % 3], CHAT).save(draft)));
  for (const store of stores) expect(await new ChatMemory(store, CHAT).list(NOW)).toHaveLength(16);
});

test("whichever writes fail, every process sees exactly the changes that were acknowledged", async () => {
  const step = fc.record({
    by: fc.nat(1),
    key: fc.constantFrom("a", "b", "c", "d"),
    forget: fc.boolean(),
    writes: fc.nat(4),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: "max" }), async (steps) => {
    const disk = memoryDisk();
    let writesLeft = 0;
    const stores = [disk.open(), disk.open()].map((store) => ({
      ...store,
      updateDocument: (chat, kind, key, change) =>
        writesLeft-- > 0 ? store.updateDocument(chat, kind, key, change) : Promise.reject(new Error("full")),
    }));
    const expected = new Map();
    for (const [at, { by, key, forget, writes }] of steps.entries()) {
      writesLeft = writes;
      const memory = new ChatMemory(stores[by] as never, CHAT);
      await (forget ? memory.forget(key, NOW) : memory.save(entry(key, `v${at}`))).then(
        () => (forget ? expected.delete(key) : expected.set(key, `v${at}`)),
        (error) => expect(error.message).toBe("full"),
      );
      for (const store of [stores[0], disk.open()])
        expect(await contents(store)).toEqual(Object.fromEntries(expected));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("what is forgotten, replaced or expired leaves the disk", async () => {
  const { store, dir, spy } = await watchedStore();
  const memory = new ChatMemory(store, CHAT);
  await memory.save(entry("a", "OLD"));
  await memory.save(entry("a", "KEPT"));
  await memory.save(entry("b", "FORGOTTEN"));
  await memory.forget("b", NOW);
  expect(onDisk(dir)).not.toMatch(/OLD|FORGOTTEN/);

  await memory.save(entry("c", "MINUTES", { class: "working" }));
  await memory.save(entry("d", "DAYS", { class: "long-term" }));
  await memory.save(entry("e", "later", { at: NOW + 3600_000 }));
  expect(await sweepMemories(store, NOW + 3600_000, log)).toBe(1);
  expect(onDisk(dir)).not.toContain("MINUTES");
  spy.calls.length = 0;
  expect(await sweepMemories(store, NOW + 3600_000, log)).toBe(0);
  expect(reads(spy)).toHaveLength(1);
  expect(await sweepMemories(store, NOW + 7 * 86_400_000, log)).toBe(1);
  expect(onDisk(dir).match(/DAYS|KEPT/g)).toEqual(["KEPT"]);
});

test("a damaged head costs no memory, and a damaged page only its own", async () => {
  const { store, dir } = await watchedStore();
  await fill(store, numbered(3));
  const folder = join(dir, "chats", CHAT);
  writeFileSync(join(folder, "memory.head.json"), "{");
  const second = await watchedStore(dir);
  await new ChatMemory(second.store, CHAT).save(entry("k3", "fact 3"));
  expect(Object.keys(await contents(second.store)).toSorted()).toEqual(["k0", "k1", "k2", "k3"]);

  const page = listing(folder).find((name) => readFileSync(join(folder, name), "utf8").includes("fact 0"));
  writeFileSync(join(folder, page!), "");
  const third = await watchedStore(dir);
  expect(Object.keys(await contents(third.store)).toSorted()).toEqual(["k1", "k2", "k3"]);
  expect(third.logs).toMatchObject([{ msg: expect.stringContaining("is damaged") }]);
});

test("the cache drops the chat unused for longest", async () => {
  const { store, spy } = await watchedStore();
  for (const chat of ["a", "b", "c"]) await fill(store, numbered(1), chat);
  const cache = new Cache(store, (await new Cache(store).read("a")).bytes * 2);
  const counts: number[] = [];
  for (const chat of ["a", "b", "a", "c", "a", "b"]) {
    spy.calls.length = 0;
    await cache.read(chat);
    counts.push(reads(spy).length);
  }
  expect(counts).toEqual([2, 2, 1, 2, 1, 2]);
});
