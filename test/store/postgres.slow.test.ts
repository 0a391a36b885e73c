import { appendFileSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { chatSchema } from "../../src/core/state.js";
import { TOTALS } from "../../src/features/counters/totals.js";
import { ChatMemory } from "../../src/features/memory/chat-memory.js";
import { openStore } from "../../src/store/lowdb/index.js";
import { openPostgres } from "../../src/store/postgres/index.js";
import { NewerFormatError } from "../../src/store/store.js";
import { openLog } from "../../src/support/log.js";
import { cli, servers } from "../cli/support.js";
import { gate, setUpCrew, until } from "../support/crew.js";
import { tempDir } from "../support/files.js";
import { NO_POSTGRES, PASSWORD, sql, startPostgres } from "../support/postgres.js";
import { storeContract } from "./contract.js";
import { listing } from "./disk.js";
import { holdFirstPost, relayTo } from "./relay.js";
import { FORMATS, fixtureFolder } from "./releases/fixture-crew.js";
import { removalContract } from "./removal-contract.js";
import { addRun, CHAT, HOSTILE_IDS, notes, presence, runId, sampleRun } from "./samples.js";
import { searchContract } from "./search-contract.js";

const log = openLog("silent", []);
const [first, second, third] = [1, 2, 3].map(runId);
const count = (chat) => ({ ...chat, itemsMade: chat.itemsMade + 1 });

let server, shared;
let schemas = 0;
beforeAll(async () => {
  if (NO_POSTGRES) return;
  server = await startPostgres();
  shared = await server.database();
});
afterAll(() => server?.close());
beforeEach((context) => context.skip(NO_POSTGRES !== undefined, NO_POSTGRES));

/** A schema is much cheaper to make than a database. */
async function freshUrl() {
  await sql(shared, `create schema s${++schemas}`);
  return `${shared}&options=-csearch_path%3Ds${schemas}`;
}

async function open(url) {
  const store = await openPostgres(url, { log });
  onTestFinished(() => store.close());
  return store;
}

storeContract(async (clock) => {
  const url = await freshUrl();
  return () => openPostgres(url, { log, clock });
});

async function inspectedStore(clock) {
  const url = await freshUrl();
  const tables = ["journal", "documents", "steps", "runs", "summaries", "messages"];
  const dump = async () =>
    JSON.stringify(
      await sql(url, tables.map((table) => `select t::text from crew_${table} t`).join(" union all ")),
    );
  const forgetIndex = () =>
    sql(url, "update crew_summaries set kind = null, outcome = null, searched = '', searched_long = ''");
  async function spoil(id, change) {
    const [{ value }] = await sql(url, `select value from crew_summaries where run = '${id}'`);
    await sql(
      url,
      `update crew_summaries set value = ${pg.escapeLiteral(change(value))} where run = '${id}'`,
    );
  }
  return { store: await openPostgres(url, { log, clock }), dump, forgetIndex, spoil };
}

removalContract(inspectedStore);
searchContract(inspectedStore);

test("a quote of a damaged run finds nothing, and does not fail", async () => {
  const url = await freshUrl();
  const store = await open(url);
  await store.archive(sampleRun(first, CHAT, { om_answer: "lead" }));
  await sql(url, "update crew_runs set value = '{'");
  await expect(store.archived(first)).rejects.toThrow("is damaged");
  expect(await store.archivedByMessage(CHAT, "om_answer")).toBeUndefined();
});

test("two bots tell an admin once of each incident and of its end, and add to the same counters", async () => {
  const crew = await setUpCrew({
    apps: { lead: {}, coder: {} },
    env: { CREW_DATABASE_URL: await freshUrl() },
  });
  onTestFinished(() => crew.close());
  const { feishu, ann, store } = crew;
  const settings = { admins: [ann.unionId], language: "en" };
  crew.write("crew.yaml", JSON.stringify(settings));
  await crew.start("lead");
  // Only the coder is quick to alert, so that its own start on a busy machine is no incident.
  crew.write("crew.yaml", JSON.stringify({ ...settings, limits: { alertAfterSeconds: 1 } }));
  await crew.start("coder");
  const told = () =>
    Object.values(crew.apps)
      .flatMap((app) => feishu.transcript(feishu.directChat(ann, app)))
      .toSorted((a, b) => a.createdAt - b.createdAt)
      .flatMap(({ text }) => (text.includes("(coder)") ? [] : text));
  const untilTold = (length) => until(`message ${length}`, () => told().length >= length);

  const chat = crew.group();
  crew.script = () => ({ status: 402, body: { error: { message: "No balance" } } });
  await crew.ask(chat, "@开发 one", { owner: "coder" });
  await untilTold(1);
  crew.script = () => ({ text: "fine", tokens: 500 });
  await crew.ask(chat, "@开发 two", { owner: "coder" });
  await untilTold(2);
  await crew.ask(chat, "@队长 three");
  await crew.kill("lead", "SIGTERM");
  await crew.start("lead");
  await crew.kill("lead");
  await untilTold(3);
  expect(JSON.parse((await cli(["status", "--json"], crew.env)).stdout).incidents).toContainEqual(
    expect.objectContaining({ kind: "bot", bot: "lead" }),
  );
  await crew.start("lead");
  await untilTold(4);
  await crew.kill("coder", "SIGTERM");
  expect(told()).toEqual(
    ["is used up", "works again", "is not running", "is back"].map((part) => expect.stringContaining(part)),
  );
  const { requests, tokens } = await store.readDocument("crew", TOTALS, "all");
  expect([requests, tokens[0].input + tokens[0].output]).toEqual([{ done: 2, failed: 1 }, 1000]);
});

describe("opening", () => {
  test("by many at once makes the schema once, and a newer one is refused", async () => {
    const url = await freshUrl();
    await Promise.all([url, url, url, url].map(open));
    expect(await sql(url, "select version from crew_schema")).toEqual(
      [1, 2, 3, 4, 5].map((version) => ({ version })),
    );
    await sql(url, "insert into crew_schema values (99)");
    await expect(open(url)).rejects.toThrow(NewerFormatError);
  });

  test("refuses an encoding that cannot hold Chinese", async () => {
    const url = await server.database("encoding 'LATIN1' template template0");
    await expect(open(url)).rejects.toThrow(/LATIN1.*UTF8/);
  });

  test("takes the time from the database", async () => {
    const url = await freshUrl();
    const before = Date.now();
    vi.useFakeTimers({ toFake: ["Date"], now: 1000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await open(url)).clock.now()).toBeGreaterThanOrEqual(before);
  });

  test("a database that is out of reach is named, without its password", async () => {
    const dir = tempDir();
    const url = shared.replace(/host=[^&]+/, `host=${dir}`);
    const { code, stderr } = await cli(["status", "--dir", dir], { CREW_DATABASE_URL: url });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^Cannot reach the database "crew1" at .*CREW_DATABASE_URL\.\n$/);
    expect(stderr).not.toContain(PASSWORD.slice(5));
  });
});

