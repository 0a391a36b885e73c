import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { openStore } from "../../../src/store/lowdb/index.js";
import { escapeId } from "../../../src/store/names.js";
import { systemClock } from "../../../src/support/clock.js";
import { openLog } from "../../../src/support/log.js";
import { runId, sampleRun } from "../../store/samples.js";
import { gate, startCrew, until } from "../../support/crew.js";
import {
  callsFromNow,
  echo,
  JOB,
  limits,
  logged,
  never,
  oneTask,
  ownCrew,
  PAIR,
  presenceOf,
  textsIn,
  WHOLE_JOB,
  WITH_HISTORY,
} from "./support.js";

const NEWER = '{"format":999,"data":{}}';

const pathOf = (chat, file) => join("data", "chats", escapeId(chat.id), file);

/** Without tmp/ no file is replaced, and with a folder for its lock the chat takes no commit. Gives the mending. */
function breakDisk({ dir }, chat) {
  const paths = [join(dir, "data", "tmp"), join(dir, pathOf(chat, "live.lock"))];
  for (const path of paths) renameSync(path, `${path}.away`);
  mkdirSync(paths[1]);
  return () => {
    rmSync(paths[1], { recursive: true });
    renameSync(`${paths[0]}.away`, paths[0]);
  };
}

describe("a lead alone", () => {
  let crew, calls;
  beforeAll(async () => {
    // Feishu never repeats an event here, and the bot's rounds are short.
    crew = await startCrew({
      apps: { lead: WITH_HISTORY },
      feishu: { redeliveryMs: [] },
      files: limits({ downAfterSeconds: 2 }),
    });
  });
  afterAll(() => crew.close());
  beforeEach(() => {
    crew.script = echo;
    calls = callsFromNow(crew);
  });

  test("a store that cannot write acknowledges nothing, and loses neither a request nor an answer", async () => {
    const [chat, finish] = [crew.group(), gate()];
    crew.script = (call) => finish.then(() => echo(call));
    const first = crew.feishu.say(chat, crew.ann, "@队长 甲");
    await until("the model call", () => calls().length > 0);

    const mend = breakDisk(crew, chat);
    finish.open();
    const second = crew.feishu.say(chat, crew.ann, "@队长 乙");
    await logged(crew, /did not take a write/);
    await logged(crew, /left for Feishu to deliver again/);
    expect(textsIn(crew, chat)).toEqual([]);

    mend();
    await Promise.all([crew.ended(first), crew.ended(second)]);
    await crew.feishu.redeliver(second);
    expect(textsIn(crew, chat).toSorted()).toEqual(["答乙", "答甲"]);
    expect(calls()).toHaveLength(2);
  });

  test("damage to a live document is set aside and logged, and costs only that chat's live runs", async () => {
    const [chat, other, finish] = [crew.group(), crew.group(), gate()];
    const { request: answered } = await crew.ask(chat, "@队长 甲");
    crew.script = (call) => (echo(call) === "答乙" ? never() : finish.then(() => echo(call)));
    crew.feishu.say(chat, crew.ann, "@队长 乙");
    const spared = crew.feishu.say(other, crew.ann, "@队长 丙");
    await until("both model calls", () => calls().length === 3);

    crew.write(pathOf(chat, "live.jsonl"), '{"format":1,"da');
    finish.open();
    await crew.feishu.redeliver(answered);
    await crew.ask(chat, "@队长 丁");
    await crew.ended(spared);

    const answers = textsIn(crew, chat).filter((text) => !text.includes("损坏"));
    expect([answers, textsIn(crew, other)]).toEqual([["答甲", "答丁"], ["答丙"]]);
    const { movedTo } = await logged(crew, /live.jsonl is damaged/);
    expect(readFileSync(movedTo, "utf8")).toBe('{"format":1,"da');
    await until("the hang-up", () => calls().find((call) => echo(call) === "答乙").signal.aborted);
  });

  test("damage to a saved step fails its request in words", async () => {
    const chat = crew.group();
    crew.script = oneTask(async () => {
      const folder = join(crew.dir, "data", "steps");
      for (const file of readdirSync(folder, { recursive: true }))
        if (file.endsWith(".json")) writeFileSync(join(folder, file), "");
      return "开发做完了";
    });
    expect((await crew.ask(chat, JOB)).answer.text).toMatch(/没有完成.*（steps\/\S+ 已损坏[^]*开发做完了/);
    await logged(crew, new RegExp(`${crew.dir}/data/steps/\\S+ is damaged`));
  });

  test("damage to what a bot last said of itself, as by a power cut, does not cost the catching up", async () => {
    const chat = crew.group();
    await crew.ask(chat, "@队长 甲");
    await crew.kill("lead");
    crew.write("data/bots/lead.json", "");
    const request = crew.feishu.say(chat, crew.ann, "@队长 乙");
    await crew.start();
    await crew.ended(request);
    expect(textsIn(crew, chat)).toEqual(["答甲", "答乙"]);
  });

  test("a newer format of a live document is refused by name and left as it is, and other chats are caught up on", async () => {
    const [chat, other] = [crew.group(), crew.group()];
    crew.script = never;
    const live = crew.feishu.say(chat, crew.ann, "@队长 甲");
    await until("the run", () => crew.live(live));
    await crew.kill("lead");

    const file = pathOf(chat, "live.jsonl");
    crew.write(file, NEWER);
    crew.script = echo;
    const request = crew.feishu.say(other, crew.ann, "@队长 乙");
    await crew.start();
    await crew.ended(request);

    expect(textsIn(crew, other)).toEqual(["答乙"]);
    expect((await logged(crew, /has format 999/)).err.message).toContain(file);
    expect(readFileSync(join(crew.dir, file), "utf8")).toBe(NEWER);
  });

  test("a newer format of a conversation is named in the answer to every request, however many pile up", async () => {
    const chat = crew.group();
    const file = pathOf(chat, "conversation.chat.json");
    crew.write(file, NEWER);
    const requests = [];
    for (let count = 1; count <= 8; count++) {
      requests.push(crew.feishu.say(chat, crew.ann, "@队长 甲"));
      await until(`answer ${count}`, () => textsIn(crew, chat).length === count);
    }
    for (const text of textsIn(crew, chat))
      expect(text).toContain(`（chats/${chat.id}/conversation.chat.json 的格式是 999`);
    await logged(crew, new RegExp(`${join(crew.dir, file)} has format 999`));

    rmSync(join(crew.dir, file));
    await Promise.all(requests.map((request) => crew.ended(request)));
    expect(textsIn(crew, chat)).toHaveLength(8);
  });
});

