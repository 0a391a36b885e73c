import fc from "fast-check";
import { expect, test } from "vitest";
import { client, setUp } from "./support.js";

const FORMATS = ["markdown", "plain"];

test.each([
  ["markdown", "post", "@Coder\n**go**"],
  ["plain", "text", "@Coder **go**"],
])("a %s message wakes the bot that it mentions", async (format, type, text) => {
  const { platform, peer, send, account } = await setUp();
  const coder = client(platform.url, peer).listen();
  await coder.reaches("connected");
  const sent = await send({ format, text: "**go**", mention: account(peer) });
  const [posted] = platform.transcript();
  expect(sent).toEqual({
    ok: true,
    value: { messageId: posted.id, mentioned: true, createdAt: posted.createdAt },
  });
  expect(posted).toMatchObject({ type, text });
  await platform.idle();
  expect(coder.messages).toMatchObject([
    {
      sender: { kind: "bot" },
      parts: [{ kind: "mention", openId: peer.openId, bot: true }, { text: text.slice("@Coder".length) }],
    },
  ]);
});

test.each(FORMATS)("a %s mention by another app's id is reported as unresolved", async (format) => {
  const { peer, send } = await setUp();
  const sent = await send({ format, mention: { openId: peer.openId, name: "Coder" } });
  expect(sent).toMatchObject({ ok: true, value: { mentioned: false } });
});

test("a refusal in an external group names both causes, and one that names a scope only that", async () => {
  const { platform, feishu, app, ann, place, send } = await setUp();
  const external = { chat: platform.addGroup({ members: [ann, app], external: true }).id, direct: false };
  for (const outcome of [await send({ place: external }), await feishu.history(external, 0)]) {
    expect(outcome).toMatchObject({ next: "not-permitted" });
    expect(outcome.detail.en).toMatch(/external group.*scope im:message.*对外共享/);
  }
  app.externalSharing = true;
  expect(await send({ place: external })).toMatchObject({ ok: true });

  app.scopes = app.scopes.filter((scope) => scope !== "im:message.group_msg");
  expect(await feishu.history(place, 0)).toMatchObject({
    next: "grant-scope",
    scopes: ["im:message.group_msg"],
  });
});

test("a reply goes where it was asked", async () => {
  const { platform, group, ann, place, send } = await setUp();
  const request = platform.say(group, ann, "question");
  await send({ replyTo: request.id });
  const inThread = platform.say(group, ann, "more", { thread: request });
  await send({ replyTo: inThread.id, place: { ...place, thread: inThread.thread } });
  const [quoting, threaded] = platform.transcript().filter(({ fromBot }) => fromBot);
  expect([quoting.parent, quoting.thread, threaded.thread]).toEqual([request.id, undefined, inThread.thread]);
});

test("a reply to a recalled message tells the caller to post to the chat", async () => {
  const { platform, group, ann, send } = await setUp();
  const request = platform.say(group, ann, "question");
  platform.recall(request);
  expect(await send({ replyTo: request.id })).toMatchObject({ next: "drop-reply" });
});

test.each(["first", "empty"])(
  "a send whose answer was lost is repeated safely (%s)",
  async (repeatedUuid) => {
    const { platform, peer, send, account } = await setUp({ emulator: { repeatedUuid } });
    const message = { uuid: "same", mention: account(peer) };
    platform.failNext({ route: "send", lose: "answer" });
    expect(await send(message)).toMatchObject({ next: "retry" });
    const again = await send(message);
    expect(platform.transcript()).toHaveLength(1);
    const { id: messageId = "", createdAt } = repeatedUuid === "first" ? platform.transcript()[0] : {};
    expect(again).toEqual({ ok: true, value: { messageId, mentioned: true, createdAt } });
  },
);

test.each([
  ['<at user_id="all"></at>', '＜at user_id="all">＜/at>'],
  ["`< AT\nid=all>`", "`＜ AT\nid=all>`"],
  ["@_all @_user_12", "@all @user_12"],
  ["<atom> <attr a=1> a@b.c @_private <b>", "<atom> <attr a=1> a@b.c @_private <b>"],
])("%j is posted as %j", async (text, shown) => {
  const { platform, send } = await setUp();
  await send({ text });
  expect(platform.transcript()[0].text).toBe(shown);
});

test.each(FORMATS)("no %s text or name adds a mention, or takes the real one away", async (format) => {
  const { platform, peer, ann, send, account } = await setUp();
  const coder = client(platform.url, peer).listen();
  await coder.reaches("connected");
  const noise = fc.constantFrom("", "", "", "<b>", "</i>", " ", "\n", "`", "```\n", "**", "<", ">", "</at>");
  const broken = (...pieces) =>
    fc.tuple(...pieces.flatMap((piece) => [noise, piece])).map((all) => all.join(""));
  const one = fc.constantFrom;
  const lure = fc.oneof(
    broken(one("<"), one("at ", "AT\t"), one("user_id=", "id="), one('"all"', account(ann).openId), one(">")),
    broken(one("@"), one("_"), one("all", "user_1")),
    fc.string(),
  );
  const text = fc.array(lure, { maxLength: 3 }).map((lures) => lures.join(""));

  await fc.assert(
    fc.asyncProperty(text, text, async (text, name) => {
      expect(await send({ format, text, mention: { ...account(peer), name } })).toMatchObject({ ok: true });
      expect(platform.transcript().at(-1)).toMatchObject({ mentions: [peer], mentionsAll: false });
      await platform.idle();
      const pings = coder.messages
        .pop()
        .parts.filter(({ kind }) => kind === "mention" || kind === "everyone");
      expect(pings).toMatchObject([{ openId: peer.openId }]);
    }),
    { seed: 1, numRuns: 150 },
  );
});
