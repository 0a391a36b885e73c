import { current, produce } from "immer";
import type { BotId } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import { amend } from "./amend.js";
import { addSpent, applyTaskEvent } from "./attempts.js";
import { applyCardEvent } from "./cards.js";
import { type Draft, queuePost } from "./draft.js";
import { isFinished, shouldReportDown } from "./due.js";
import type { Event } from "./events.js";
import { isReportAwaited } from "./foreign.js";
import { limitHit, type Limits } from "./limits.js";
import { recordPresence, recordRemoval } from "./membership.js";
import { postsOf } from "./outbox.js";
import { applyPersonDeadlines, applyPersonEvent } from "./person-acts.js";
import { applyPostEvent, cardsExpireAt, expirePost } from "./posts.js";
import { answer, openQuestions } from "./questions.js";
import { acceptRequest } from "./requests.js";
import { type Chat, ROOT, type Run, consentKey, taskOf } from "./state.js";
import { removeBot, stop } from "./stop.js";
import { endTask, advanceTasks } from "./tasks.js";

/**
 * A chat's next state, or "refused" for an event that is stale or a duplicate.
 * An event that changes nothing gives the same object back.
 */
export function decide(before: Chat, event: Event, now: Ms, limits: Limits): Chat | "refused" {
  let accepted = true;
  const next = produce(before, (chat) => {
    accepted = apply(chat, event, now, limits);
  });
  return accepted ? next : "refused";
}

function apply(chat: Chat, event: Event, now: Ms, limits: Limits): boolean {
  const change = (run: Run | undefined, edit: (draft: Draft) => boolean | void): boolean => {
    if (run === undefined) return false;
    const draft = { chat, run, now, limits };
    if (edit(draft) === false) return false;
    advanceTasks(draft);
    return true;
  };

  switch (event.type) {
    case "requested":
      return acceptRequest(chat, event.request, now, limits);
    case "claimed":
    case "released":
    case "queueFull":
    case "listed":
    case "transcribed":
    case "stepped":
      return change(chat.runs[event.run], (draft) => applyTaskEvent(draft, event));
    case "sending":
    case "posted":
    case "refused":
    case "deferred":
    case "abandoned": {
      const post = chat.outbox[event.post];
      return post !== undefined && change(chat.runs[post.run], (draft) => applyPostEvent(draft, post, event));
    }
    case "drawing":
    case "drawn":
    case "undrawn":
      return change(chat.runs[event.run], (draft) => applyCardEvent(draft, event));
    case "spent":
      return change(chat.runs[event.run], ({ run }) => addSpent(taskOf(run, event.task), event.usage));
    case "stopped":
      return change(chat.runs[event.run], (draft) => stop(draft, event.reason));
    case "amended":
      return change(chat.runs[event.run], (draft) => amend(draft, event));
    case "reported":
      return change(chat.runs[event.run], (draft) => applyForeignReport(draft, event));
    case "personActed":
      return change(chat.runs[event.run], (draft) => applyPersonEvent(draft, event));
    case "present":
      recordPresence(chat, event.bot, event.at);
      return true;
    case "removed":
      recordRemoval(chat, event.bot, event.at);
      for (const run of Object.values(chat.runs))
        change(run, (draft) => removeBot(draft, event.bot, event.at));
      return true;
    case "modeChanged":
      chat.mode = event.mode;
      if (event.mode === "alone") for (const run of Object.values(chat.runs)) run.consent = [];
      return true;
    case "cleared":
      return change(chat.runs[event.run], ({ run }) => delete chat.consents[consentKey(run)]);
    case "down":
      for (const run of Object.values(chat.runs))
        change(run, (draft) => reportBotDown(draft, event.bot, event.seenBy));
      return true;
    case "answered":
      return change(chat.runs[event.run], (draft) => answer(draft, event.code, event.answer));
    case "tick":
      for (const run of Object.values(chat.runs)) change(run, applyDeadlines);
      return true;
    case "archived": {
      const state = current(chat);
      const run = state.runs[event.run];
      return run !== undefined && isFinished(state, run) && delete chat.runs[event.run];
    }
  }
}

function applyForeignReport(draft: Draft, event: Extract<Event, { type: "reported" }>): boolean {
  const { chat, run } = draft;
  const task = run.tasks[event.task];
  // A copy of one message must not pass for the report of a second task.
  const known = Object.values(chat.runs).some(
    (other) =>
      event.messageId in other.messages ||
      (other.owner === run.owner && taskOf(other, ROOT).messageId === event.messageId),
  );
  if (task === undefined || known || !isReportAwaited(chat, run, task)) return false;
  run.messages[event.messageId] = task.assignee;
  const { text, reason } = event;
  endTask(draft, task, reason ? { status: "failed", text, reason } : { status: "done", text });
  return true;
}

function reportBotDown(draft: Draft, bot: BotId, seenBy: BotId): void {
  if (!shouldReportDown(draft.run, bot, seenBy)) return;
  draft.run.toldDown.push(bot);
  queuePost(draft, seenBy, { kind: "down", bot }, bot);
}

function applyDeadlines(draft: Draft): void {
  const { chat, run, now, limits } = draft;
  for (const task of Object.values(run.tasks)) {
    if (task.deadline === undefined || task.deadline > now) continue;
    endTask(draft, task, { status: "timed-out", reason: limitHit(limits, "taskTimeoutSeconds") });
  }
  for (const task of Object.values(run.tasks)) {
    const { executor } = task;
    if (executor.kind !== "foreign-bot" || (executor.remindAt ?? Infinity) > now) continue;
    delete executor.remindAt;
    queuePost(draft, run.owner, { kind: "reminder", task: task.id }, task.id);
  }
  applyPersonDeadlines(draft);
  for (const { question } of openQuestions(run)) {
    if (question.deadline <= now) answer(draft, question.code, { kind: "expired" });
  }
  for (const post of postsOf(chat, run.id)) expirePost(draft, post);
  if ((cardsExpireAt(run) ?? Infinity) <= now) delete run.cards;
}
