import type { Crew } from "../config/crew.js";
import { type LogLine, ROOT, type Run, type Task } from "../run/state.js";
import { reasonText, type Words } from "../view/words.js";
import type { RuleView } from "./shapes.js";
import { isCarriedOver } from "./spans.js";

const NAMED = "tags became names: ";

/** Where code stepped in, in the order of time. */
export function rulesOf(run: Run, crew: Crew, words: Words): RuleView[] {
  const peers = crew.bots.map(({ id }) => id).filter((id) => id !== run.owner);
  const rules: RuleView[] = [
    ...run.log.flatMap((line) => ofLine(line) ?? []),
    ...Object.values(run.tasks)
      .filter((task) => !isCarriedOver(task, run))
      .flatMap((task) => ofTask(task, peers, words)),
    ...run.notes.map((note): RuleView => ({ task: ROOT, kind: "note", text: reasonText(words, note) })),
  ];
  return rules.toSorted((a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE));
}

function ofLine({ at, task, kind, text }: LogLine): RuleView | undefined {
  if (kind === "task" && text === "resumed after a crash") return { at, task, kind: "crash", text: "" };
  if (kind !== "rule") return undefined;
  return text.startsWith(NAMED)
    ? { at, task, kind: "named", text: text.slice(NAMED.length) }
    : { at, task, kind: "other", text };
}

function ofTask(
  { id, via, assignee, createdAt, endedAt, report }: Task,
  peers: string[],
  words: Words,
): RuleView[] {
  const rules: RuleView[] = [];
  if (via === "inside" && peers.includes(assignee))
    rules.push({ at: createdAt, task: id, kind: "subagent", text: "" });
  if (report?.reason) {
    const kind = report.status === "timed-out" || report.status === "cancelled" ? report.status : "reported";
    rules.push({ at: endedAt, task: id, kind, text: reasonText(words, report.reason) });
  }
  return rules;
}
