import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { gate, customServer, sample, setUp } from "./support.js";

const KEYS = { encryptKey: "an-encrypt-key", verificationToken: "a-verification-token" };
const transportOn = (port) => ({ kind: "webhook", host: "127.0.0.1", port });

async function webhook({ keys = KEYS, onMessage, ...options } = {}) {
  const setup = await setUp({ credentials: keys, transport: transportOn(0), ...options });
  const listening = setup.listen(onMessage);
  await listening.reaches("connected");
  const { port } = setup.logs.find(({ msg }) => msg === "webhook listening").address;
  const url = `http://127.0.0.1:${port}/webhook/event`;
  setup.app.webhook = { url, ...keys };
  return { ...setup, ...listening, post: (body, headers) => fetch(url, { method: "POST", body, headers }) };
}

function signed(body) {
  return {
    "x-lark-request-timestamp": "1",
    "x-lark-request-nonce": "2",
    "x-lark-signature": createHash("sha256").update(`12${KEYS.encryptKey}${body}`).digest("hex"),
  };
}

describe("the samples", () => {
  const keysOf = (encrypted) => ({
    encryptKey: encrypted.encrypt_key,
    verificationToken: encrypted.verification_token,
  });

  test("the challenge is answered, encrypted or not", async (context) => {
    const encrypted = sample(context, "webhook-encrypted");
    const plain = sample(context, "webhook-challenge");
    const { post } = await webhook({ keys: keysOf(encrypted) });
    for (const body of [JSON.stringify(plain), encrypted.challenge.raw_body]) {
      expect(await (await post(body, encrypted.challenge.headers)).json()).toEqual({
        challenge: plain.challenge,
      });
    }
  });

  test("the event is taken with its signature, and only byte for byte", async (context) => {
    const encrypted = sample(context, "webhook-encrypted");
    const { raw_body: body, headers } = encrypted.event;
    const { post, messages } = await webhook({ keys: keysOf(encrypted) });
    expect((await post(`${body} `, headers)).status).toBe(401);
    expect((await post(body)).status).toBe(401);
    expect((await post(body, headers)).status).toBe(200);
    expect(messages).toMatchObject([{ id: sample(context, "text-mentions").event.message.message_id }]);
  });
});

test("a long Chinese message arrives whole, and comes again when it was not stored", async () => {
  const { platform, group, ann, messages } = await webhook({
    emulator: { redeliveryMs: [1] },
    webhookBodyBytes: 2_000_000,
    onMessage: () => Promise.reject(new Error("The disk is full.")),
  });
  const text = "飞书".repeat(24_000);
  platform.say(group, ann, `@Lead ${text}`);
  await expect.poll(() => messages.map(({ parts }) => parts[1].text.trim() === text)).toEqual([true, true]);
});

const unused = (token) => `{ "header": { "event_type": "other", "token": "${token}" } }`;

test.each([
  ["a signed event with odd spacing", unused(KEYS.verificationToken), true, 200],
  ["an unsigned event", unused(KEYS.verificationToken), false, 401],
  ["a wrong token", unused("wrong"), true, 401],
  ["a challenge with a wrong token", '{"type":"url_verification","challenge":"c","token":"x"}', false, 401],
  ["an unsigned body that does not decrypt", '{"encrypt":"AAAA"}', false, 401],
  ["a signed body that does not decrypt", '{"encrypt":"AAAA"}', true, 400],
  ["garbage", "<html>", false, 400],
  ["no body", "", false, 400],
  ["a body over the limit", " ".repeat(100_001), true, 413],
])("%s", async (_, body, sign, status) => {
  const { post, messages, logs } = await webhook();
  const response = await post(body, sign ? signed(body) : {});
  expect(response.status).toBe(status);
  expect(messages).toEqual([]);
  expect(logs.at(-1).reason).toBeTypeOf("string");
  expect(JSON.stringify([logs, await response.json()])).not.toMatch(/an-encrypt-key|a-verification-token/);
});

test("the token is optional", async () => {
  const { post } = await webhook({ keys: { encryptKey: KEYS.encryptKey } });
  expect((await post(unused("any"), signed(unused("any")))).status).toBe(200);
});

test("while it listens, lastFrameAt is now", async () => {
  const { connection, skip } = await webhook();
  const later = Date.now() + skip(3_600_000);
  expect(connection.link().lastFrameAt).toBeGreaterThanOrEqual(later);
});

test("closing answers the event under way, and then frees the port", async () => {
  const stored = gate();
  const { platform, group, ann, connection, messages, post } = await webhook({
    timing: { closeMs: 30_000 },
    onMessage: () => stored.opened,
  });
  const message = {
    message_id: "m",
    chat_id: group.id,
    chat_type: "p2p",
    create_time: "1",
    message_type: "image",
    content: "{}",
  };
  const sender = { sender_type: "user", sender_id: { open_id: ann.unionId } };
  const header = { event_type: "im.message.receive_v1", token: KEYS.verificationToken };
  const body = JSON.stringify({ header, event: { sender, message } });
  const answer = post(body, signed(body));
  await expect.poll(() => messages).toHaveLength(1);
  const closed = connection.close();
  await expect(post("{}")).rejects.toThrow("fetch failed");
  stored.open();
  await closed;
  expect((await answer).status).toBe(200);
  expect(platform.calls).toEqual([]);
});

test("it refuses to run without an encrypt key", async () => {
  const { links, reaches } = (await setUp({ transport: transportOn(0) })).listen();
  await reaches("failed");
  expect(links).toMatchObject([{ state: "failed", detail: { en: expect.stringContaining("ENCRYPT_KEY") } }]);
});

test("a port that is taken fails the link", async () => {
  const { port } = await customServer(() => ({}));
  const { links, reaches } = (await setUp({ credentials: KEYS, transport: transportOn(port) })).listen();
  await reaches("failed");
  expect(links).toMatchObject([
    { state: "failed", detail: { en: expect.stringContaining(`127.0.0.1:${port}`) } },
  ]);
});