describe("connections", () => {
  test("changes that read do not deadlock when they outnumber the connections", async () => {
    const store = await open(await freshUrl());
    const chats = Array.from({ length: 30 }, (_, at) => `oc_${at}`);
    const reading = async (chat) => ((await store.archived(first)) ? chat : addRun(first)(chat));
    await Promise.all(chats.map((chat) => store.update(chat, reading)));
    expect(await store.liveChats()).toHaveLength(30);
  });

  test.each(["before", "after"] as const)("one lost just %s its COMMIT counts once", async (when) => {
    const relay = await relayTo(server.socket, await freshUrl());
    const store = await open(relay.url);
    let commits = 0;
    relay.onSend = (text) => (text.includes("commit\0") && ++commits % 2 === 1 ? when : undefined);
    expect((await store.update(CHAT, count)).itemsMade).toBe(1);
    expect(await store.updateDocument(CHAT, notes, "k", (all) => [...all, "one"])).toEqual(["one"]);
    expect(commits).toBe(4);
    expect((await store.read(CHAT)).itemsMade).toBe(1);
    expect(await store.readDocument(CHAT, notes, "k")).toEqual(["one"]);
    await store.close();
  });

  test("a query that has waited too long for a lock leaves no connection behind", async () => {
    const url = await freshUrl();
    await (await open(url)).occupy("lead");
    const operator = new pg.Client(url);
    await operator.connect();
    await operator.query("begin; lock crew_occupants");
    const waiting = async () =>
      (await sql(url, "select pid from pg_locks where not granted")).map(({ pid }) => pid);
    try {
      const pid = await until("the lease's renewal", async () => (await waiting())[0]);
      await expect.poll(waiting, { interval: 500 }).not.toContain(pid);
    } finally {
      await operator.end();
    }
  });

  test("a crash of the database loses no update, no lease and no watch", async () => {
    const url = await freshUrl();
    const [a, b] = [await open(url), await open(url)];
    await Promise.all([a.occupy("lead"), b.occupy("coder")]);
    const heard = [];
    b.watch("coder", (chat) => heard.push(chat));
    let [made, back] = [0, false];
    const writers = [a, b].map(async (store) => {
      for (let last = false; !last; made++) {
        last = back;
        await store.update(CHAT, count);
      }
    });
    await until("some updates", () => made > 5);
    await server.stop();
    await server.start();
    expect(await b.occupy("lead")).toBe(false);
    back = true;
    await Promise.all(writers);
    expect((await a.read(CHAT)).itemsMade).toBe(made);
    await expect.poll(() => (a.signal("coder", CHAT), heard)).toContain(CHAT);
  });
});

