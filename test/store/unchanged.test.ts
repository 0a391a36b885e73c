import { expect, test, vi } from "vitest";
import { watchedStore } from "./disk.js";
import { addRun, CHAT, notes, runId } from "./samples.js";

test("a journal is read again only after another process has written to it", async () => {
  const a = await watchedStore();
  const b = await watchedStore(a.dir);
  for (const number of [1, 2]) await a.store.update(CHAT, addRun(runId(number)));
  a.spy.calls.length = 0;
  expect(Object.keys((await a.store.read(CHAT)).runs)).toHaveLength(2);
  expect(a.spy.calls).toEqual([]);

  await b.store.update(CHAT, addRun(runId(3)));
  expect(Object.keys((await a.store.read(CHAT)).runs)).toHaveLength(3);
});

test("a document is checked again only after its text has changed, even to one of the same length", async () => {
  const a = await watchedStore();
  const b = await watchedStore(a.dir);
  const check = vi.fn<() => boolean>(() => true);
  const kind = { ...notes, schema: notes.schema.refine(check) };
  await a.store.updateDocument(CHAT, kind, "all", () => ["one"]);
  check.mockClear();
  expect(await a.store.readDocument(CHAT, kind, "all")).toEqual(["one"]);
  expect(check).not.toHaveBeenCalled();

  await b.store.updateDocument(CHAT, notes, "all", () => ["two"]);
  expect(await a.store.readDocument(CHAT, kind, "all")).toEqual(["two"]);
  expect(check).toHaveBeenCalledOnce();
});
