import { type Draft, logRule } from "./draft.js";
import type { TaskSpec } from "./events.js";
import { type Chat, type Item, ROOT, type Task } from "./state.js";

/** The items that can be planned together: each of their dependencies is done, or is among them. */
export function takeable(items: readonly Item[]): Item[] {
  // An item is listed after all that it needs, so one pass in that order is enough.
  const taken = new Map<string, Item>();
  for (const item of items) if (item.needs.every((need) => taken.has(need))) taken.set(item.id, item);
  return [...taken.values()];
}

/** Takes a plan's items off the list. A task whose item another run has just taken is left out. */
export function takeItems(draft: Draft, plan: readonly TaskSpec[]): { specs: TaskSpec[]; items: Item[] } {
  const { chat } = draft;
  const items = takeable(chat.backlog.filter((item) => plan.some((spec) => spec.item === item.id)));
  if (items.length > 0) chat.backlog = chat.backlog.filter((item) => !items.includes(item));

  let specs = plan.filter((spec) => spec.item === undefined || items.some((item) => item.id === spec.item));
  // What depends on a task that is left out goes with it.
  for (let count = -1; count !== specs.length;) {
    count = specs.length;
    const gone = plan.filter((spec) => !specs.includes(spec)).map((spec) => spec.label);
    specs = specs.filter(
      (spec) => spec.item !== undefined || !spec.needs.some((need) => gone.includes(need)),
    );
  }
  for (const spec of plan)
    if (!specs.includes(spec))
      logRule(draft, ROOT, {
        zh: `已由另一次运行接手：${spec.title}`,
        en: `left to another run: ${spec.title}`,
      });
  return { specs, items };
}

/** Whether all that a new item depends on is still listed or running. One that has ended would block it for ever. */
export function needsAreOpen({ backlog, runs }: Chat, item: Item): boolean {
  const live = Object.values(runs)
    .flatMap((run) => Object.values(run.tasks))
    .filter((task) => task.state !== "ended");
  return item.needs.every(
    (need) => backlog.some(({ id }) => id === need) || live.some((task) => task.item?.id === need),
  );
}

/** Removes an ended task's item from the dependencies of the listed items, and marks them if it was not done. */
export function itemEnded({ chat }: Draft, { item: ended, report, title }: Task): void {
  for (const item of chat.backlog) {
    if (ended === undefined || ![...item.needs, ...(item.ended ?? [])].includes(ended.id)) continue;
    item.ended = [...new Set([...(item.ended ?? []), ended.id])];
    item.needs = item.needs.filter((need) => need !== ended.id);
    if (report?.status !== "done") item.lost ??= title;
  }
}