test("a standby takes over from one that is cut off in a transaction, which can then no longer write", async () => {
  const url = await freshUrl();
  const relay = await relayTo(server.socket, url);
  const [old, standby] = [await open(relay.url), await open(url)];
  await old.occupy("lead");
  const taking = standby.takeOver("lead", new AbortController().signal);
  await expect.poll(() => old.standbys()).toEqual([{ bot: "lead", host: hostname(), pid: process.pid }]);

  const late = old.update(CHAT, (chat) => ((relay.cut = true), addRun(first)(chat)));
  expect(await taking).toBe(true);
  await standby.update(CHAT, addRun(second));
  relay.mend();
  await expect(late).rejects.toThrow("may no longer write");
  await expect(old.put(first, "step")).rejects.toThrow("may no longer write");
  await expect(old.announce(presence("lead"))).rejects.toThrow("may no longer write");
  expect(await old.displaced).toMatch(/taken over/);
  await old.close();
  expect(Object.keys((await standby.read(CHAT)).runs)).toEqual([second]);
  expect([await standby.isOccupied("lead"), await standby.standbys()]).toEqual([true, []]);
});

test("a frozen bot's standby finishes its runs, a late post is not doubled, and the old process exits", async () => {
  const crew = await setUpCrew({ apps: { lead: {} }, env: { CREW_DATABASE_URL: await freshUrl() } });
  onTestFinished(() => crew.close());
  const slow = await holdFirstPost(crew.feishu.url);
  crew.env.FEISHU_DOMAIN = slow.url;
  await crew.start();
  delete crew.env.FEISHU_DOMAIN;
  const old = crew.processes.get("lead");
  onTestFinished(() => void old.kill("SIGKILL"));
  const [chat, other, answer] = [crew.group(), crew.group(), gate()];
  crew.script = () => answer.then(() => "答案");
  const request = crew.feishu.say(chat, crew.ann, "@队长 问题");
  await until("the model call", () => crew.model.requests.length > 0);

  const standby = crew.spawn("lead");
  await until("the standby", async () => (await crew.store.standbys()).length > 0);
  const status = await cli(["status"], crew.env);
  expect(status.stdout).toContain(`running (pid ${old.pid} on ${hostname()})`);
  expect(status.stdout).toContain(`Standing by: lead (pid ${standby.pid} on`);

  crew.script = () => "答案";
  const posting = crew.feishu.say(other, crew.ann, "@队长 另一个问题");
  const late = await slow.held;
  old.kill("SIGSTOP");
  answer.open();
  const [run] = await Promise.all([crew.ended(request), crew.ended(posting)]);
  const sent = () => crew.feishu.calls.filter(({ route, code }) => route === "send" && code === 0).length;
  const sentBefore = sent();
  late.release();
  await until("the late post", () => sent() > sentBefore);
  old.kill("SIGCONT");
  expect(await old.closed).toBe(1);
  const postsIn = (each) => crew.feishu.transcript(each).filter((post) => post.fromBot);
  expect(postsIn(chat)).toMatchObject([{ text: "答案" }]);
  expect(postsIn(other)).toMatchObject([{ text: "答案", uuid: late.uuid }]);
  expect((await cli(["runs", run.id], crew.env)).stdout).toContain("答案");
  expect(JSON.stringify(crew.logs)).not.toContain(PASSWORD.slice(5));
});

