import type { Said } from "../a2a/commands.js";
import type { BotId, Message } from "../a2a/message.js";
import { openQuestions } from "./questions.js";
import { type Command, type Question, type QuestionRef, ROOT, type Run, type Task, taskOf } from "./state.js";

export interface Utterance {
  message: Message;
  said: Said | undefined;
  /** The sender's union_id. */
  person: string;
  self: BotId;
  /** It holds a keyword for collaboration, so it is a request unless it quotes a question. */
  newJob: boolean;
  /** The chat's live runs, and for an admin in a direct chat also those that may have asked there. */
  runs: readonly Run[];
}

interface Open {
  run: Run;
  task: Task;
  question: Question;
}

/**
 * What a person's message means to code, if it is a command or answers an open question.
 * `askedBy` is the bot that put the question, which takes the message even without a mention.
 */
export function commandOf(utterance: Utterance): { command: Command; askedBy?: BotId } | undefined {
  const { message, said, person, self } = utterance;
  if (said && said.name !== "verdict") return { command: said };

  const open = utterance.runs.flatMap((run) => openQuestions(run).map((each) => ({ run, ...each })));
  // In a thread the parent is the root, so a thread that was opened on a question quotes it.
  const quoted = open.filter(
    ({ run, question }) =>
      question.messageIds.includes(message.parent ?? "") ||
      Object.values(run.cards ?? {}).some(
        ({ asks, messageId = "" }) => asks?.code === question.code && messageId === message.parent,
      ),
  );
  // A message cannot mean a question that was shown after it was sent, or in another thread.
  const near = open.filter(
    ({ run, question }) =>
      (question.shownAt ?? Infinity) <= message.createdAt &&
      (run.place.chat !== message.chat ||
        run.place.thread === message.thread ||
        message.root === taskOf(run, ROOT).messageId),
  );
  const meant = quoted.length > 0 ? quoted : near;
  // Someone who quotes another message, such as an approval that is over, does not mean the next question.
  const quotesOther = message.parent !== undefined && message.thread === undefined && quoted.length === 0;
  const forAdmins = (all: Open[]): Open[] => all.filter(({ question }) => question.who === "admin");
  const verdictOn = (
    verdict: Extract<Said, { name: "verdict" }>,
    candidates: Open[],
  ): ReturnType<typeof commandOf> => ({
    command: { name: "verdict", verdict: verdict.verdict, candidates: candidates.map(refOf) },
    askedBy: candidates[0]?.run.owner,
  });
  if (said?.code !== undefined)
    return verdictOn(
      said,
      forAdmins(open).filter(({ question }) => question.code === said.code),
    );

  // A bare "同意" from someone who has been asked a question answers that, and approves nothing.
  const [asked] = (quotesOther || (utterance.newJob && quoted.length === 0) ? [] : meant)
    .filter(
      ({ run, question }) =>
        question.who === "requester" && run.requester.unionId === person && run.place.chat === message.chat,
    )
    .filter(({ run, task }) => run.owner === self || task.host === self)
    .toSorted((a, b) => a.question.deadline - b.question.deadline);
  if (asked) return { command: { name: "reply", question: refOf(asked) }, askedBy: asked.run.owner };
  if (said === undefined || forAdmins(said.verdict === "unclear" ? meant : open).length === 0)
    return undefined;
  return verdictOn(said, quotesOther ? [] : forAdmins(meant));
}

function refOf({ run, question }: Open): QuestionRef {
  return { chat: run.place.chat, run: run.id, code: question.code };
}
