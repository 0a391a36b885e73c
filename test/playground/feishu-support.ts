import { createRequire } from "node:module";
import { expect, onTestFinished } from "vitest";
import { DEFAULT_SCOPES, HISTORY_SCOPES, startFeishu } from "../../src/playground/emulator/feishu/index.js";

export const lark = createRequire(import.meta.url)("@larksuiteoapi/node-sdk");
export const logger = { error() {}, warn() {}, info() {}, debug() {}, trace() {} };
export const READER_SCOPES = [...DEFAULT_SCOPES, ...HISTORY_SCOPES];

const EVENT_TYPES = [
  "im.message.receive_v1",
  "im.message.recalled_v1",
  "im.chat.member.bot.added_v1",
  "im.chat.member.bot.deleted_v1",
  "im.chat.updated_v1",
];

/** A group with Ann and two bots. Time stands still until the test moves `clock.now`. */
export async function setUp(options = {}) {
  const clock = { now: 1_800_000_000_000 };
  const feishu = await startFeishu({
    rateLimits: false,
    ackTimeoutMs: 30_000,
    now: () => clock.now,
    ...options,
  });
  onTestFinished(() => feishu.close());
  const lead = feishu.addApp({ name: "Lead" });
  const coder = feishu.addApp({ name: "Coder" });
  const ann = feishu.addPerson("Ann");
  const group = feishu.addGroup({ name: "Team", members: [ann, lead, coder] });
  return { feishu, clock, lead, coder, ann, group };
}

/** The SDK's client. Each call resolves to the answer's body, with `status` and `headers` if refused. */
export function apiOf(feishu, app) {
  const client = new lark.Client({ appId: app.id, appSecret: app.secret, domain: feishu.url, logger });
  const messages = client.im.v1.message;
  const create = (receive_id, data, receive_id_type = "chat_id") =>
    answerOf(messages.create({ params: { receive_id_type }, data: { receive_id, ...data } }));
  return {
    client,
    create,
    send: (chat, words, more = {}) => create(chat.id, { ...text(words), ...more }),
    reply: (message_id, words, more = {}) =>
      answerOf(messages.reply({ path: { message_id }, data: { ...text(words), ...more } })),
    get: (path, params = {}) =>
      answerOf(client.request({ method: "GET", url: `/open-apis/${path}`, params })),
    post: (path, data) => answerOf(client.request({ method: "POST", url: `/open-apis/${path}`, data })),
  };
}

function answerOf(call) {
  return call.catch((error) => {
    if (!error.response) throw error;
    const { status, headers, data } = error.response;
    return { status, headers, ...(typeof data === "object" ? data : {}) };
  });
}

export function text(words) {
  return { msg_type: "text", content: JSON.stringify({ text: words }) };
}

export function post(...rows) {
  return { msg_type: "post", content: JSON.stringify({ zh_cn: { content: rows } }) };
}

export function at(id, label = "someone") {
  return `<at user_id="${id}">${label}</at>`;
}

/** Starts the SDK's long connection. `handle` runs after each event has been added to `events`. */
export function openSocket(feishu, app, { handle = (_event): unknown => undefined, ...options } = {}) {
  const events = [];
  const hear = async (event) => {
    events.push(event);
    await handle(event);
  };
  const eventDispatcher = new lark.EventDispatcher({ logger }).register(
    Object.fromEntries(EVENT_TYPES.map((type) => [type, hear])),
  );
  const socket = new lark.WSClient({
    appId: app.id,
    appSecret: app.secret,
    domain: feishu.url,
    logger,
    ...options,
  });
  onTestFinished(() => socket.close({ force: true }));
  void socket.start({ eventDispatcher });
  return { socket, events, heard: () => events.map((event) => event.message.message_id) };
}

export async function connect(feishu, app, options = {}) {
  const before = feishu.connections(app);
  const opened = openSocket(feishu, app, options);
  await expect.poll(() => feishu.connections(app), { interval: 2 }).toBe(before + 1);
  return opened;
}
