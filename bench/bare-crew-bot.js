// The second floor: the least that four processes on these libraries pay for a collaboration. Each syncs one line
// for what it receives and one for what it will post, as any crew must that loses nothing. It has no prompts, no
// tools, no shared state and no recovery.
import { open } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "./bare-client.js";

const [id, dir] = process.argv.slice(2);
const journal = await open(join(dir, `${id}.jsonl`), "a");
/** The lead's runs, by chat. */
const runs = new Map();

async function record(value) {
  await journal.write(`${JSON.stringify(value)}\n`);
  await journal.sync();
}

async function recordedReply(text) {
  const answer = await ask(text);
  await record(answer);
  return answer;
}

async function handOut({ chat_id, message_id, content }) {
  const url = `/open-apis/im/v1/chats/${chat_id}/members/bots`;
  const [{ data }] = await Promise.all([feishu.request({ method: "GET", url }), recordedReply(content)]);
  const workers = data.items.filter(({ bot_name }) => bot_name !== "队长");
  runs.set(chat_id, { message_id, open: workers.length });
  await Promise.all(workers.map(({ bot_id }) => reply(message_id, `<at user_id="${bot_id}"></at> task`)));
}

async function receive({ message, sender }) {
  if (sender.sender_type === "user") return handOut(message);
  if (id !== "lead") {
    await recordedReply("task");
    return reply(message.message_id, `<at user_id="${sender.sender_id.open_id}"></at> report`);
  }
  const run = runs.get(message.chat_id);
  if (--run.open === 0) await reply(run.message_id, await recordedReply("reports"));
}

const { feishu, ask, reply, listen } = connect(id);
await listen(async (event) => {
  await record(event);
  void receive(event);
});
