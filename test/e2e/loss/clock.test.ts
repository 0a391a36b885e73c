import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ChatMemory } from "../../../src/features/memory/chat-memory.js";
import { startCrew, until } from "../../support/in-process.js";
import { echo, presenceOf, textsIn, WITH_HISTORY } from "../faults/support.js";
import { DAY, HOUR, killAll, MINUTE, YEAR } from "./support.js";

async function startLead() {
  const files = { "crew.yaml": "cards: off\nretentionDays: 1" };
  const crew = await startCrew({ apps: { lead: WITH_HISTORY }, feishu: { redeliveryMs: [] }, files });
  onTestFinished(() => crew.close());
  crew.script = echo;
  return crew;
}

/** Lets time pass, and waits for the heartbeat that follows. */
async function pass(crew, ms) {
  crew.clock.advance(ms);
  const from = crew.clock.now() + crew.clock.errorMs();
  await until("a heartbeat", async () => {
    const { at } = await presenceOf(crew, "lead");
    return (at >= from && at < from + MINUTE) || crew.clock.advance(1000);
  });
}

test.each([
  ["minutes", 5 * MINUTE],
  ["years", 10 * YEAR],
])("a bot that died with its clock %s ahead catches up", async (_, jumpMs) => {
  const crew = await startLead();
  const chat = crew.group();
  await pass(crew, 5000);
  crew.clock.step(jumpMs);
  crew.feishu.say(chat, crew.ann, "闲聊");
  await crew.ask(chat, "@队长 /whoami");
  await pass(crew, 5000);
  await killAll(crew);

  crew.clock.step(-jumpMs);
  const request = crew.feishu.say(chat, crew.ann, "@队长 乙");
  crew.clock.advance(6 * MINUTE);
  await crew.start();
  await until("the answer", () => textsIn(crew, chat).includes("答乙"));
  expect((await crew.ended(request)).tasks.t0.report.status).toBe("done");
});

test("a bot that started with its clock ahead says that a request seems late, and works once the clock is right", async () => {
  const crew = await startLead();
  const chat = crew.group();
  await pass(crew, 5000);
  await killAll(crew);
  crew.feishu.say(chat, crew.ann, "@队长 乙");
  crew.clock.step(YEAR);
  await crew.start();
  await until("its position", async () => {
    await pass(crew, 5000);
    return (await presenceOf(crew, "lead")).heardUntil > crew.clock.now() + DAY;
  });
  await until("its answer", () => textsIn(crew, chat).some((text) => text.includes("请重新发送")));
  crew.clock.step(-YEAR);
  await pass(crew, 5000);
  expect((await crew.ask(chat, "@队长 乙")).answer.text).toBe("答乙");
});

test("a jump deletes no step and no memory, and both still go when their time has come", async () => {
  const crew = await startLead();
  const chat = crew.group();
  const { run } = await crew.ask(chat, "@队长 甲");
  const step = await crew.store.put(run.id, "a step");
  const memory = new ChatMemory(crew.store, chat.id);
  const at = crew.clock.now();
  await memory.save({ content: "raw result", class: "long-term", author: "a", requester: "b", at });
  const kept = async () => [
    await crew.store.get(run.id, step).catch(() => "pruned"),
    (await memory.list(at)).length,
  ];
  // A jump can only be told from a reading before it.
  await until("the first reading of the clock", async () => {
    await pass(crew, 5000);
    return existsSync(join(crew.dir, "data", "chats", "crew", "clock.all.json"));
  });

  crew.clock.step(YEAR);
  for (let hours = 0; hours < 3; hours++) await pass(crew, HOUR);
  await memory.save({ content: "new", class: "working", author: "a", requester: "b", at: at + YEAR });
  await memory.forget((await memory.list(at + YEAR))[0].key, at + YEAR);
  await killAll(crew);
  await crew.start();
  for (const ms of [5000, HOUR, 5000]) await pass(crew, ms);
  expect(await kept()).toEqual(["a step", 1]);

  crew.clock.step(-YEAR);
  await pass(crew, 8 * DAY);
  await until("the deletions", async () => {
    await pass(crew, HOUR);
    return (await kept()).join() === "pruned,0";
  });
});
