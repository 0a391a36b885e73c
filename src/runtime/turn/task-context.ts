// What a task that was handed out knows beside its own text.
import { hasOwnTextOnly } from "../../core/outside-text.js";
import type { Text } from "../../core/report.js";
import {
  EARLIER_TASK,
  handedOut,
  isQuestionToOwner,
  purposeOf,
  ROOT,
  type Run,
  type RunId,
  stageTaskOf,
  type Task,
  taskOf,
} from "../../core/state.js";
import { isMessage } from "../../model/context.js";
import type { ModelMessage } from "../../model/model.js";
import { openCalls, transcriptOf } from "../../model/transcript.js";
import { marked } from "../../protocol/markup.js";
import { readText } from "../../store/texts.js";
import type { TurnContext } from "../feature.js";
import { earlierRunsOf, loadConversation, saidSince } from "./conversation-messages.js";
import { conversationOptionsOf } from "./conversation.js";
import { readSteps } from "./history.js";
import { checkText, noteOutsideText, ownMessages, ownText } from "./outside-text.js";
import { promptSection } from "./tools/steering.js";
import { reportBlock } from "./wait-results.js";

/** In `turn.memo`, before the key of each change that the task has been given. */
const HEARD = "heard:";

/** Subagents, coding agents and the reviewers of a stage start fresh. In a stage, only the lead knows the talk. */
function knowsConversation({ run, task, profile }: TurnContext): boolean {
  if (stageTaskOf(run, task)) return task.stageTask?.role === "lead";
  const isCrewModel = task.executor.kind === "bot" && !task.fresh && profile.bot.agent === undefined;
  return isCrewModel && task.via !== "notice" && purposeOf(run, taskOf(run, ROOT)) === "request";
}

export function conversationOf(turn: TurnContext): Promise<ModelMessage[]> {
  return loadConversation(turn.run, turn.task.assignee, conversationOptionsOf(turn), (text) =>
    ownText(text, turn),
  );
}

/** The messages before the task's own: the steps of the task that it continues, or else the conversation. */
export async function earlierMessages(
  turn: TurnContext,
): Promise<{ messages: ModelMessage[]; isContinued: boolean }> {
  const { run, task } = turn;
  const continued = task.continues === undefined ? undefined : run.tasks[task.continues];
  const knows = knowsConversation(turn);
  const steps = continued && (knows || isQuestionToOwner(task)) ? await messagesOf(continued, turn) : [];
  if (steps.length > 0 || !knows) return { messages: steps, isContinued: steps.length > 0 };
  return {
    messages: await conversationOf(turn),
    isContinued: false,
  };
}

async function messagesOf(continued: Task, turn: TurnContext): Promise<ModelMessage[]> {
  const steps = await readSteps(continued, turn);
  // What a bot has read for the task that it mends, it may edit without reading it again.
  if (continued.assignee === turn.task.assignee)
    for (const [path, hash] of steps.flatMap((step) => step.seen)) turn.seen.set(path, hash);
  const entries = steps.flatMap((step) => step.entries);
  if (hasOwnTextOnly(turn.run, continued)) ownMessages(entries.filter(isMessage), turn);
  else if (entries.length > 0) noteOutsideText(turn);
  const last = transcriptOf(entries).steps.at(-1);
  const content = continued.state === "ended" ? "[The task ended here.]" : "[This is still under way.]";
  return [
    // The request's images come with the new message.
    ...entries
      .filter(isMessage)
      .map((message) => (message.role === "user" ? { ...message, images: undefined } : message)),
    ...(last ? openCalls(last) : []).map(({ id }) => ({ role: "tool" as const, callId: id, content })),
  ];
}

/** Lines on the task that this one mends, or that its question is about. */
export async function relatedTaskLines(isContinued: boolean, turn: TurnContext): Promise<string[]> {
  const { wording, run, task } = turn;
  if (task.continues === undefined) return [];
  if (task.continues === EARLIER_TASK) return earlierTaskLines(turn);
  const isQuestion = isQuestionToOwner(task);
  const related = taskOf(run, isQuestion ? (task.parent ?? ROOT) : task.continues);
  // The owner wrote it, and the task has inherited any outside text of the owner's.
  const block = ownText(await taskBlock(related, run, turn), turn);
  if (isQuestion) return ["The question is about this task, which you handed out:", block];
  const steps = isContinued
    ? ` The steps above are those of ${wording.nameOf(related.assignee)} on it: go on from them.`
    : "";
  return [`Your task mends this earlier one.${steps}`, block, await reportBlock(related, turn)];
}