test("a store that cannot write does not make a living worker pass for one that is down", async (context) => {
  const downAfterSeconds = 4;
  const crew = await ownCrew(context, { apps: PAIR, files: limits({ downAfterSeconds }) });
  await crew.start();
  const [chat, finish] = [crew.group(), gate()];
  crew.script = oneTask(() => finish.then(() => "开发做完了"));
  const request = crew.feishu.say(chat, crew.ann, JOB);
  await until("the worker's call", () => crew.model.requests.length === 2);

  const mend = breakDisk(crew, chat);
  const beatOf = async (id) => (await presenceOf(crew, id)).at;
  for (const id of ["lead", "coder"])
    await until("an old sign of life", async () => Date.now() - (await beatOf(id)) > downAfterSeconds * 1000);
  // The lead is the first to find that the disk works again, and has a round in which to judge.
  crew.processes.get("coder").kill("SIGSTOP");
  mend();
  for (const round of [1, 2]) {
    const last = await beatOf("lead");
    await until(`sign ${round} of the lead`, async () => (await beatOf("lead")) > last);
  }
  crew.processes.get("coder").kill("SIGCONT");
  finish.open();
  await crew.ended(request);
  expect(textsIn(crew, chat)).toEqual(WHOLE_JOB);
});

test("old steps are pruned by a bot that has only just started", async (context) => {
  const crew = await ownCrew(context, {
    apps: { lead: {} },
    files: { "crew.yaml": "retentionDays: 1\nlimits: {downAfterSeconds: 1}\n" },
  });
  const clock = { ...systemClock, now: () => Date.now() - 3 * 24 * 3_600_000 };
  const past = await openStore(join(crew.dir, "data"), { log: openLog("silent", []), clock });
  const run = sampleRun(runId(1));
  await past.put(run.id, "a step");
  await past.archive(run);
  await past.close();

  await crew.start();
  await logged(crew, /pruned the steps/);
  expect(existsSync(join(crew.dir, "data", "steps", run.id))).toBe(false);
  expect(await crew.store.archived(run.id)).toEqual(run);
});
