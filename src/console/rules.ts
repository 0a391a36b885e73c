import type { Crew } from "../config/crew.js";
import type { RunEvent } from "../core/log.js";
import { ROOT, type Run, type Task } from "../core/state.js";
import { reasonText, type Words } from "../runtime/wording/words.js";
import { inLanguage } from "../support/language.js";
import type { RuleView } from "./api-types.js";
import { isCarriedOver } from "./spans.js";

/** Where a rule overruled a model or reported for it, oldest first. */
export function rulesOf(run: Run, crew: Crew, words: Words): RuleView[] {
  const peers = crew.bots.map(({ id }) => id).filter((id) => id !== run.owner);
  const rules: RuleView[] = [
    ...run.log.flatMap((event) => ofEvent(event, words) ?? []),
    ...Object.values(run.tasks)
      .filter((task) => !isCarriedOver(task, run))
      .flatMap((task) => ofTask(task, peers, words)),
    ...run.notes.map((note): RuleView => ({ task: ROOT, kind: "note", text: reasonText(words, note) })),
  ];
  return rules.toSorted((a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE));
}

function ofEvent(event: RunEvent, { language }: Words): RuleView | undefined {
  const { at, task } = event;
  if (event.type === "started" && event.cause === "crash") return { at, task, kind: "crash", text: "" };
  if (event.type === "tags-ignored") return { at, task, kind: "named", text: event.names };
  if (event.type === "note" && event.kind === "rule")
    return { at, task, kind: "other", text: inLanguage(event.text, language) };
  return undefined;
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
