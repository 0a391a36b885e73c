import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Reactions } from "../../../src/runtime/ingress/reactions.js";
import { longText } from "../../e2e/long-text.js";
import { DAY, HOUR } from "../../e2e/loss/support.js";
import { gate, plan, startCrew, until } from "../../support/in-process.js";
import { parts } from "../../support/script.js";
import { scopes, votesOf } from "./support.js";

let crew;
beforeAll(async () => void (crew = await startCrew({ apps: { lead: { scopes }, coder: { scopes } } })));
afterAll(() => crew.close());

test("each person has one vote on a split answer, which costs no call and can be taken back", async () => {
  const { feishu, model, ann, bo } = crew;
  crew.script = parts({ lead: [plan(["coder", "写接口"]), longText(20_000)] });
  const { request, run, posts } = await crew.ask(crew.group(), "@队长 群内协作 做登录");
  const [task, report, first, second] = posts;
  await feishu.idle();
  const [calls, modelCalls] = [feishu.calls.length, model.requests.length];
  feishu.setFaults({ duplicateEvent: 1 });
  onTestFinished(() => feishu.setFaults({}));

  for (const message of [request, task, report]) feishu.react(message, bo, "ThumbsDown");
  feishu.react(first, bo, "SMILE");
  expect(await votesOf(crew, run)).toEqual([0, 0]);
  for (const part of [first, second]) feishu.react(part, ann, "ThumbsDown");
  feishu.react(second, bo, "THUMBSUP");
  expect(await votesOf(crew, run)).toEqual([1, 1]);
  for (const part of [first, second]) feishu.removeReaction(part, ann, "ThumbsDown");
  expect(await votesOf(crew, run)).toEqual([1, 0]);
  expect([feishu.calls.length, model.requests.length]).toEqual([calls, modelCalls]);
  expect(crew.logs.filter(({ eventType }) => eventType?.includes("reaction"))).toEqual([]);
});

test("a person without a union_id is counted once, though each bot has another id for them", async () => {
  crew.script = () => "好";
  const { run, answer } = await crew.ask(crew.group(), "@队长 你好");
  for (const app of Object.values(crew.apps)) {
    const event = {
      message_id: answer.id,
      reaction_type: { emoji_type: "THUMBSUP" },
      operator_type: "user",
      user_id: { open_id: crew.feishu.openId(app, crew.bo) },
      action_time: "1",
    };
    const header = { event_type: "im.message.reaction.created_v1" };
    expect(await crew.feishu.push(app, { schema: "2.0", header, event })).toBe(200);
  }
  expect(await votesOf(crew, run)).toEqual([1, 0]);
});

test("a streaming answer takes votes while its run is live, also after a restart, and once it is archived", async () => {
  const { feishu, ann, bo } = crew;
  const chat = crew.group({ bots: ["lead"] });
  crew.script = () => "好"; // A model's first reply is held back, since it may start inside reasoning.
  const earlier = await crew.ask(chat, "@队长 你好");
  feishu.react(earlier.answer, bo, "THUMBSUP");
  const [middle, end] = [gate(), gate()];
  const pieces = Array.from({ length: 200 }, gate);
  crew.script = () => ({ pieces: ["开头", ...pieces, middle] });
  const request = feishu.say(chat, ann, "@队长 写篇长文");
  const drip = pieces.values();
  const run = await until("the card's record", async () => {
    crew.clock.advance(500);
    drip.next().value?.open("字");
    const live = await crew.live(request);
    return live?.cards.stream?.messageId && live;
  });
  const [card] = feishu.cards(chat);
  feishu.react(card, ann, "ThumbsDown");
  expect(await votesOf(crew, run)).toEqual([0, 1]);

  await crew.kill("lead");
  crew.script = () => end;
  await crew.start("lead");
  feishu.react(card, bo, "THUMBSUP");
  expect(await votesOf(crew, run)).toEqual([1, 1]);

  end.open("结尾");
  await crew.fastForward(crew.ended(request));
  feishu.removeReaction(card, ann, "ThumbsDown");
  expect(await votesOf(crew, run)).toEqual([1, 0]);
});

test("a reaction on any other message costs one look-up, and a failing store leaves it unacknowledged", async () => {
  const used = [];
  const store = new Proxy(crew.store, { get: (real, name) => (used.push(name), real[name]) });
  const reactions = new Reactions({ store, features: [] });
  await reactions.receive({ messageId: "om_first" });
  used.length = 0;
  await reactions.receive({ messageId: "om_second" });
  expect(used).toEqual(["archivedByMessage"]);

  crew.script = () => "好";
  const { answer, run } = await crew.ask(crew.group(), "@队长 你好");
  // A folder in the place of the document makes its write fail.
  crew.write(
    `data/chats/${run.place.chat}/votes.${new Date(run.createdAt).toISOString().slice(0, 10)}.json/x`,
    "",
  );
  crew.feishu.react(answer, crew.ann, "THUMBSUP");
  await crew.feishu.idle();
  const refusals = crew.logs.filter(({ message }) => message === answer.id).map(({ msg }) => msg);
  expect(refusals).toContain("event left for Feishu to deliver again");
});

test("votes go with a chat's data and with a run's texts, and do not come back", async () => {
  const files = { "crew.yaml": "cards: off\nretentionDays: 1\nretentionScope: all" };
  const own = await startCrew({ apps: { lead: { scopes } }, files });
  onTestFinished(() => own.close());
  const asked = [await own.ask(own.group(), "@队长 一"), await own.ask(own.group(), "@队长 二")];
  const all = () => Promise.all(asked.map(({ run }) => votesOf(own, run)));
  for (const { answer } of asked) own.feishu.react(answer, own.ann, "ThumbsDown");
  expect((await all()).join(" ")).toBe("0,1 0,1");

  await own.store.deleteChat(asked[0].run.place.chat, []);
  expect((await all()).join(" ")).toBe("0,0 0,1");
  own.clock.advance(DAY);
  await until(
    "the erasure",
    async () => (own.clock.advance(HOUR), (await own.store.archived(asked[1].run.id)).erased),
  );
  for (const { answer } of asked) own.feishu.react(answer, own.bo, "ThumbsDown");
  expect((await all()).join(" ")).toBe("0,0 0,0");
});
