import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { arrows, gate, setUpCrew, startCrew, until } from "../support/in-process.js";
import { JOB, killAtPost, oneTask, PAIR, posted, postsIn } from "./faults/support.js";
import { longText } from "./long-text.js";

describe("long posts", () => {
  let crew;
  beforeAll(async () => {
    crew = await startCrew({ apps: PAIR, files: { "crew.yaml": "language: en\ncards: off" } });
  });
  afterAll(() => crew.close());

  const [FIVE_POSTS, TOO_LONG] = [longText(60_000), longText(100_000)];
  const textOf = ({ file }) => Buffer.from(file.bytes).toString();
  const rateLimit = (when) => crew.feishu.failNext({ route: "send", code: 230020, times: Infinity, when });

  test("five posts go as they are", async () => {
    crew.script = () => FIVE_POSTS;
    const { posts } = await crew.ask(crew.group(), "@队长 write");
    expect(posts.map(({ type }) => type)).toEqual(Array(5).fill("post"));
  });

  test("past five, a report and an answer each go as their start and a file, and what failed stays in the chat", async () => {
    const worker = ({ step }) => (step === 0 ? { text: TOO_LONG, finish: "length" } : { status: 401 });
    crew.script = (request) =>
      request.bot === "lead" && request.step > 0 ? TOO_LONG : oneTask(worker)(request);
    const { posts } = await crew.ask(crew.group(), JOB);
    expect(arrows(posts.filter(({ file }) => !file))).toEqual(["队长→开发", "开发→队长", "队长→安然"]);
    expect(posts).toHaveLength(5);
    for (const { text } of posts.slice(1).filter(({ file }) => !file))
      expect(text).toMatch(
        new RegExp(`${TOO_LONG.slice(0, 50)}[^]*API key is not valid[^]*follows as a file`),
      );
    expect(posts.filter(({ file }) => file).map((post) => textOf(post).startsWith(TOO_LONG))).toEqual([
      true,
      true,
    ]);
  });

  test("many tables count as many posts", async () => {
    const tables = longText(1500)
      .split("\n")
      .map((line) => `| a | b |\n|---|---|\n| ${line} | x |`);
    crew.script = () => tables.join("\n\n");
    const { posts } = await crew.ask(crew.group(), "@队长 write");
    expect(posts.map(({ type }) => type)).toEqual(["post", "file"]);
  });

  test("a crash while the file is sent posts it once", async () => {
    const chat = crew.group();
    crew.script = () => TOO_LONG;
    const killed = killAtPost(crew, "lead", { test: () => postsIn(crew, chat).some(({ file }) => file) });
    const request = crew.feishu.say(chat, crew.ann, "@队长 write");
    await killed;
    await crew.start("lead");
    await crew.ended(request);
    expect(postsIn(crew, chat).map(({ type }) => type)).toEqual(["post", "file"]);
    expect(textOf(postsIn(crew, chat)[1])).toBe(TOO_LONG);
  });

  test.each([
    ["a missing scope", { route: "upload-file", code: 99991672 }],
    ["a fault that lasts", { route: "upload-file", status: 500 }],
    ["a refusal of the message", { route: "send", code: 230001, when: (body) => body.msg_type === "file" }],
  ])("after %s, a line says where the text is", async (_, failure) => {
    onTestFinished(crew.feishu.failNext({ ...failure, times: Infinity }));
    crew.script = () => TOO_LONG;
    const { posts, run } = await crew.fastForward(crew.ask(crew.group(), "@队长 write"));
    expect(posts).toHaveLength(2);
    expect(posts[1].text).toContain(`feishu-crew runs ${run.id}`);
  });

  test.each([
    ["the rest of an answer", FIVE_POSTS, 2],
    ["an answer's file", TOO_LONG, 1],
    ["an answer that has not begun", FIVE_POSTS, 0],
  ])("a stop drops %s, after its run has ended", async (_, text, count) => {
    const chat = crew.group();
    crew.script = () => text;
    const lift = rateLimit(() => postsIn(crew, chat).length >= count);
    const request = crew.feishu.say(chat, crew.ann, "@队长 write");
    await until(
      "the rate limit",
      async () => Object.values((await crew.store.read(chat.id)).outbox)[0]?.notBefore,
    );
    const stop = crew.feishu.say(chat, crew.ann, "@队长 停");
    await crew.ended(request);
    lift();
    await crew.fastForward(crew.ended(stop));
    expect(postsIn(crew, chat).slice(count)).toMatchObject([{ text: "Requests stopped: 1." }]);
  });

  test("a stop cuts a report short, and its answer does not post that report again", async () => {
    const chat = crew.group();
    const never = gate();
    crew.script = (request) =>
      request.bot === "lead" && request.step > 0 ? never : oneTask(() => FIVE_POSTS)(request);
    const lift = rateLimit(() => postsIn(crew, chat).length >= 2);
    const request = crew.feishu.say(chat, crew.ann, JOB);
    await until(
      "the rate limit",
      async () => Object.values((await crew.store.read(chat.id)).outbox)[0]?.notBefore,
    );
    await crew.ended(crew.feishu.say(chat, crew.ann, "@队长 停"));
    lift();
    await crew.fastForward(crew.ended(request));
    expect(arrows(postsIn(crew, chat))).toEqual(["队长→开发", "开发→队长", "队长→安然", "队长→"]);
    expect(postsIn(crew, chat)[2].text).toMatch(/安然 stopped it/);
  });
});

test("one person's many requests hold up neither another chat nor another person, nor fill the queue for them", async () => {
  const crew = await setUpCrew({
    apps: { lead: {} },
    files: { "crew.yaml": "limits: {concurrentTurns: 1, queuedTasks: 3}" },
  });
  onTestFinished(() => crew.close());
  await crew.start();
  const [busy, finish, order] = [crew.group(), gate(), []];
  crew.script = async ({ last }) => {
    const word = /(\S+)\n<\/message>(?:\n<sent .*)?[^<]*$/.exec(last)[1];
    order.push(word);
    if (word === "a1") await finish;
    return "好的";
  };
  const requests = [];
  for (const word of ["a1", "a2", "a3", "a4", "b1"]) {
    requests.push(crew.feishu.say(busy, word === "b1" ? crew.bo : crew.ann, `@队长 ${word}`));
    await until("the request", () => crew.logs.find(({ messageId }) => messageId === requests.at(-1).id));
  }
  expect((await posted(crew, busy, /limits.queuedTasks/)).parent).toBe(requests[3].id);
  await crew.ask(crew.group(), "@队长 c1");
  finish.open();
  await Promise.all(requests.map((request) => crew.ended(request)));
  expect(order).toEqual(["a1", "c1", "b1", "a2", "a3"]);
});
