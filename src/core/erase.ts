import type { Run, Task } from "./state.js";

/** What stands in for a text that retention has removed. */
export const ERASED_TEXT = "[deleted]";

/**
 * An ended run without anything that a person or a model wrote. The fields to keep are listed, so that one
 * which is added later is dropped by default.
 */
export function withoutTexts(run: Run): Run {
  const { id, owner, requester, origin, place, consent, follows, retries, sentAt, createdAt, messages } = run;
  return {
    id,
    owner,
    requester,
    origin,
    place,
    consent,
    follows,
    retries,
    sentAt,
    createdAt,
    messages,
    postedAt: run.postedAt,
    data: run.data,
    tasks: Object.fromEntries(Object.values(run.tasks).map((task) => [task.id, taskWithoutTexts(task)])),
    toldDown: [],
    notes: [],
    log: [],
    erased: true,
  };
}

function taskWithoutTexts(task: Task): Task {
  const { id, parent, via, assignee, executor, host, needs, state, attempt, crashes, tokens, usage } = task;
  const { messageId, createdAt, startedAt, endedAt, report } = task;
  return {
    id,
    parent,
    via,
    assignee,
    executor: "args" in executor ? { kind: executor.kind, name: executor.name, args: {} } : executor,
    host,
    title: ERASED_TEXT,
    input: ERASED_TEXT,
    needs,
    state,
    attempt,
    crashes,
    steps: [],
    waits: {},
    tokens,
    usage,
    messageId,
    createdAt,
    startedAt,
    endedAt,
    report: report && { status: report.status },
  };
}
