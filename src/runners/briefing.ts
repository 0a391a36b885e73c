import { covers } from "../a2a/consent.js";
import { senderHeader } from "../a2a/reply.js";
import type { ModelMessage } from "../agent/model.js";
import type { Crew } from "../config/crew.js";
import type { Peers } from "../outbox/peers.js";
import { ROOT, type Run, type Task, taskOf } from "../run/state.js";
import type { Store } from "../store/store.js";
import { readText } from "../store/texts.js";
import { en } from "../view/en.js";
import { marked } from "../view/marked.js";
import type { Voice } from "../view/voice.js";
import { reasonText } from "../view/words.js";
import { recall } from "./conversation.js";
import { prompt } from "./prompts.js";

/** The key of the wait that tags in a reply make. A tool's wait has the key of its call. */
export const REPLY_WAIT = "reply";
export const CALL_WAIT = "call:";

export interface Sources {
  crew: Crew;
  store: Store;
  peers: Peers;
  voice: Voice;
}

/** What a turn starts with. */
export async function opening(run: Run, task: Task, sources: Sources): Promise<ModelMessage[]> {
  const { crew, store, voice, peers } = sources;
  const read = (text: Task["goal"]): Promise<string> => readText(store, run.id, text);
  const time = new Date(run.createdAt).toString().replace(/ \(.*/, "");
  const request = marked("message", { from: run.requester.name, time }, await read(taskOf(run, ROOT).input));
  if (task.via === "request") {
    const earlier = await recall(run, task.assignee, { store, voice, tokensMax: crew.limits.historyTokens });
    return [...earlier, { role: "user", content: request + consentLine(run, crew) }];
  }

  // Any other task starts fresh: the request, the task, and the reports that it depends on.
  const giver = taskOf(run, task.parent ?? ROOT).assignee;
  const found =
    task.via === "inside" ? undefined : await peers.senderOf(run.place.chat, giver, task.messageId);
  const name = voice.nameOf(giver);
  const body =
    task.via === "notice"
      ? marked("notice", { from: name }, `🔕仅通知 ${await read(task.input)}`)
      : marked("task", { from: name, title: task.title }, (await read(task.input)) || task.title);
  const goal = await read(task.goal);
  const content = [
    senderHeader(name, (found?.ok && found.value) || giver),
    body,
    "For context, the person's request:",
    request,
    ...(goal === "" ? [] : ["The whole job:", marked("message", { from: name }, goal)]),
    ...(task.needs.length === 0 ? [] : ["Reports that your task depends on:"]),
    ...(await Promise.all(task.needs.map((id) => reportBlock(run, taskOf(run, id), sources)))),
  ];
  return [{ role: "user", content: content.join("\n") }];
}

function consentLine({ consent, owner, place }: Run, crew: Crew): string {
  if (place.direct || crew.bots.length < 2 || consent === "all") return "";
  const allowed = crew.bots.filter((bot) => bot.id !== owner && covers(consent, bot.id)).map((bot) => bot.id);
  return `\n(Tags work for: ${allowed.join(", ") || "nobody"}.)`;
}

/** What the task's waits have brought, now that they are over. */
export function arrivals(run: Run, task: Task, sources: Sources): Promise<ModelMessage[]> {
  const messages = Object.entries(task.waits).map(async ([key, wait]): Promise<ModelMessage> => {
    const tasks = wait.tasks.map((id) => taskOf(run, id));
    const done = tasks.filter((ended) => ended.report?.status === "done").length;
    const content = [
      `Tasks: ${tasks.length} total, ${done} done, ${tasks.length - done} failed, 0 running, 0 pending.`,
      ...(await Promise.all(tasks.map((ended) => reportBlock(run, ended, sources)))),
      prompt("reports"),
    ].join("\n");
    return key === REPLY_WAIT
      ? { role: "user", content }
      : { role: "tool", callId: key.slice(CALL_WAIT.length), content };
  });
  return Promise.all(messages);
}

async function reportBlock(run: Run, task: Task, { store, voice }: Sources): Promise<string> {
  const { status, text, reason } = task.report ?? {};
  const body = [await readText(store, run.id, text), reason && `Not done: ${reasonText(en, reason)}`];
  const origin = { from: voice.nameOf(task.assignee), task: task.label, title: task.title, status };
  return marked("report", origin, body.filter(Boolean).join("\n"));
}
