import type { PlaygroundOutcome } from "../../runtime/extensions/playground.js";
import type { PlaygroundContext } from "../../runtime/feature.js";
import { isRecord, parseJson } from "../../support/json.js";
import type { Bilingual } from "../../support/language.js";
import { scoped } from "../../support/scoped.js";
import { textAt } from "./payload.js";
import { HookQueue } from "./queue.js";
import { type Outcome, receive } from "./receive.js";
import { type Hook, triggersOf } from "./settings.js";

const EXAMPLE_PROMPT = { zh: "查明原因，给出处理建议", en: "Find the cause, and say what to do" };
const EXAMPLE_PAYLOAD = { title: "Disk usage on db-1 is at 95%" };
/** A forge or Sentry names the event in a header, so here the payload's `event` stands in. */
const EVENT_HEADER = /^x-\w+-event$|^sentry-hook-resource$/;

const NOTES: Record<Outcome, Bilingual> = {
  stored: {
    zh: "已保存，正在等待：等它的首次运行发出第一条消息，或等这个触发器的下一次运行（limits.triggerIntervalSeconds）。",
    en: "It is stored, and waits: for its first run's first post, or for the hook's next run (limits.triggerIntervalSeconds).",
  },
  duplicate: {
    zh: "它被视为先前一次推送的重发，所以不再运行。",
    en: "It counts as a second try of an earlier delivery, so it does not run again.",
  },
  filtered: {
    zh: "它不符合这个触发器的 `when`。",
    en: "The hook's `when` does not match it.",
  },
  ping: {
    zh: "它只是一次连通性测试。",
    en: "It is only a ping.",
  },
  "not-json": {
    zh: '内容必须是 JSON，例如 /fire alerts {"title": "磁盘已满"}。',
    en: 'The payload must be JSON, as in /fire alerts {"title": "disk full"}.',
  },
  full: {
    zh: "等待中的推送太多了。",
    en: "Too many deliveries are waiting.",
  },
};

/** The crew's hooks, all in the playground's group. A crew that has none gets an example. */
const queuesOf = scoped((context: PlaygroundContext) => {
  const { chat, crew } = context;
  const example: Hook = {
    name: "alerts",
    kind: "generic",
    chat,
    secret: "",
    prompt: EXAMPLE_PROMPT[crew.language],
    when: {},
    tools: [],
    mentionBots: true,
  };
  return (triggersOf(context)?.hooks ?? [example]).map((hook) => new HookQueue({ ...hook, chat }, context));
});

/** Delivers a payload as the hook's sender would, apart from the secret. */
export async function fire(
  name: string,
  payload: string,
  context: PlaygroundContext,
): Promise<PlaygroundOutcome> {
  const queues = queuesOf(context);
  const queue = queues.find(({ hook }) => hook.name === name);
  if (queue === undefined) {
    const names = queues.map(({ hook }) => hook.name).join(", ");
    const note = {
      zh: `请写 /fire 名称，后面跟任意 JSON。现有的触发器：${names}。`,
      en: `Write /fire NAME, then any JSON. The hooks: ${names}.`,
    };
    return { runs: [], note };
  }
  const fields = parseJson(payload);
  const event = (isRecord(fields) && textAt(fields, "event")) || "";
  const header = (wanted: string): string => (EVENT_HEADER.test(wanted) ? event : "");
  const outcome = await receive(queue, payload || JSON.stringify(EXAMPLE_PAYLOAD), header, context);
  const runs = await queue.startRuns();
  return runs.length > 0 ? { runs } : { runs, note: NOTES[outcome] };
}
