// The second floor: four processes that make a collaboration's calls and synced writes, and do nothing else. They
// read nothing, take no lock, check nothing, keep no log and cannot recover.
import { randomUUID } from "node:crypto";
import { closeSync, fsync, mkdirSync, openSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { connect } from "./bare-client.js";

const LINE = "x".repeat(1000);
/** About the size of a bot's system prompt and tools. */
const PROMPT = "x".repeat(8000);

const [id, dir] = process.argv.slice(2);
const { feishu, ask, reply, listen } = connect(id);
const sync = promisify(fsync);
/** The lead's runs, by chat. */
const runs = new Map();

async function synced(path, flags, text) {
  const fd = openSync(path, flags);
  if (text) writeFileSync(fd, text);
  await sync(fd);
  closeSync(fd);
}

function commit(chat) {
  return synced(join(dir, chat, "journal"), "a", LINE);
}

async function replace(folder, name) {
  const temp = join(dir, randomUUID());
  await synced(temp, "wx", LINE);
  renameSync(temp, join(folder, name));
  await synced(folder, "r");
}

/** A model call, whose step and tokens are stored before the commit that names them. */
async function step(chat, text) {
  const answer = await ask(text, PROMPT);
  const folder = join(dir, chat);
  await Promise.all([
    synced(join(folder, randomUUID()), "wx", LINE),
    synced(folder, "r"),
    replace(dir, "spend"),
  ]);
  await commit(chat);
  return answer;
}

function call(path, data) {
  return feishu.request({ method: data ? "POST" : "GET", url: `/open-apis/im/v1/${path}`, data });
}

async function handOut({ chat_id: chat, message_id: request }) {
  mkdirSync(join(dir, chat));
  await call(`chats/${chat}/members`);
  await commit(chat);
  void call(`messages/${request}/reactions`, { reaction_type: { emoji_type: "OnIt" } });
  const { data } = await call(`chats/${chat}/members/bots`);
  const workers = data.items.filter(({ bot_name }) => bot_name !== "队长");
  runs.set(chat, { request, open: workers.length });
  await step(chat, "request");
  await Promise.all(workers.map(({ bot_id }) => reply(request, `<at user_id="${bot_id}"></at> task`)));
  await commit(chat);
}

async function work({ chat_id: chat, message_id: task }, lead) {
  await commit(chat);
  await step(chat, "task");
  await reply(task, `<at user_id="${lead}"></at> report`);
  await commit(chat);
}

async function finish(chat, { request }) {
  await commit(chat);
  await reply(request, await step(chat, "reports"));
  await commit(chat);
  await Promise.all(["run", "conversation"].map((name) => replace(join(dir, chat), name)));
  await commit(chat);
}

await listen(({ message, sender }) => {
  const run = runs.get(message.chat_id);
  if (sender.sender_type === "user") void handOut(message);
  else if (id !== "lead") void work(message, sender.sender_id.open_id);
  else if (--run.open === 0) void finish(message.chat_id, run);
});
