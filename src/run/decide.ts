import { produce } from "immer";
import { coversAnyone, FOLLOW_UP_MS, withFollowUp } from "../a2a/consent.js";
import type { BotId } from "../a2a/message.js";
import type { Ms } from "../support/clock.js";
import { applyTaskEvent } from "./attempts.js";
import { type Draft, queuePost } from "./draft.js";
import { isFinished, waitsForBot } from "./due.js";
import type { Event, Request } from "./events.js";
import { refuseIfBusy } from "./flows.js";
import { limitHit, type Limits } from "./limits.js";
import { abandon, applyPostEvent, POST_LIFE_MS } from "./posts.js";
import { answer, openQuestions } from "./questions.js";
import { type Chat, ROOT, type Run } from "./state.js";
import { endTask, newTask, settle } from "./tasks.js";

/**
 * A chat's next state, or "refused" for an event that is stale or a duplicate.
 * An event that changes nothing gives the same object back.
 */
export function decide(current: Chat, event: Event, now: Ms, limits: Limits): Chat | "refused" {
  let accepted = true;
  const next = produce(current, (chat) => {
    accepted = apply(chat, event, now, limits);
  });
  return accepted ? next : "refused";
}

function apply(chat: Chat, event: Event, now: Ms, limits: Limits): boolean {
  const change = (run: Run | undefined, edit: (draft: Draft) => boolean | void): boolean => {
    if (run === undefined) return false;
    const draft = { chat, run, now, limits };
    if (edit(draft) === false) return false;
    settle(draft);
    return true;
  };

  switch (event.type) {
    case "heard": {
      const { request } = event;
      if (request.run in chat.runs) return false;
      return change(openRun(chat, request, now, limits), (draft) => {
        const root = draft.run.tasks[ROOT];
        if (root && request.declined) endTask(draft, root, { status: "failed", reason: request.declined });
        refuseIfBusy(draft);
      });
    }
    case "claimed":
    case "released":
    case "shed":
    case "listed":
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
    case "down":
      for (const run of Object.values(chat.runs))
        change(run, (draft) => tellDown(draft, event.bot, event.seenBy));
      return true;
    case "answered":
      return change(chat.runs[event.run], (draft) => answer(draft, event.code, event.answer));
    case "tick":
      for (const run of Object.values(chat.runs)) change(run, expire);
      return true;
    case "archived":
      if (!isFinished(chat, event.run)) return false;
      delete chat.runs[event.run];
      return true;
  }
}

function openRun(chat: Chat, request: Request, now: Ms, limits: Limits): Run {
  const { owner, requester, place, title, input, messageId, command } = request;
  const consent = request.declined ? [] : consentOf(chat, request, now, limits);
  const root = newTask({
    id: ROOT,
    via: "request",
    assignee: owner,
    host: owner,
    title,
    input,
    messageId,
    command,
    createdAt: now,
  });
  const run: Run = {
    id: request.run,
    owner,
    requester,
    place,
    consent,
    follows: request.follows,
    schedule: request.schedule,
    enclosed: request.enclosed,
    stageWords: request.stageWords,
    createdAt: now,
    tasks: { [ROOT]: root },
    messages: {},
    toldDown: [],
    notes: [],
    log: [],
  };
  chat.runs[run.id] = run;
  return run;
}

function consentOf(chat: Chat, request: Request, now: Ms, limits: Limits): Run["consent"] {
  if (request.schedule !== undefined) return request.consent;
  const key = `${request.place.thread ?? "chat"}/${request.requester.unionId}`;
  if (request.withdraws) delete chat.consents[key];
  const earlier = chat.consents[key];
  const consent = withFollowUp(request.consent, request.sentAt, earlier);
  if (coversAnyone(consent) && request.sentAt >= (earlier?.at ?? 0)) {
    chat.consents[key] = { consent, at: request.sentAt };
  }
  // Kept for as long as a follow-up could still arrive late and be run.
  const oldest = now - FOLLOW_UP_MS - limits.lateRequestSeconds * 1000;
  for (const [other, { at }] of Object.entries(chat.consents)) if (at < oldest) delete chat.consents[other];
  return request.alwaysDelegates ? "all" : consent;
}

function tellDown(draft: Draft, bot: BotId, seenBy: BotId): void {
  if (!waitsForBot(draft.run, bot, seenBy)) return;
  draft.run.toldDown.push(bot);
  queuePost(draft, seenBy, { kind: "down", bot }, bot);
}

function expire(draft: Draft): void {
  const { chat, run, now, limits } = draft;
  for (const task of Object.values(run.tasks)) {
    if (task.deadline === undefined || task.deadline > now) continue;
    endTask(draft, task, { status: "timed-out", reason: limitHit(limits, "taskTimeoutSeconds") });
  }
  for (const { question } of openQuestions(run)) {
    if (question.deadline <= now) answer(draft, question.code, { kind: "expired" });
  }
  for (const post of Object.values(chat.outbox)) {
    if (post.run === run.id && post.createdAt + POST_LIFE_MS <= now) abandon(draft, post, "it waited a week");
  }
}
