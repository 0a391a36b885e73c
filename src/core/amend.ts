import { applyMode, mergeConsent } from "../protocol/consent.js";
import { type Draft, logEvent } from "./draft.js";
import type { Amendment } from "./events.js";
import { personSpecOf } from "./people.js";
import { profileKeyOf, ROOT, type Run, type Task, type TaskId, taskOf, type Wait } from "./state.js";
import { addTasks, endTask, tasksLeft } from "./tasks.js";

/** The wait that holds the owner's tasks. They can be amended only while it lasts, and a job's never. */
export function openPlan(run: Run): Extract<Wait, { on: "tasks" }> | undefined {
  const { state, executor, waits } = taskOf(run, ROOT);
  return state === "waiting" && executor.kind === "bot"
    ? Object.values(waits).find((wait) => wait.on === "tasks")
    : undefined;
}

/** Whether the request of `asking` may change the tasks of `run`. */
export function mayAmend(asking: Run, run: Run): boolean {
  return (
    run.id !== asking.id &&
    run.owner === asking.owner &&
    run.requester.unionId === asking.requester.unionId &&
    openPlan(run) !== undefined
  );
}

/** The tasks that an amendment can name. One that is done stays done. */
export function amendable(run: Run): Task[] {
  return Object.values(run.tasks).filter(
    ({ parent, via, report, withdrawn }) =>
      parent === ROOT && via !== "notice" && report?.status !== "done" && !withdrawn,
  );
}

/** False, with nothing changed, if the run has moved on since the amendment was worked out. */
export function amend(draft: Draft, amendment: Amendment): boolean {
  const { said, ownTextOnly, consent, cancel, reassign, add } = amendment;
  const { chat, run, limits } = draft;
  const plan = openPlan(run);
  const open = amendable(run).map(({ id }) => id);
  const named = [...cancel, ...reassign.map(({ task }) => task)];
  if (plan === undefined || named.some((id) => !open.includes(id))) return false;
  const moves = [...reassign, ...cancelledDependents(run, reassign, named)];
  if (add.length + moves.length > tasksLeft(run, limits)) return false;

  const root = taskOf(run, ROOT);
  if (!ownTextOnly) root.ownTextOnly = false;
  run.consent = applyMode(chat.mode, mergeConsent(run.consent, consent));
  run.amendments = [...(run.amendments ?? []), said];
  logEvent(draft, ROOT, {
    type: "note",
    kind: "message",
    text: { zh: "发起人修改了任务", en: "the requester changed its tasks" },
    said,
  });
  const successors = new Map<TaskId, TaskId>();
  for (const { task: id, ...who } of moves) {
    const old = taskOf(run, id);
    const { label, title, input, goal, continues } = old;
    const person = who.person && { ...personSpecOf(old) };
    const spec = { label, title, input, goal, continues, ...who, person, needs: [] };
    for (const made of addTasks(draft, root, [spec], false)) {
      Object.assign(taskOf(run, made), { needs: [...old.needs], item: old.item });
      for (const task of Object.values(run.tasks))
        task.needs = task.needs.map((need) => (need === id ? made : need));
      plan.tasks.push(made);
      successors.set(id, made);
    }
    delete old.item;
  }
  for (const id of [...cancel, ...moves.map(({ task }) => task)]) withdraw(draft, id);
  const added = add.map((spec) => ({ ...spec, after: spec.after?.map((id) => successors.get(id) ?? id) }));
  plan.tasks.push(...addTasks(draft, root, added, false));
  return true;
}

/** The tasks that were cancelled only because a now reassigned one had failed. They keep their assignees. */
function cancelledDependents(
  run: Run,
  reassign: Amendment["reassign"],
  named: readonly TaskId[],
): Amendment["reassign"] {
  const renewed = new Set(reassign.map(({ task }) => task));
  const lost = amendable(run).filter(
    ({ id, report }) => report?.reason?.kind === "dependency" && !named.includes(id),
  );
  // A set's loop also visits what is added to it.
  for (const id of renewed) for (const task of lost) if (task.needs.includes(id)) renewed.add(task.id);
  return lost
    .filter(({ id }) => renewed.has(id))
    .map((task) => ({
      task: task.id,
      assignee: task.assignee,
      profile: profileKeyOf(task),
      openId: task.openId,
      person: personSpecOf(task),
    }));
}

function withdraw(draft: Draft, id: TaskId): void {
  taskOf(draft.run, id).withdrawn = true;
  endTask(draft, taskOf(draft.run, id), { status: "cancelled", reason: { kind: "withdrawn" } });
  for (const task of Object.values(draft.run.tasks))
    if (task.needs.includes(id) && !task.withdrawn) withdraw(draft, task.id);
}