/** Only the same person's runs are searched, since a report may hold what was read with its requester's rights. */
async function earlierTaskLines(turn: TurnContext): Promise<string[]> {
  for await (const run of earlierRunsOf(turn.run, conversationOptionsOf(turn))) {
    const mended = handedOut(run).findLast(
      ({ parent, assignee, state, startedAt }) =>
        parent === ROOT && assignee === turn.task.assignee && state === "ended" && startedAt !== undefined,
    );
    if (mended === undefined) continue;
    const block = await taskBlock(mended, run, turn);
    return [
      "Your task mends this one, of an earlier request:",
      hasOwnTextOnly(run, mended) ? ownText(block, turn) : block,
      await reportBlock(mended, turn, run),
    ];
  }
  return ["(Your task was meant to mend an earlier one of yours, but none was found.)"];
}

async function taskBlock({ input, title }: Task, run: Run, { store, wording }: TurnContext): Promise<string> {
  const text = await readText(store, run.id, input);
  return marked("task", { from: wording.nameOf(run.owner), title }, text || title);
}

/** What the tasks that were withdrawn before this one was made have left behind, since nothing undoes their work. */
export async function withdrawnTaskLines(turn: TurnContext): Promise<string[]> {
  const { run, task } = turn;
  if (task.fresh || task.via === "notice") return [];
  const earlier = Object.values(run.tasks).filter(
    ({ id, parent, withdrawn, startedAt, endedAt = Infinity }) =>
      withdrawn &&
      parent === task.parent &&
      id !== task.continues &&
      startedAt !== undefined &&
      endedAt <= task.createdAt,
  );
  return promptSection(
    "These tasks were begun, and then cancelled or reassigned. What they changed is still there:",
    await Promise.all(earlier.map((each) => reportBlock(each, turn))),
  );
}

/** For a task that is under way: what the person has said since its model was last told. */
export async function unheardChanges(turn: TurnContext): Promise<string> {
  if (turn.task.via === "request" || turn.task.via === "notice") return "";
  const text = (await changeLines(turn)).filter(Boolean).join("\n");
  checkText(text, true, turn);
  return text;
}

/**
 * What the person has said about the request since: changes to its tasks, answers to questions, and later messages.
 * A task is given each of them once.
 */
export async function changeLines(turn: TurnContext): Promise<string[]> {
  const { store, wording, task, memo } = turn;
  const run = turn.latestRun();
  const knows = knowsConversation(turn);
  if (stageTaskOf(run, task) && !knows) return [];
  /** True only the first time. */
  const isNew = (key: string): boolean => {
    const isHeard = memo.has(HEARD + key);
    memo.set(HEARD + key, "");
    return !isHeard;
  };
  const read = (text: Text | undefined): Promise<string> => readText(store, run.id, text);
  const fromPerson = (text: string): string =>
    ownText(marked("message", { from: run.requester.name }, text), turn);
  const said = await Promise.all((run.amendments ?? []).map(read));
  const lines = said.filter((_, at) => isNew(`amendment/${at}`)).map(fromPerson);
  const questions = new Map<string, { asker: Task; text: Text }>();
  for (const event of run.log) {
    if (event.type === "posted" && event.content.kind === "question" && event.content.who === "requester")
      questions.set(event.content.code, { asker: taskOf(run, event.content.task), text: event.content.text });
    if (event.type !== "answered" || event.answer.kind !== "text") continue;
    const text = await read(event.answer.text);
    said.push(text);
    const question = questions.get(event.code);
    // The answer to a task's own question is the result of its call.
    if (question?.asker.id === task.id || !isNew(`answer/${event.code}`)) continue;
    if (question) {
      const from = `bot ${wording.nameOf(question.asker.assignee)}`;
      const mark = marked("message", { from }, await read(question.text));
      lines.push(hasOwnTextOnly(run, question.asker) ? ownText(mark, turn) : mark);
    }
    if (event.answer.attached) noteOutsideText(turn);
    lines.push(fromPerson(text), await read(event.answer.attached));
  }
  const heard = { isNew: (id: RunId) => isNew(`message/${id}`), texts: said };
  return [
    ...promptSection("Said about the request since. Where it differs from the request, it counts:", lines),
    ...promptSection(
      "The person's later messages, which may change the request or be about something else:",
      knows ? await saidSince(run, heard, conversationOptionsOf(turn), (text) => ownText(text, turn)) : [],
    ),
  ];
}
