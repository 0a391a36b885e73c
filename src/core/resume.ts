import { type Draft, logNote } from "./draft.js";
import { personSpecOf } from "./people.js";
import { isUnfinished } from "./retry.js";
import { profileKeyOf, REPLY_WAIT, ROOT, type Run, type Task, taskOf, type Wait } from "./state.js";
import { newTask, routeOf } from "./tasks.js";

/** Fills a new run from an ended one: what was done stays done, and the rest goes on from its last step. */
export function resumeFromRun(draft: Draft, old: Run): void {
  const { chat, run, now } = draft;
  chat.unfinished &&= chat.unfinished.filter((entry) => entry.run !== old.id);
  logNote(draft, ROOT, "task", { zh: `接续运行 ${old.id}`, en: `takes up run ${old.id}` });
  const root = taskOf(run, ROOT);
  run.botThread = old.botThread;
  run.attachmentText = old.attachmentText;
  run.lastTest = old.lastTest;
  Object.assign(root, progressOf(taskOf(old, ROOT)));
  // A job hands out its open tasks again itself: a stage needs fresh worktrees for them.
  if (root.executor.kind === "job") {
    root.waits = {};
    return;
  }
  run.amendments = old.amendments;
  run.undone = old.undone;

  // In the order that they were made, so a parent comes before its children.
  for (const task of Object.values(old.tasks).filter(({ id }) => id !== ROOT)) {
    const { id } = task;
    const parent = taskOf(run, task.parent ?? ROOT);
    const awaited = Object.values(parent.waits).some(
      (wait) => wait.on === "tasks" && wait.tasks.includes(id),
    );
    if (!isUnfinished(old, task) || !(awaited || parent === root)) {
      const report = task.report ?? { status: "done" };
      run.tasks[id] = {
        ...task,
        state: "ended",
        report,
        steps: [],
        waits: {},
        tokens: 0,
        usage: undefined,
        deadline: undefined,
      };
      continue;
    }
    const { assignee, label, title, input, goal, continues, fresh } = task;
    const openId = task.report?.reason?.kind === "removed" ? undefined : task.openId;
    run.tasks[id] = newTask({
      id,
      parent: parent.id,
      assignee,
      label,
      title,
      input,
      goal,
      continues,
      fresh,
      needs: [...task.needs],
      ...routeOf(
        run,
        parent,
        { assignee, profile: profileKeyOf(task), openId, person: personSpecOf(task) },
        false,
      ),
      ...progressOf(task),
      createdAt: now,
    });
    if (awaited) continue;
    const wait = (root.waits[REPLY_WAIT] ??= { on: "tasks", tasks: [] });
    if (wait.on === "tasks") wait.tasks.push(id);
  }
}

function progressOf({
  steps,
  waits,
  ownTextOnly,
  evidence,
}: Task): Pick<Task, "steps" | "inherited" | "waits" | "ownTextOnly" | "evidence"> {
  const renewed = (wait: Wait): Wait => {
    if (wait.on === "tasks") return { ...wait, tasks: [...wait.tasks] };
    // An approval does not outlast its run.
    return { ...wait, text: "", answer: wait.answer?.kind === "text" ? wait.answer : { kind: "lapsed" } };
  };
  return {
    steps: [...steps],
    inherited: steps.length,
    ownTextOnly,
    evidence,
    waits: Object.fromEntries(Object.entries(waits).map(([key, wait]) => [key, renewed(wait)])),
  };
}
