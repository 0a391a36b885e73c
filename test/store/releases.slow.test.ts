// Each test/fixtures/format-<n> is a data folder as that format's release left it. releases/make.js makes it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { logLineView } from "../../src/cli/json-views.js";
import { settingsGate } from "../../src/features/coding-agents/settings-approval.js";
import { loadChange } from "../../src/features/flows/change-store.js";
import { schedulesOf } from "../../src/features/schedules/list.js";
import { until } from "../support/crew.js";
import { ROOT_DIR, tempDir } from "../support/files.js";
import { call, calls, isOffered, postIn, resultsIn } from "../support/script.js";
import { chatIdOf, DOCUMENTS, runDocumentStep } from "./releases/documents.js";
import {
  AGENT_SETTINGS,
  filesOf,
  FORMATS,
  fixtureFolder,
  MADE_AT,
  fixtureCrew,
} from "./releases/fixture-crew.js";
import { leavesOf } from "./schema-samples.js";

const LATER_MS = 10 * 60_000; // After the schedule's time, and before any deadline.
const SECOND_HALF = [
  expect.stringMatching(/^@队长\s+后一半好了，已有 1 步$/),
  expect.stringMatching(/^@安然[^]*2 done[^]*前一半好了。{400}[^]*后一半好了/),
];

const filesIn = (dir, suffix) =>
  filesOf(dir)
    .filter((path) => path.endsWith(suffix))
    .map((path) => join(dir, path));

test("the newest fixture has every kind of document", () => {
  const source = filesIn(join(ROOT_DIR, "src"), ".ts")
    .filter((path) => !path.startsWith(join(ROOT_DIR, "src", "store")))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
  const kinds = [...source.matchAll(/DocumentKind<.*\s+(?:name: "(.+)")?/g)].map(
    ([line, name]) => name ?? line,
  );
  const stored = filesIn(join(fixtureFolder(FORMATS.at(-1)), "chats"), ".json").map(
    (path) => basename(path).split(".")[0],
  );
  expect(kinds).toContain("conversation");
  const missing = kinds.filter((kind) => !stored.includes(kind));
  expect(missing, "Add these to releases/documents.js, and run `npm run fixture`").toEqual([]);
  const groups = readdirSync(join(fixtureFolder(FORMATS.at(-1)), "chats"));
  expect(groups, "A kind without its group is never checked").toEqual(
    expect.arrayContaining(Object.keys(DOCUMENTS).map(chatIdOf)),
  );
});

