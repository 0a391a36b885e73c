import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { summarize } from "../../src/core/summary.js";
import { FolderReader } from "../../src/store/lowdb/folder-reader.js";
import { copyFolder } from "../../src/store/postgres/copy.js";
import { openDatabase, openPostgres } from "../../src/store/postgres/index.js";
import { openLog } from "../../src/support/log.js";
import { NO_POSTGRES, sql, startPostgres } from "../support/postgres.js";
import { watchedStore } from "./disk.js";
import { change, CHAT, JOURNAL, MID_RUN, oldFolder, textOf } from "./format-1.js";

const log = openLog("silent", []);

describe("with PostgreSQL", () => {
  let server;
  afterAll(() => server?.close());
  beforeEach((context) => context.skip(NO_POSTGRES !== undefined, NO_POSTGRES));

  async function database(dump?: string) {
    const url = await (server ??= await startPostgres()).database();
    if (dump) await sql(url, textOf(MID_RUN, dump));
    const store = await openPostgres(url, { log });
    onTestFinished(() => store.close());
    return { url, store };
  }

  async function migrate(dir, url) {
    const target = await openDatabase(url, log);
    return copyFolder(new FolderReader(dir, log), target).finally(() => target.end());
  }

  test("a conversion that is cut off leaves the old journal, and the next change converts it", async () => {
    const { url, store } = await database("postgres/dump.sql");
    const journal = () => sql(url, `select entry from crew_journal where chat = '${CHAT}' order by seq`);
    const [rows, before] = [await journal(), await store.read(CHAT)];
    expect(await sql(url, "select max(version) from crew_schema")).toEqual([{ max: 5 }]);

    // Fails the new snapshot, after the old rows have been deleted.
    await sql(url, "alter table crew_journal add constraint cut check (false) not valid");
    await expect(store.update(CHAT, change)).rejects.toThrow("cut");
    expect(await journal()).toEqual(rows);

    await sql(url, "alter table crew_journal drop constraint cut");
    await store.update(CHAT, change);
    expect((await journal()).map(({ entry }) => JSON.parse(entry))).toEqual([
      { format: 2, data: change(before) },
    ]);
  });

  test.each([
    ["unconverted", 0],
    ["half-converted", 3],
    ["converted", 99],
  ])("`migrate` copies a folder that is %s", async (_, converted) => {
    const { store: source, dir } = await watchedStore(oldFolder());
    const chats = await source.chats();
    for (const chat of chats.slice(0, converted)) await source.update(chat, change);
    const { url, store } = await database();

    expect((await migrate(dir, url)).chats).toEqual({
      copied: chats.length,
      same: 0,
      newer: 0,
      conflicts: [],
    });
    for (const chat of chats) expect(await store.read(chat)).toEqual(await source.read(chat));
    const { runs } = await source.runs({ count: 99 });
    // The copy also has the fields that a summary of format 1 lacks.
    const added = async ({ id }) => {
      const { kind, outcome, spent } = summarize(await source.archived(id));
      return { kind, outcome, spent };
    };
    expect((await store.runs({ count: 99 })).runs).toEqual(
      await Promise.all(runs.map(async (run) => ({ ...(await added(run)), ...run }))),
    );
    for (const { id } of runs) expect(await store.archived(id)).toEqual(await source.archived(id));
    for (const tally of Object.values(await migrate(dir, url)))
      expect(tally).toMatchObject({ copied: 0, newer: 0, conflicts: [] });
  });

  test("`migrate` tells which side has changed since a release of format 1 copied the folder", async () => {
    const { store: source, dir } = await watchedStore(oldFolder());
    const { url, store } = await database("lowdb/migrated.sql");
    await source.update("oc_question", change);
    await store.update(CHAT, change);
    await source.update("oc_foreign", change);
    await store.update("oc_foreign", (chat) => change(change(chat)));
    // Repairing a torn line is no change.
    appendFileSync(join(dir, JOURNAL), '{"format":1,"da');
    await source.update(CHAT, (chat) => chat);

    expect((await migrate(dir, url)).chats).toMatchObject({
      copied: 1,
      newer: 1,
      conflicts: ["chat oc_foreign"],
    });
    expect(await store.read("oc_question")).toEqual(await source.read("oc_question"));
    expect(await store.read(CHAT)).toEqual(change(await source.read(CHAT)));
  });
});
