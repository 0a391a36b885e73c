import { z } from "zod";
import { type Bilingual, inLanguage, type Language } from "../support/language.js";
import { bilingualSchema, type Text, textSchema } from "./report.js";
import { type Content, contentSchema } from "./schemas/post.js";
import { type Answer, answerSchema, askSchema } from "./schemas/question.js";

const kindSchema = z.enum(["task", "message", "tool", "rule"]);
const eventSchema = z.object({ at: z.number(), task: z.string() });

/** An entry of a run's log. An event has a type of its own only if code reads it; the rest are notes. */
export const runEventSchema = z.discriminatedUnion("type", [
  eventSchema.extend({ type: z.literal("started"), cause: z.enum(["first", "resumed", "crash"]) }),
  eventSchema.extend({ type: z.literal("unblocked") }),
  eventSchema.extend({ type: z.literal("released") }),
  eventSchema.extend({ type: z.literal("waiting"), tasks: z.array(z.string()) }),
  eventSchema.extend({ type: z.literal("asked"), who: askSchema.shape.who, code: z.string() }),
  eventSchema.extend({ type: z.literal("answered"), code: z.string(), answer: answerSchema }),
  /** Holds the content, because the outbox drops a post once it is sent. */
  eventSchema.extend({ type: z.literal("posted"), sender: z.string(), content: contentSchema }),
  /** Tags in a reply that were posted as plain names. `names` is a list for display. */
  eventSchema.extend({ type: z.literal("tags-ignored"), names: z.string() }),
  /** Only displayed. `said` is the requester's message, if one caused it. */
  eventSchema.extend({
    type: z.literal("note"),
    kind: kindSchema,
    text: bilingualSchema,
    said: textSchema.optional(),
  }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

/** An event without its time and task. */
export type EventDetails<E = RunEvent> = E extends RunEvent ? Omit<E, "at" | "task"> : never;

/** An event in words, as `runs <id>` and the console show it. */
export interface LogLine {
  at: number;
  task: string;
  kind: z.infer<typeof kindSchema>;
  text: string;
}

/** A line that is only displayed. */
export type LogNote =
  | { kind: "rule"; text: Bilingual }
  | { kind: Exclude<LogLine["kind"], "rule">; text: string };

const STARTS = {
  first: { zh: "开始", en: "started" },
  resumed: { zh: "继续", en: "resumed" },
  crash: { zh: "崩溃后继续", en: "resumed after a crash" },
};

const ANSWERS_ZH: Record<Answer["kind"], string> = {
  text: "已回答",
  approved: "已批准",
  "approved-for-run": "本次运行内均批准",
  refused: "已拒绝",
  expired: "已过期",
  "not-posted": "未能发出",
  lapsed: "已失效",
};

const POSTS_ZH: Record<Content["kind"], string> = {
  task: "任务",
  report: "汇报",
  answer: "答复",
  remark: "说明",
  file: "文件",
  chart: "图表",
  reminder: "提醒",
  "call-off": "取消通知",
  "follow-up": "跟进消息",
  down: "停机通知",
  question: "提问",
  "asked-admins": "“已请管理员审批”的通知",
};

export function logLineOf(event: RunEvent, language: Language): LogLine {
  const line = (kind: LogLine["kind"], text: Bilingual | string): LogLine => ({
    at: event.at,
    task: event.task,
    kind,
    text: inLanguage(text, language),
  });
  switch (event.type) {
    case "started":
      return line("task", STARTS[event.cause]);
    case "unblocked":
      return line("task", { zh: "依赖的任务已完成", en: "its dependencies are done" });
    case "released":
      return line("task", {
        zh: "机器人正在退出，任务放回队列",
        en: "put back, since its bot is shutting down",
      });
    case "waiting":
      return line("task", {
        zh: `等待 ${event.tasks.join("、")}`,
        en: `waits for ${event.tasks.join(", ")}`,
      });
    case "asked": {
      const { who, code } = event;
      const zh = `等待${who === "admin" ? "管理员" : "发起人"}（${code}）`;
      return line("task", { zh, en: `waits for the ${who} (${code})` });
    }
    case "answered": {
      const { code, answer } = event;
      const by = "by" in answer ? answer.by : undefined;
      return line("message", {
        zh: `${code}：${by ? `${by} ` : ""}${ANSWERS_ZH[answer.kind]}`,
        en: `${code}: ${answer.kind}${by ? ` by ${by}` : ""}`,
      });
    }
    case "posted": {
      const { sender, content } = event;
      const zh = `${sender} 发出了${POSTS_ZH[content.kind]}`;
      return line("message", { zh, en: `${sender} posted the ${content.kind}` });
    }
    case "tags-ignored":
      return line("rule", { zh: `@ 被改成了名字：${event.names}`, en: `tags became names: ${event.names}` });
    case "note":
      return line(event.kind, event.text);
  }
}

/** The requester's message that an event records, if any. */
export function requesterTextOf(event: RunEvent): Text | undefined {
  if (event.type === "answered" && event.answer.kind === "text") return event.answer.text;
  return event.type === "note" ? event.said : undefined;
}
