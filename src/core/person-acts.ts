// What people, and time, do to a task that a person has been given.
import { type Draft, logNote, queuePost, withdrawPosts } from "./draft.js";
import type { PersonAct, PersonEvent } from "./events.js";
import { type AwaitedPerson, awaitedPeople, awaitedPerson, personDeadlineOf, personOf } from "./people.js";
import type { Text } from "./report.js";
import type { FollowUp } from "./schemas/person.js";
import { endTask } from "./tasks.js";

/** How long an overdue task waits for the requester's choice. Then it ends as unanswered. */
export const DECISION_DAYS = 7;

/** A deadline that is seen this late passed during downtime, or in a jump of the clock. */
const MISSED_MS = 3_600_000;
const EXTENSION_MS = 24 * 3_600_000;

const ASSIGNEES_ACTS: PersonAct["kind"][] = ["done", "cannot", "ask-back", "question", "ask-reassign"];

export function isAssigneesAct(kind: PersonAct["kind"]): boolean {
  return ASSIGNEES_ACTS.includes(kind);
}

/** False if the task is not open, if the act is someone else's to make, or if its choice has been made. */
export function applyPersonEvent(draft: Draft, { task: id, by, source, act }: PersonEvent): boolean {
  const { run } = draft;
  const task = run.tasks[id];
  if (task && source !== undefined && personOf(task)?.sources.includes(source)) return true;
  const awaited = awaitedPerson(run, task);
  const entitled = isAssigneesAct(act.kind) ? task?.openId : run.requester.openId;
  if (awaited === undefined || by !== entitled) return false;
  const { person } = awaited;
  if ("decision" in act && act.decision !== undefined && act.decision !== person.decision?.serial)
    return false;
  if (!applyAct(draft, awaited, act)) return false;
  if (source !== undefined) person.sources.push(source);
  return true;
}

function applyAct(draft: Draft, awaited: AwaitedPerson, act: PersonAct): boolean {
  const { task, person } = awaited;
  switch (act.kind) {
    case "done":
      endTask(draft, task, { status: "done", text: act.text, attached: act.attached });
      return true;
    case "cannot": {
      const { text, attached } = act;
      endTask(draft, task, { status: "failed", reason: { kind: "declined" }, text, attached });
      return true;
    }
    case "ask-back":
      person.willAsk = true;
      return true;
    case "question":
    case "answer":
      if (act.kind === "question") delete person.willAsk;
      followUp(draft, awaited, act.kind, { text: act.text });
      return true;
    case "ask-reassign":
      if (person.decision) return false;
      askRequester(draft, awaited, "reassign", act.text);
      return true;
    case "reassign":
      if (person.decision === undefined || person.decision.askedWhom) return false;
      person.decision.askedWhom = true;
      followUp(draft, awaited, "whom");
      return true;
    case "wait": {
      const wantedOut = person.decision !== undefined && person.decision.giveUpAt === undefined;
      closeDecision(draft, awaited);
      if (act.times.dueAt !== person.dueAt) person.reminder = act.times.reminder;
      person.dueAt = act.times.dueAt;
      logNote(draft, task.id, "task", { zh: "发起人选择继续等待", en: "the requester goes on waiting" });
      if (wantedOut) followUp(draft, awaited, "kept");
      return true;
    }
    case "skip":
      task.withdrawn = true;
      endTask(draft, task, { status: "cancelled", reason: { kind: "skipped" } });
      return true;
  }
}

/** Reminds people, and handles the due times that have passed. A schedule has nobody at hand to ask, so its tasks end. */
export function applyPersonDeadlines(draft: Draft): void {
  const { run, now } = draft;
  for (const awaited of awaitedPeople(run)) {
    const { task, person } = awaited;
    if (person.reminder && person.reminder.at <= now) {
      if (now < person.reminder.until)
        queuePost(draft, run.owner, { kind: "reminder", task: task.id }, `${task.id}/${++person.serial}`);
      delete person.reminder;
    }
    if ((personDeadlineOf(person) ?? Infinity) > now) continue;
    const { decision } = person;
    // The requester may have chosen meanwhile, in a message that is still to be read.
    if (decision?.giveUpAt !== undefined && now - decision.giveUpAt > MISSED_MS)
      decision.giveUpAt = now + EXTENSION_MS;
    else if (run.origin.kind === "trigger" || decision?.giveUpAt !== undefined)
      endTask(draft, task, { status: "timed-out", reason: { kind: "unanswered" } });
    else askRequester(draft, awaited, "overdue");
  }
}

function askRequester(
  draft: Draft,
  awaited: AwaitedPerson,
  about: "overdue" | "reassign",
  text?: Text,
): void {
  const { person } = awaited;
  closeDecision(draft, awaited);
  const serial = person.serial + 1;
  const giveUpAt = about === "overdue" ? draft.now + DECISION_DAYS * 24 * 3_600_000 : undefined;
  person.decision = { serial, giveUpAt };
  followUp(draft, awaited, about, { text, decision: serial });
}

function closeDecision(draft: Draft, { task, person }: AwaitedPerson): void {
  delete person.decision;
  withdrawPosts(
    draft,
    ({ content }) => content.kind === "follow-up" && content.task === task.id && "decision" in content,
  );
}

function followUp(
  draft: Draft,
  { task, person }: AwaitedPerson,
  about: FollowUp,
  more: { text?: Text; decision?: number } = {},
): void {
  const content = { kind: "follow-up", task: task.id, about, ...more } as const;
  queuePost(draft, draft.run.owner, content, `${task.id}/${++person.serial}`);
}