describe.each(FORMATS)("the fixture of format %i", (format) => {
  let crew, chats, before;
  const ended = (chat) =>
    until(`the runs of ${chat.id}`, async () => !(await crew.store.liveChats()).includes(chat.id));
  const texts = (chat) => crew.feishu.transcript(chat).flatMap(({ fromBot, text }) => (fromBot ? text : []));

  // This Feishu has none of the old messages, so replies go to the chat itself, and updates of cards are refused.
  beforeAll(async () => {
    ({ crew, chats } = await fixtureCrew(MADE_AT + LATER_MS, fixtureFolder(format)));
    before = { runs: (await crew.store.runs({ count: 99 })).runs, presences: await crew.store.presences() };
    const lookUps = ["memory_recall", "teammates", "list_all_tasks"].map((name) => call(name));
    crew.script = (request) => {
      if (request.bot === "coder") return `后一半好了，已有 ${request.step} 步`;
      if (isOffered(request, "answer_question"))
        return [calls(call("answer_question")), "好的"][request.step];
      if (request.last.includes("汇总进度")) return calls(...lookUps);
      const url = /http:\S+\/docx\/\w+/.exec(JSON.stringify(request.messages))?.[0];
      if (url) return request.step === 2 ? calls(call("doc_read", { url })) : "就这样";
      return resultsIn(request).join("\n");
    };
    await crew.start();
  });
  afterAll(() => crew?.close());

  test("lists its bots and its finished runs, each with all its fields and steps", async () => {
    expect(before.presences.map(({ feishuName }) => feishuName)).toEqual(["开发", "队长"]);
    const records = filesIn(join(fixtureFolder(format), "runs"), ".json");
    expect(before.runs).toHaveLength(records.length);
    for (const path of records) {
      const { data: run } = JSON.parse(readFileSync(path, "utf8"));
      const { log, ...read } = await crew.store.archived(run.id);
      const { log: storedLog, ...stored } = run;
      // Fields have moved between formats, and one flag has become a kind, so this compares the other values.
      expect(leavesOf(read)).toEqual(
        expect.arrayContaining(leavesOf(stored).filter((value) => value !== true)),
      );
      expect(format === 1 ? log.map(logLineView) : log).toEqual(storedLog);
      for (const message of Object.keys(run.messages))
        expect((await crew.store.archivedByMessage(run.place.chat, message)).id).toBe(run.id);
      for (const { steps } of Object.values(run.tasks))
        for (const key of steps) await crew.store.get(run.id, key);
    }
  });

  test("goes on with a running task from its saved step, and with the run's card", async () => {
    await ended(chats.running);
    // A bot that is slow to start may have been reported as down.
    expect(texts(chats.running).filter((text) => text.includes("好了"))).toEqual(SECOND_HALF);
    expect(crew.feishu.calls.map(({ route }) => route)).toContain("patch-card");
    expect(crew.feishu.cards(chats.running)).toEqual([]);
  });

  test("sends the post that was in the outbox", async () => {
    await ended(chats.posting);
    expect(texts(chats.posting)).toEqual(["没发出的答复"]);
  });

  test("takes the answer to an open question, and knows the document that its run had made", async () => {
    await crew.ask(chats.asking, "@队长 蓝色的");
    await ended(chats.asking);
    expect(texts(chats.asking).filter((text) => text !== "好的")).toEqual([
      expect.stringMatching(/就这样[^]*\/docx\//),
    ]);
    const { messages } = crew.model.requests.findLast(({ step }) => step === 3);
    expect(messages.at(-3).content).toContain("蓝色的");
    // This Feishu has no such document, but the chat may ask for it.
    expect(messages.at(-1).content).toContain("no such document");
  });

  test("retries a stopped run, without doing again what was done", async () => {
    await crew.ask(chats.stopped, "@队长 /retry");
    await ended(chats.stopped);
    expect(texts(chats.stopped)).toEqual([expect.stringContaining("任务：后一半"), ...SECOND_HALF]);
  });

  test("fires the schedule, in a chat that has kept its conversation, memory, teammates, tasks and state", async () => {
    const { text } = await postIn(crew, chats.past, /数据库用 PostgreSQL/);
    for (const word of ["安全专家", "写手册", "画架构"]) expect(text).toContain(word);
    const { messages } = crew.model.requests.find(({ last }) => last.includes("汇总进度"));
    expect(messages[0].content).toContain("暗号是芝麻");
    await ended(chats.past);
    await expect
      .poll(async () => (await schedulesOf(crew.store, "oc_past"))[0].nextAt)
      .toBeGreaterThan(MADE_AT + LATER_MS);
    const { mode, foreign } = await crew.store.read("oc_past");
    expect([mode, Object.keys(foreign.given).length]).toEqual(["full", 1]);
  });

  test("knows its change, and the agent's settings that an admin had approved", async () => {
    expect(await loadChange(crew.store, "oc_project", "login")).toMatchObject({
      name: "login",
      applied: false,
    });
    const context = { store: crew.store, run: { place: { chat: "oc_agent" } } };
    expect(
      await settingsGate(tempDir(AGENT_SETTINGS), context, new AbortController().signal),
    ).toBeUndefined();
  });

  const hasDocument = (kind) => existsSync(join(fixtureFolder(format), "chats", chatIdOf(kind)));
  test.each(Object.keys(DOCUMENTS).filter(hasDocument))("uses its document of the kind %s", async (kind) => {
    await runDocumentStep("check", kind, crew);
    expect(readdirSync(join(crew.dir, "data", "damaged"))).toEqual([]);
  });

  test("has had nothing taken for damage", () => {
    expect(readdirSync(join(crew.dir, "data", "damaged"))).toEqual([]);
    expect(crew.logs.filter(({ level }) => level >= 50)).toEqual([]);
  });
});
