import { existsSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ChatMemory } from "../../../src/features/memory/chat-memory.js";
import { deleteChat } from "../../../src/runtime/delete-chat.js";
import { openStore } from "../../../src/store/lowdb/index.js";
import { escapeId } from "../../../src/store/names.js";
import { openLog } from "../../../src/support/log.js";
import { gate, setUpCrew, startCrew, until } from "../../support/in-process.js";
import { echo, never, textsIn } from "../faults/support.js";
import { DAY, filesWith, HOUR } from "./support.js";

test.each([
  ["steps", true],
  ["all", false],
])("with retentionScope %s, old texts and files are kept: %s", async (scope, kept) => {
  const settings = `cards: off\nretentionDays: 1\n${scope === "all" ? "retentionScope: all" : ""}`;
  const crew = await startCrew({ apps: { lead: {} }, files: { "crew.yaml": settings } });
  onTestFinished(() => crew.close());
  crew.script = echo;
  const [chat, linked] = [crew.group(), crew.group()];
  const { request, run } = await crew.ask(chat, "@队长 机密");
  await crew.ask(linked, "@队长 /whoami");
  const step = await crew.store.put(run.id, "a step");
  const inboxOf = ({ id }) => join("work", escapeId(id), "crew-inbox");
  const files = [`${inboxOf(chat)}/old.txt`, `${inboxOf(chat)}/new.txt`, "outside/old.txt"];
  for (const file of [...files, `work/${escapeId(linked.id)}/a`]) crew.write(file, "");
  symlinkSync(join(crew.dir, "outside"), join(crew.dir, inboxOf(linked)));
  utimesSync(join(crew.dir, files[1]), new Date(), new Date(Date.now() + 100 * DAY));

  await until(
    "the pruning",
    () => (crew.clock.advance(HOUR), crew.store.get(run.id, step).then(() => false, Boolean)),
  );
  const exists = () => files.map((file) => existsSync(join(crew.dir, file)));
  await until("the files", () => (crew.clock.advance(HOUR), exists()[0] === kept));
  expect(exists()).toEqual([kept, true, true]);
  expect(filesWith(join(crew.dir, "data"), /机密/).length > 0).toBe(kept);
  await crew.feishu.redeliver(request);
  expect(await crew.ignored(request)).toBe("it is a duplicate");
});

test("a chat is deleted beside a bot at work, and goes on afresh", async () => {
  const crew = await setUpCrew({ apps: { lead: {} }, files: { "crew.yaml": "cards: off" } });
  onTestFinished(() => crew.close());
  await crew.start();
  const chat = crew.group();
  const remember = (content) =>
    new ChatMemory(crew.store, chat.id).save({
      key: "k",
      content,
      class: "permanent",
      author: "a",
      requester: "b",
      at: 1,
    });
  await remember("login 机密");
  crew.script = echo;
  const finished = (await crew.ask(chat, "@队长 login 机密")).request;
  crew.script = never;
  const running = crew.feishu.say(chat, crew.ann, `@队长 ${"机密".repeat(300)}`);
  await until("the model call", () => crew.model.requests.length === 2);

  const store = await openStore(join(crew.dir, "data"), { log: openLog("silent", []) });
  const [reached, finish] = [gate(), gate()];
  const deleting = deleteChat(
    { features: [], store, clock: crew.clock },
    chat.id,
    () => (reached.open(), finish),
  );
  await crew.fastForward(reached);
  expect(crew.model.requests[1].signal.aborted).toBe(true);
  crew.script = echo;
  const meanwhile = crew.feishu.say(chat, crew.ann, "@队长 乙");
  await crew.feishu.idle();
  finish.open();
  expect(await deleting.finally(() => store.close())).toBe(2);
  await crew.fastForward(crew.ended(meanwhile));
  for (const request of [finished, running]) await crew.feishu.redeliver(request);

  await remember("login anew");
  expect((await crew.ask(chat, "@队长 login 丙")).calls[0].last).toContain("login anew");
  expect(textsIn(crew, chat)).toEqual(["答机密", "答乙", "答丙"]);
  expect(filesWith(crew.dir, /机密/)).toEqual([]);
});
