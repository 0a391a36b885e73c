import { ROOT, type Run, type Task, type TaskId } from "../run/state.js";

export interface Graph {
  /** By task: those that it directly follows. */
  after: Map<TaskId, TaskId[]>;
  /** Those that the answer directly follows. */
  last: TaskId[];
  /** The chain that decided how long the run took. */
  critical: Set<TaskId>;
}

/**
 * A task follows its dependencies. Without any, it follows the round that its parent had waited for
 * before making it, or else the parent.
 */
export function graphOf(run: Run): Graph {
  const after = new Map<TaskId, TaskId[]>();
  // By parent: its tasks that no other of its tasks follows yet.
  const open = new Map<TaskId, Task[]>();
  for (const round of roundsOf(run)) {
    const [{ parent = ROOT, createdAt }] = round;
    const earlier = open.get(parent) ?? [];
    const over = earlier.filter((task) => endOf(task) <= createdAt).map(({ id }) => id);
    for (const { id, needs } of round)
      after.set(id, needs.length > 0 ? needs : over.length > 0 ? over : [parent]);
    const awaited = round.filter(({ via }) => via !== "notice");
    const followed = new Set(awaited.flatMap(({ id }) => after.get(id) ?? []));
    open.set(
      parent,
      [...earlier, ...awaited].filter(({ id }) => !followed.has(id)),
    );
  }

  const critical = new Set<TaskId>();
  const follow = (candidates: readonly Task[]): void => {
    const latest = candidates.reduce<Task | undefined>(
      (best, task) => (isLater(task, best) ? task : best),
      undefined,
    );
    if (latest === undefined || critical.has(latest.id)) return;
    critical.add(latest.id);
    follow((after.get(latest.id) ?? []).flatMap((id) => run.tasks[id] ?? []));
    follow(open.get(latest.id) ?? []);
  };
  critical.add(ROOT);
  follow(open.get(ROOT) ?? []);
  return { after, last: open.get(ROOT)?.map(({ id }) => id) ?? [], critical };
}

/** The tasks that one step of one parent made, in order. */
function roundsOf(run: Run): [Task, ...Task[]][] {
  const rounds = new Map<string, [Task, ...Task[]]>();
  for (const task of Object.values(run.tasks)) {
    if (task.id === ROOT) continue;
    const key = `${task.parent}/${task.createdAt}`;
    const round = rounds.get(key);
    if (round) round.push(task);
    else rounds.set(key, [task]);
  }
  return [...rounds.values()];
}

function isLater(task: Task, than: Task | undefined): boolean {
  return than === undefined || endOf(task) > endOf(than);
}

function endOf(task: Task): number {
  return task.endedAt ?? Infinity;
}
