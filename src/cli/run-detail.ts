import type { Crew } from "../config/crew.js";
import { costOf, costText, unpricedModels } from "../core/cost.js";
import type { Status, Text } from "../core/report.js";
import { ROOT, type Run, type Task, taskOf } from "../core/state.js";
import { summarize } from "../core/summary.js";
import { answerText } from "../runtime/delivery/answer-text.js";
import { en } from "../runtime/wording/en.js";
import { wordingOf } from "../runtime/wording/wording.js";
import { reasonText } from "../runtime/wording/words.js";
import type { Store } from "../store/store.js";
import { readText } from "../store/texts.js";
import type { Ms } from "../support/clock.js";
import { durationText, indent, table, timeText } from "../support/terminal.js";
import { messageOf } from "../support/text.js";
import { type LogLineView, logLineView, type SummaryView, summaryView } from "./json-views.js";

type Copied = "id" | "title" | "assignee" | "via" | "needs" | "tokens" | "startedAt" | "endedAt";

interface TaskDetail extends Pick<Task, Copied> {
  status: Status | Task["state"];
  input: string;
  report?: string;
  /** Why it is not done. */
  reason?: string;
}

/** A run with its texts read. This is also the shape of `runs <id> --json`. */
export interface RunDetail extends Omit<SummaryView, "tasks"> {
  request: string;
  /** Null if it is unknown. */
  cost: number | null;
  /** The models that it used, and that have no price. */
  unpriced: string[];
  tasks: TaskDetail[];
  answer?: string;
  log: LogLineView[];
}

export async function detailOf(run: Run, crew: Crew, store: Store): Promise<RunDetail> {
  const read = (text: Text): Promise<string> =>
    readText(store, run.id, text).catch(
      (error: unknown) => `[This text was pruned, or cannot be read: ${messageOf(error)}]`,
    );
  const taskDetail = async (task: Task): Promise<TaskDetail> => {
    const { id, title, assignee, via, needs, tokens, startedAt, endedAt, report } = task;
    return {
      id,
      title,
      assignee,
      via,
      needs,
      status: report?.status ?? task.state,
      tokens,
      startedAt,
      endedAt,
      input: await read(task.input),
      report: report?.text && (await read(report.text)),
      reason: report?.reason && reasonText(en, report.reason),
    };
  };
  const root = taskOf(run, ROOT);
  const tasks = Object.values(run.tasks).filter((task) => task !== root);
  return {
    ...summaryView(summarize(run)),
    cost: costOf(Object.values(run.tasks), crew.prices),
    unpriced: unpricedModels(Object.values(run.tasks), crew.prices),
    request: await read(root.input),
    tasks: await Promise.all(tasks.map(taskDetail)),
    answer: root.report && (await Promise.all(answerText(run, wordingOf(crew)).map(read))).join("\n\n"),
    log: run.log.map(logLineView),
  };
}

export function detailText(run: RunDetail, now: Ms, chatName?: string): string {
  const took = durationText((run.endedAt ?? now) - run.createdAt);
  const chat = chatName === undefined ? run.place.chat : `${chatName} (${run.place.chat})`;
  const facts = table([
    ["Run", run.id],
    ["Status", run.outcome],
    ["Started", `${timeText(run.createdAt)} (${took})`],
    ["From", `${run.requester}, to ${run.owner}, in ${chat}`],
    ["Tokens", String(run.tokens)],
    [
      "Cost",
      costText(run.cost) + (run.unpriced.length > 0 ? ` (no price for ${run.unpriced.join(", ")})` : ""),
    ],
  ]);
  const log = table(run.log.map(({ at, task, kind, text }) => [timeText(at), task, kind, text]));
  const parts = [
    facts,
    section("Request", run.request),
    ...run.tasks.map(taskText),
    section("Answer", run.answer),
    section("Log", log),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function taskText({ id, title, assignee, via, needs, status, input, report, reason }: TaskDetail): string {
  const facts = [assignee + (via === "inside" ? " as a subagent" : ""), status];
  if (needs.length > 0) facts.push(`after ${needs.join(", ")}`);
  const body = [input, section("Report", report), section("Not done", reason)].filter(Boolean);
  const head = `${via === "notice" ? "Notice" : "Task"} ${id}: ${title} (${facts.join(", ")})`;
  return [head, ...body.map(indent)].join("\n");
}

function section(heading: string, text: string | undefined): string {
  return text ? `${heading}:\n${indent(text)}` : "";
}