describe("migrate", () => {
  async function folder() {
    const dir = tempDir();
    const url = await freshUrl();
    const data = join(dir, "data");
    const source = await openStore(data, { log });
    onTestFinished(() => source.close());
    const run = (...args) => cli([...args, "--dir", dir], { CREW_DATABASE_URL: url });
    return { data, url, source, run };
  }
  const filesOf = (dir) =>
    listing(dir).map((path) => {
      const found = statSync(join(dir, path));
      return [path, found.mtimeMs, found.isFile() && readFileSync(join(dir, path), "utf8")];
    });

  test("copies everything, leaves the folder alone, and can be run again", async () => {
    const { data, url, source, run } = await folder();
    for (const id of HOSTILE_IDS) {
      for (const change of [count, addRun(third)]) await source.update(id, change);
      await source.updateDocument(CHAT, { ...notes, name: id }, id, () => [id]);
      await source.archive(sampleRun(id, id, { [id]: "lead" }));
      await source.put(id, "步\0");
    }
    const key = await source.put(third, "步\0");
    const facts = { class: "permanent", author: "队长", requester: "安", at: Date.now() };
    await new ChatMemory(source, CHAT).save({ content: "数据库用 PostgreSQL", ...facts });
    await source.announce(presence("lead"));
    writeFileSync(join(data, "chats", ".DS_Store"), "");
    const before = filesOf(data);

    expect(await run("migrate")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/chats +22 +0 +0 +0/),
    });
    const target = await open(url);
    const everything = async (store) => ({
      chats: (await store.chats()).toSorted(),
      live: (await store.liveChats()).toSorted(),
      runs: (await store.runs({ count: 99 })).runs,
      presences: await store.presences(),
      each: await Promise.all(
        HOSTILE_IDS.map(async (id) => [
          await store.read(id),
          await store.readDocument(CHAT, { ...notes, name: id }, id),
          await store.archivedByMessage(id, id),
          await store.get(id, key),
        ]),
      ),
    });
    expect(await everything(target)).toEqual(await everything(source));
    expect(await run("migrate")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/chats +0 +22 +0 +0/),
    });
    expect(filesOf(data)).toEqual(before);
    expect((await run("memory", "数据库")).stdout).toContain("数据库用 PostgreSQL");
  });

  test("copies a chat again only if the database has not changed it, and names what it skipped", async () => {
    const { data, url, source, run } = await folder();
    for (const chat of ["oc_here", "oc_there", "oc_both"]) await source.update(chat, count);
    await source.update("oc_spoilt", count);
    await source.updateDocument("oc_spoilt", notes, "k", () => ["whole"]);
    await run("migrate");
    writeFileSync(join(data, "chats", "oc_spoilt", `${notes.name}.k.json`), "");
    const target = await open(url);
    for (const chat of ["oc_here", "oc_both"]) await source.update(chat, addRun(first));
    for (const chat of ["oc_there", "oc_both"]) await target.update(chat, addRun(second));
    const key = await source.put(first, "step");
    appendFileSync(join(data, "steps", first, `${key}.json`), "x");

    const { code, stdout, stderr } = await run("migrate");
    expect(code).toBe(1);
    expect(stdout).toMatch(/chats +1 +0 +1 +2/);
    expect(await target.readDocument("oc_spoilt", notes, "k")).toEqual(["whole"]);
    expect(stderr).toMatch(new RegExp(`other data[^]*chat oc_both[^]*damaged[^]*${key}`));
    const runsOf = async (chat) => Object.keys((await target.read(chat)).runs);
    expect(await Promise.all(["oc_here", "oc_there", "oc_both"].map(runsOf))).toEqual([
      [first],
      [second],
      [second],
    ]);
  });

  test.each(FORMATS)("copies the fixture of format %i, and no bot starts before that", async (format) => {
    const { data, url, source, run } = await folder();
    cpSync(fixtureFolder(format), data, { recursive: true });
    const env = "FEISHU_LEAD_APP_ID=cli_000000000000000a\nFEISHU_LEAD_APP_SECRET=secret-of-the-lead\n";
    const { settings } = await servers();
    writeFileSync(join(data, "..", ".env"), env + settings);
    expect(await run("bot", "lead")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("feishu-crew migrate"),
    });

    expect(await run("migrate")).toMatchObject({ code: 0, stdout: expect.stringContaining("Verified") });
    // As text, since the order of a run's tasks counts.
    const everything = async (store) => {
      const { runs } = await store.runs({ count: 99 });
      const chats = (await store.chats()).toSorted();
      return JSON.stringify([
        (await store.liveChats()).toSorted(),
        await Promise.all(runs.map(({ id }) => store.archived(id))),
        await Promise.all(chats.map(async (chat) => chatSchema.parse(await store.read(chat)))),
        await store.presences(),
      ]);
    };
    expect(await everything(await open(url))).toBe(await everything(source));
  });

  test("is refused while a bot runs on the folder", async () => {
    const { url, source, run } = await folder();
    await source.update(CHAT, count);
    await source.occupy("lead");
    expect(await run("migrate")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/running on .*: lead\./),
    });
    expect(await (await open(url)).chats()).toEqual([]);
  });
});
