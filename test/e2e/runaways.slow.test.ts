// Each bound on a runaway, through real bot processes.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { changeSchedules } from "../../src/features/schedules/list.js";
import { gate, setUpCrew, until } from "../support/crew.js";
import { call, calls, postIn, use } from "../support/script.js";
import { killAtPost, PAIR, postsIn } from "./faults/support.js";
import { longText } from "./long-text.js";

let crew, feishu, admin;
beforeAll(async () => {
  crew = await setUpCrew({ apps: PAIR });
  ({ feishu } = crew);
  admin = feishu.addPerson("管理员");
  // The sandbox has tests of its own, and is not on every machine.
  const settings = { admins: [admin.unionId], language: "en", cards: false, sandbox: false };
  crew.write("crew.yaml", JSON.stringify({ ...settings, limits: { concurrentCommands: 1 } }));
  await crew.start();
});
afterAll(() => crew.close());

function newPerson(...chats) {
  const person = feishu.addPerson("路人");
  for (const chat of chats) feishu.join(chat, person);
  return person;
}

test("the default cap holds over bots and a kill -9, pauses its person's schedule, and can be lifted", async () => {
  const chat = crew.group();
  const from = newPerson(chat);
  feishu.join(chat, admin);
  await use(crew, chat, [call("schedule_add", { text: "report", cron: "0 9 * * *" })], { from });
  crew.script = () => ({ text: "spent", tokens: 10_000_000 });
  await crew.ask(chat, "@开发 one", { from, owner: "coder" });
  const killed = killAtPost(crew, "lead", /spent/);
  feishu.say(chat, from, "@队长 two");
  await killed;
  const failedRuns = ["a", "b", "c", "d"];
  await changeSchedules(crew.store, chat.id, (each) => ({
    ...each,
    cron: "* * * * *",
    nextAt: 0,
    failedRuns,
  }));
  const before = crew.model.requests.length;
  await crew.start("lead");

  await postIn(crew, chat, /is paused.*\/resume s1/);
  const { answer } = await crew.ask(chat, "@开发 three", { from, owner: "coder" });
  expect(answer.text).toMatch(/20,000,000 tokens.*tokensPerPersonPerDay/);
  expect(crew.model.requests).toHaveLength(before);
  const warnings = () =>
    Object.values(crew.apps).flatMap((app) => feishu.transcript(feishu.directChat(admin, app)));
  await until("the warning", () => warnings().length > 0);
  await crew.ask(chat, `@队长 ${/`(\/budget lift \S+)`/.exec(answer.text)[1]}`, { from: admin });
  expect((await crew.ask(chat, "@开发 four", { from, owner: "coder" })).calls).toHaveLength(1);
  expect(warnings()).toHaveLength(1);
});

test("a reply past the size limit is dropped, is not asked for again, and is counted", async () => {
  const chat = crew.group();
  crew.script = () => ({ ...calls(call("write", "x".repeat(13 * 2 ** 20))), ending: "stall" });
  const asked = await crew.ask(chat, "@队长 go on", { from: newPerson(chat) });
  expect(asked.calls.length, `The answer was: ${asked.answer.text}`).toBe(1);
  expect(asked.answer.text).toMatch(/size limit/);
  expect(asked.run.tasks.t0.tokens).toBeGreaterThan(3_000_000);
});

test("a long answer goes as its start and a file, and a stop drops what waits", async () => {
  const [chat, text] = [crew.group(), longText(300_000)];
  crew.script = () => text;
  const { posts } = await crew.ask(chat, "@队长 write");
  expect(posts.map(({ file }) => file && Buffer.from(file.bytes).toString() === text)).toEqual([
    undefined,
    true,
  ]);

  const lift = feishu.failNext({ route: "upload-file", code: 99991400, times: Infinity });
  const request = feishu.say(chat, crew.ann, "@队长 write again");
  await until(
    "the rate limit",
    async () => Object.values((await crew.store.read(chat.id)).outbox)[0]?.notBefore,
  );
  await crew.ask(chat, "@队长 停");
  await crew.ended(request);
  lift();
  expect(
    postsIn(crew, chat)
      .slice(2)
      .map(({ type }) => type),
  ).toEqual(["post", "post"]);
});

test("slow commands in one chat hold up no other, whose many searches all get their result", async () => {
  const [busy, other] = [crew.group(), crew.group()];
  const asked = [gate(), gate()];
  let count = 0;
  const wait = calls(call("bash", { command: "echo x >> begun; until test -e go; do sleep 0.05; done" }));
  crew.script = ({ step }) => (step === 0 ? (asked[count++].open(), wait) : "done");
  const requests = asked.map((_, n) => feishu.say(busy, crew.ann, `@开发 wait ${n}`));
  await Promise.all(asked);
  await until("a command", () => existsSync(join(crew.dir, "work", busy.id, "begun")));

  const searches = Array.from({ length: 12 }, (_, n) => call("grep", { pattern: `needle|${n}x` }));
  const made = [call("bash", { command: "echo needle > hay" }), ...searches];
  const results = await use(crew, other, made, { owner: "coder", from: crew.bo });
  expect(results.slice(1)).toEqual(searches.map(() => expect.stringContaining("hay")));
  expect(readFileSync(join(crew.dir, "work", busy.id, "begun"), "utf8")).toBe("x\n");
  crew.write(`work/${busy.id}/go`, "");
  await Promise.all(requests.map((request) => crew.ended(request, "coder")));
});

test("a bot refuses a crew.yaml of nested aliases", async () => {
  const level = (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`;
  crew.write("crew.yaml", ["a0: &a0 [x]", ...Array.from({ length: 12 }, level)].join("\n"));
  await crew.kill("coder");
  await expect(crew.start("coder")).rejects.toThrow(/crew.yaml.*alias too many/);
});
