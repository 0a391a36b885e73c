import { inMode, united } from "../a2a/consent.js";
import { type Draft, record } from "./draft.js";
import type { Amendment } from "./events.js";
import { ROOT, type Run, type Task, type TaskId, taskOf, type Wait } from "./state.js";
import { addTasks, endTask, room } from "./tasks.js";

/** The owner's wait for its tasks. Only while there is one can they be changed; a flow's never can. */
export function openPlan(run: Run): Extract<Wait, { on: "tasks" }> | undefined {
  const { state, command, waits } = taskOf(run, ROOT);
  return state === "waiting" && command === undefined
    ? Object.values(waits).find((wait) => wait.on === "tasks")
    : undefined;
}

/** The tasks that an amendment can name. One that is done stays done. */
export function amendable(run: Run): Task[] {
  return Object.values(run.tasks).filter(
    ({ parent, via, report }) =>
      parent === ROOT &&
      via !== "notice" &&
      report?.status !== "done" &&
      report?.reason?.kind !== "withdrawn",
  );
}

/** False, with nothing changed, if the run has moved on since the amendment was worked out. */
export function amend(draft: Draft, { said, consent, cancel, reassign, add }: Amendment): boolean {
  const { chat, run, limits } = draft;
  const plan = openPlan(run);
  const open = amendable(run).map(({ id }) => id);
  const named = [...cancel, ...reassign.map(({ task }) => task)];
  if (plan === undefined || named.some((id) => !open.includes(id))) return false;
  if (add.length + reassign.length > room(run, limits)) return false;

  const root = taskOf(run, ROOT);
  run.consent = inMode(chat.mode, united(run.consent, consent));
  run.amendments = [...(run.amendments ?? []), said];
  record(draft, ROOT, "message", "the requester changed its tasks", { said });
  for (const { task: id, ...who } of reassign) {
    const old = taskOf(run, id);
    const { label, title, input, goal } = old;
    for (const made of addTasks(draft, root, [{ label, title, input, goal, ...who, needs: [] }], false)) {
      Object.assign(taskOf(run, made), { needs: [...old.needs], item: old.item });
      for (const task of Object.values(run.tasks))
        task.needs = task.needs.map((need) => (need === id ? made : need));
      plan.tasks.push(made);
    }
    delete old.item;
  }
  for (const id of named) withdraw(draft, id);
  plan.tasks.push(...addTasks(draft, root, add, false));
  return true;
}

function withdraw(draft: Draft, id: TaskId): void {
  endTask(draft, taskOf(draft.run, id), { status: "cancelled", reason: { kind: "withdrawn" } });
  for (const task of Object.values(draft.run.tasks))
    if (task.needs.includes(id) && task.state !== "ended") withdraw(draft, task.id);
}
