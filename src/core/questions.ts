import type { Message } from "../protocol/message.js";
import type { Ms } from "../support/clock.js";
import { memoized } from "../support/memo.js";
import { type Draft, queuePost, logEvent, withdrawPosts } from "./draft.js";
import type { WaitSpec } from "./events.js";
import { postsOf } from "./outbox.js";
import {
  type Answer,
  type CardState,
  type Post,
  type Question,
  ROOT,
  type Run,
  type Task,
  taskOf,
} from "./state.js";

/** Whether it takes a verdict, which only code reads, and never an answer in words. */
export function isApproval({ who, approval }: Pick<Question, "who" | "approval">): boolean {
  return who === "admin" || approval === true;
}

export function isApproved(given: Answer | undefined): boolean {
  return given?.kind === "approved" || given?.kind === "approved-for-run";
}

/** Whether this person may approve or refuse it. An admin does not stand in for the requester. */
export function mayDecide(
  { run, question }: Pick<OpenQuestion, "run" | "question">,
  person: string,
  admins: readonly string[],
): boolean {
  if (!isApproval(question)) return false;
  return question.who === "admin" ? admins.includes(person) : run.requester.unionId === person;
}

/** Whether the question waits for this person's answer in words. Admins answer for a webhook. */
export function mayAnswer(
  { run, question }: Pick<OpenQuestion, "run" | "question">,
  person: string,
  isAdmin: boolean,
): boolean {
  return !isApproval(question) && (run.webhook ? isAdmin : run.requester.unionId === person);
}

function unanswered(task: Task): Question[] {
  return Object.values(task.waits).flatMap((wait) =>
    wait.on === "person" && wait.answer === undefined && !wait.duplicate ? [wait] : [],
  );
}

export function isAsking(task: Task): boolean {
  return task.state === "waiting" && unanswered(task).length > 0;
}

export const openQuestions = memoized((run: Run): readonly { task: Task; question: Question }[] =>
  Object.values(run.tasks)
    .filter(isAsking)
    .flatMap((task) => unanswered(task).map((question) => ({ task, question }))),
);

export function findOpenQuestion(run: Run, code: string): Question | undefined {
  return openQuestions(run).find(({ question }) => question.code === code)?.question;
}

/** The question that a card's buttons belong to, while it is open. Its code alone may be a later question's. */
export function questionOfCard(run: Run, asks: NonNullable<CardState["asks"]>): Question | undefined {
  const question = asks.answer === undefined ? findOpenQuestion(run, asks.code) : undefined;
  return question?.messageIds.includes(asks.messageId) ? question : undefined;
}

/** Queues a question's posts. The owner sends them, since it is the bot that the person is talking to. */
export function ask(draft: Draft, task: Task, spec: Extract<WaitSpec, { on: "person" }>): Question {
  const { run, now, limits } = draft;
  const { who, approval, grant, text, choices, admins } = spec;
  const same = unanswered(task).find((earlier) => grant !== undefined && earlier.grant === grant);
  if (same) return { ...same, messageIds: [], duplicate: true };
  const open = questionsOf(Object.values(draft.chat.runs)).map(({ question }) => question);
  // The task is not waiting yet, so the earlier questions of this step are not among the open ones.
  const taken = [...open, ...unanswered(task)].map((question) => question.code);
  let { code } = spec;
  while (taken.includes(code)) code = String(1000 + ((Number(code) - 999) % 9000));
  const which = `${task.id}/${task.steps.length}/${code}`;
  for (const to of admins ?? [undefined]) {
    queuePost(
      draft,
      run.owner,
      { kind: "question", task: task.id, who, approval, text, code, choices, to },
      `${which}/${to ?? "here"}`,
    );
  }
  if (admins) queuePost(draft, run.owner, { kind: "asked-admins", task: task.id }, which);
  logEvent(draft, task.id, { type: "asked", who, code });
  return {
    on: "person",
    who,
    approval,
    grant,
    text,
    code,
    choices,
    deadline: now + limits.questionTimeoutSeconds * 1000,
    messageIds: [],
  };
}

/** False if the question is not open, so that only the first answer counts, or if it takes no such answer. */
export function answer(draft: Draft, code: string, given: Answer): boolean {
  const { run } = draft;
  const asked = findOpenQuestion(run, code);
  if (asked === undefined || !takes(asked, given, run)) return false;
  const grant = isApproved(given) ? asked.grant : undefined;
  if (grant !== undefined) (run.grants ??= []).push(grant);
  if (given.kind === "approved-for-run") run.approvedAll = true;
  const isCovered = (question: Question): boolean =>
    question.code === code ||
    (grant !== undefined && question.grant === grant) ||
    (given.kind === "approved-for-run" && question.who === "admin");
  for (const { task, question } of openQuestions(run).filter((open) => isCovered(open.question))) {
    for (const wait of Object.values(task.waits))
      if (wait.on === "person" && wait.code === question.code) wait.answer ??= given;
    for (const { asks: card } of Object.values(run.cards ?? {}))
      if (card?.code === question.code) card.answer ??= given;
    withdrawPosts(draft, (post) => isPostOf(post, question.code));
    logEvent(draft, task.id, { type: "answered", code: question.code, answer: given });
  }
  return true;
}

/** Words never settle an approval, and a requester's approval takes only their own yes or no. */
function takes(question: Question, given: Answer, { requester }: Run): boolean {
  if (given.kind === "text") return !isApproval(question);
  if (!("by" in given) || question.who === "admin") return true;
  return isApproval(question) && given.by === requester.unionId && given.kind !== "approved-for-run";
}

export function questionPosted({ run }: Draft, { key, content, sent }: Post, sentAt: Ms): void {
  if (content.kind !== "question") return;
  const { code, to } = content;
  const question = findOpenQuestion(run, code);
  if (question === undefined) return;
  question.messageIds.push(...sent);
  question.shownAt ??= sentAt;
  // The buttons follow the question, so that nobody can approve what they have not been shown.
  if (run.cards && (isApproval(question) || question.choices))
    run.cards[key] = { asks: { code, to, messageId: sent[0] ?? "" }, draws: 0, failures: 0 };
}

/** Called when a question's post is given up. If no other post can reach anyone, the wait ends. */
export function questionLost(draft: Draft, code: string): void {
  const pending = postsOf(draft.chat, draft.run.id).some((post) => isPostOf(post, code));
  if (findOpenQuestion(draft.run, code)?.messageIds.length === 0 && !pending)
    answer(draft, code, { kind: "not-posted" });
}

function isPostOf({ content }: Post, code: string): boolean {
  return content.kind === "question" && content.code === code;
}

export interface OpenQuestion {
  run: Run;
  task: Task;
  question: Question;
}

export function questionsOf(runs: readonly Run[]): OpenQuestion[] {
  return runs.flatMap((run) => openQuestions(run).map((each) => ({ run, ...each })));
}

/** A message cannot mean a question that was shown after it was sent, or in another thread. */
export function mayBeAnsweredBy(
  { run, question }: OpenQuestion,
  { chat, thread, root, createdAt }: Pick<Message, "chat" | "thread" | "root" | "createdAt">,
): boolean {
  return (
    (question.shownAt ?? Infinity) <= createdAt &&
    (run.place.chat !== chat || run.place.thread === thread || root === taskOf(run, ROOT).messageId)
  );
}
