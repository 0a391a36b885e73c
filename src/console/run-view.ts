import { costOf, unpricedModels } from "../core/cost.js";
import { logLineOf, requesterTextOf } from "../core/log.js";
import { personOf } from "../core/people.js";
import type { Text } from "../core/report.js";
import { canRetry } from "../core/retry.js";
import { type Content, isForeignTask, ROOT, type Run, type Task, taskOf } from "../core/state.js";
import { summarize } from "../core/summary.js";
import { compose } from "../runtime/delivery/compose.js";
import { retryIdOf } from "../runtime/engine/retry.js";
import { wordingOf } from "../runtime/wording/wording.js";
import { findAnyRun } from "../store/runs.js";
import type { Language, MessageView, RunView, TaskView } from "./api-types.js";
import { downtimesByBot } from "./bots.js";
import type { ConsoleContext } from "./context.js";
import { graphOf } from "./graph.js";
import { rulesOf } from "./rules.js";
import { isCarriedOver, spansOf } from "./spans.js";
import { readTexts } from "./texts.js";

interface Line {
  at: number;
  task: string;
  post?: { sender: string; content: Content };
  spoken?: Text;
  from?: string;
  typed?: boolean;
}

export async function runViewOf(
  context: ConsoleContext,
  { run, live }: { run: Run; live: boolean },
  language: Language,
): Promise<RunView> {
  const { crew, clock } = context;
  const now = clock.now();
  const { after, last, critical } = graphOf(run);
  const retry = canRetry(run) ? await findAnyRun(context.store, retryIdOf(run.id)) : undefined;
  const downtimes = await downtimesByBot(context);
  const all = Object.values(run.tasks);
  const tasks = all.map((task): TaskView => ({
    id: task.id,
    title: task.title,
    assignee: task.assignee,
    via: task.via,
    status: task.state === "ended" ? (task.report?.status ?? "done") : task.state,
    elsewhere: isCarriedOver(task, run) ? "earlier" : isForeignTask(task) ? "foreign" : personOf(task)?.kind,
    typed: typedTextOf(task, run),
    after: after.get(task.id) ?? [],
    critical: critical.has(task.id),
    spans: spansOf(task, run, now, downtimes.get(task.host)),
    tokens: task.tokens,
    usage: task.usage ?? {},
    cost: costOf([task], crew.prices),
    steps: task.steps.length,
  }));
  return {
    ...summarize(run),
    live,
    canRetry: canRetry(run) && retry === undefined,
    retriedBy: retry?.run.id,
    retries: run.retries,
    schedule: run.origin.kind === "trigger" && run.origin.feature === "schedules" ? run.origin.id : undefined,
    until: taskOf(run, ROOT).endedAt ?? now,
    cost: costOf(all, crew.prices),
    unpriced: unpricedModels(all, crew.prices),
    tasks,
    last,
    messages: await messagesOf(context, run, language),
    rules: rulesOf(run, crew, wordingOf({ ...crew, language }).words),
    log: run.log.map((event) => logLineOf(event, language)),
  };
}

function typedTextOf(task: Task, { origin }: Run): TaskView["typed"] {
  if (task.id === ROOT) return origin.kind === "foreign-bot" ? undefined : "input";
  return personOf(task) && "report";
}

/** What was said in the chat, in the crew's language, as it was posted. */
async function messagesOf(
  { crew, store }: ConsoleContext,
  run: Run,
  language: Language,
): Promise<MessageView[]> {
  const wording = wordingOf(crew);
  const [requester, owner] = [run.requester.name, wording.nameOf(run.owner)];
  // A schedule's request was never posted in the chat.
  const request = run.origin.kind !== "trigger" ? taskOf(run, ROOT).input : undefined;
  // A foreign bot or a person posts their own report, so the log has no post for it.
  const reports = Object.values(run.tasks)
    .filter((task) => (isForeignTask(task) || personOf(task)) && !isCarriedOver(task, run))
    .map((task): Line => ({
      at: task.endedAt ?? 0,
      task: task.id,
      spoken: task.report?.text,
      from: task.assignee.slice(1),
      typed: typedTextOf(task, run) === "report",
    }));
  const logged = run.log.map((event): Line => ({
    at: event.at,
    task: event.task,
    post: event.type === "posted" ? event : undefined,
    spoken: requesterTextOf(event),
    typed: true,
  }));
  const isTyped = typedTextOf(taskOf(run, ROOT), run) === "input";
  const lines: Line[] = [
    { at: run.createdAt, task: ROOT, spoken: request, typed: isTyped },
    ...reports,
    ...logged,
  ];
  const messages = lines.map(
    async ({ at, task, post, spoken, typed, from = requester }): Promise<MessageView[]> => {
      if (spoken !== undefined)
        return [{ at, task, from, typed, text: await readTexts(store, run, [spoken], language) }];
      if (post === undefined) return [];
      const { mention, paragraphs } = compose(post.content, run, wording);
      const to =
        mention && { assignee: wording.nameOf(taskOf(run, task).assignee), owner, requester }[mention];
      const text = await readTexts(store, run, paragraphs, language);
      return [{ at, task, from: wording.nameOf(post.sender), to: to?.replace(/^@/, ""), text }];
    },
  );
  return (await Promise.all(messages)).flat().sort((a, b) => a.at - b.at);
}
