import { canRetry } from "../run/retry.js";
import { type LogLine, ROOT, type Run, taskOf } from "../run/state.js";
import { summarize } from "../run/summary.js";
import { costOf } from "../stats/spending.js";
import { compose } from "../view/compose.js";
import { voiceOf } from "../view/voice.js";
import { graphOf } from "./graph.js";
import type { Parts } from "./parts.js";
import { rulesOf } from "./rules.js";
import { type Found, readAll } from "./runs.js";
import type { Language, MessageView, RunView, TaskView } from "./shapes.js";
import { spansOf } from "./spans.js";

export async function runViewOf(parts: Parts, { run, live }: Found, language: Language): Promise<RunView> {
  const { crew, clock } = parts;
  const now = clock.now();
  const { after, last, critical } = graphOf(run);
  const all = Object.values(run.tasks);
  const tasks = all.map((task): TaskView => ({
    id: task.id,
    title: task.title,
    assignee: task.assignee,
    via: task.via,
    status: task.state === "ended" ? (task.report?.status ?? "done") : task.state,
    after: after.get(task.id) ?? [],
    critical: critical.has(task.id),
    spans: spansOf(task, run.log, now),
    tokens: task.tokens,
    usage: task.usage ?? {},
    cost: costOf([task], crew.prices),
    steps: task.steps.length,
  }));
  return {
    ...summarize(run),
    live,
    canRetry: canRetry(run),
    until: taskOf(run, ROOT).endedAt ?? now,
    cost: costOf(all, crew.prices),
    tasks,
    last,
    messages: await messagesOf(parts, run, language),
    rules: rulesOf(run, crew, voiceOf({ ...crew, language }).words),
    log: run.log.map(({ at, task, kind, text }) => ({ at, task, kind, text })),
  };
}

/** What was said in the chat, in the crew's language, as it was posted. */
async function messagesOf({ crew, store }: Parts, run: Run, language: Language): Promise<MessageView[]> {
  const voice = voiceOf(crew);
  const [requester, owner] = [run.requester.name, voice.nameOf(run.owner)];
  const request = { at: run.createdAt, task: ROOT, said: taskOf(run, ROOT).input };
  const lines: Pick<LogLine, "at" | "task" | "post" | "said">[] = [request, ...run.log];
  const messages = lines.map(async ({ at, task, post, said }): Promise<MessageView[]> => {
    if (said !== undefined)
      return [{ at, task, from: requester, text: await readAll(store, run, [said], language) }];
    if (post === undefined) return [];
    const { mention, paragraphs } = compose(post.content, run, voice);
    const to = mention && { assignee: voice.nameOf(taskOf(run, task).assignee), owner, requester }[mention];
    const text = await readAll(store, run, paragraphs, language);
    return [{ at, task, from: voice.nameOf(post.sender), to, text }];
  });
  return (await Promise.all(messages)).flat();
}
