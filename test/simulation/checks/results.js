/** What the hostile model writes only where a task is not done: in `deliver`, as an admission, or in a last step. */
const NOT_DONE = /受阻#|^无法完成：|小结#/;

/** A task that is not done is never shown as done, and nothing starts on its report. */
export function resultChecks(world, { fail, runs }) {
  const isDone = (task) => task.report?.status === "done";
  const textOf = ({ report }) => (typeof report?.text === "string" ? report.text : "");

  return {
    changed(run, old) {
      for (const task of Object.values(run.tasks)) {
        const before = old?.tasks[task.id];
        if (task === before || task.via === "notice" || run.origin.as === "notice") continue;
        if (isDone(task) && NOT_DONE.test(textOf(task)))
          fail("P7", `${task.id} is done, and says that it is not`);
        if (textOf(task).includes("小结#")) world.bitten.add("summary");
        const starts =
          old && task.state !== "blocked" && !task.report && (before?.state ?? "blocked") === "blocked";
        if (
          starts &&
          !task.needs.every((id) => isDone(run.tasks[id]) || run.tasks[id].report?.reason?.kind === "skipped")
        )
          fail("P7", `${task.id} starts on a task that is not done`);
      }
      const name = /驳回(t\d+)/.exec(textOf(run.tasks.t0))?.[1];
      // A model knows its tasks by their labels, and a task from the task list has a label such as T1.
      const labelled = Object.values(run.tasks).findLast(
        ({ parent, label }) => name && parent === "t0" && label?.toLowerCase() === name,
      );
      const rejected = labelled ?? run.tasks[name];
      const isOwn = rejected?.parent === "t0" && rejected.via !== "notice";
      // A call in the last step before a limit is not run.
      if (isOwn && isDone(rejected) && run.tasks.t0.report.reason?.kind !== "limit")
        fail("P7", `${rejected.id} is done, though its owner has rejected it`);
    },

    drawn({ message, shows }) {
      if (message === undefined || shows.title === undefined || shows.buttons.length > 0) return;
      const run = [...runs.values()].find(({ cards }) => cards?.run?.messageId === message.id);
      if (run === undefined) return;
      const handed = Object.values(run.tasks).filter(({ via }) => via === "mention" || via === "inside");
      const ticks = shows.body.match(/^✅/gm)?.length ?? 0;
      if (ticks !== (handed.length > 0 ? handed : [run.tasks.t0]).filter(isDone).length)
        fail("P7", `the card ${message.id} ends with ${ticks} ticks`);
    },
  };
}
