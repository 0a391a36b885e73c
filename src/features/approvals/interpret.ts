import type { OpenQuestion } from "../../core/questions.js";
import { ROOT, type Run, taskOf } from "../../core/state.js";
import { ignoreReason } from "../../protocol/ignored.js";
import type { Word } from "../../protocol/members.js";
import { type Message, resourcesIn, unreadableIn, voiceIn } from "../../protocol/message.js";
import { foldPhrase, lettersOf } from "../../protocol/typed.js";
import type { BotContext, Meaning, PersonMessage } from "../../runtime/feature.js";
import { mentionsBot, questionsMeantBy } from "../../runtime/ingress/meant-questions.js";
import { settledChat } from "../../runtime/ingress/settled-chat.js";
import { refOf } from "./answers.js";
import { runsAskingAdmins } from "./relayed-approvals.js";
import { replyArgs, replyCommand, sendsFiles } from "./reply-command.js";
import { verdictMeaning } from "./verdict-command.js";
import { verdictIn } from "./verdict-phrases.js";

/** Reads a message as a verdict or as an answer, where it cannot be anything else. Otherwise the model reads it. */
export async function interpret(
  input: PersonMessage,
  parsed: Meaning,
  runtime: BotContext,
): Promise<Meaning> {
  const { message, words, typed, chat, isAdmin } = input;
  const phrase = parsed.call || typed === undefined ? undefined : verdictIn(typed);
  const relayed =
    phrase && message.direct && isAdmin
      ? await runsAskingAdmins(chat.id, runtime.bot.id, runtime, (other) => settledChat(other, runtime))
      : [];
  const questions = questionsMeantBy(input, [...Object.values(chat.runs), ...relayed], runtime.bot.id);
  const { own, quoted } = questions;

  const text = typedText(words);
  const [chosen, ...alsoChosen] = own.filter(({ question }) =>
    question.choices?.some((choice) => isChoice(choice, text)),
  );
  // If several questions offer the choice, the model decides.
  if (chosen && alsoChosen.length === 0) return replyTo(chosen);

  const [asked] = own;
  const talkingTo = asked && ({ bot: asked.run.owner, contact: "overheard" } as const);
  if (parsed.call) return parsed.call.stops ? { ...parsed, talkingTo } : parsed;
  const verdict = phrase && verdictMeaning(phrase, questions, input, runtime.crew.admins);
  if (verdict) return verdict;
  if (asked === undefined) return parsed;
  const isQuote = quoted.includes(asked);
  if (voiceIn(message)) return isQuote ? replyTo(asked) : { talkingTo };
  if (text === "" && isUnreadable(message)) {
    // The sender of a video is told that it cannot be read. A sticker is most likely for a colleague.
    return message.type === "sticker" && !isQuote ? parsed : { talkingTo };
  }
  if (isQuote) return replyTo(asked);
  if (text !== "" || resourcesIn(message).length === 0 || own.length > 1) return { talkingTo };
  const isFurtherFile = !mentionsBot(input) && isBeingAnswered(asked, Object.values(chat.runs));
  return isFurtherFile ? { ignored: { ...ignoreReason("part-of-answer"), usual: true } } : replyTo(asked);
}

/** Whether an answer with files is waiting for more of them. */
function isBeingAnswered({ question }: OpenQuestion, runs: readonly Run[]): boolean {
  return runs.some((run) => {
    const { executor, state } = taskOf(run, ROOT);
    const args = executor.kind === "command" ? replyArgs.safeParse(executor.args).data : undefined;
    const isReply = args?.question.code === question.code;
    return isReply && state !== "ended" && sendsFiles(run);
  });
}

function isUnreadable(message: Message): boolean {
  return unreadableIn(message).length > 0 && resourcesIn(message).length === 0;
}

function typedText(words: readonly Word[]): string {
  return foldPhrase(words.map((word) => (word.kind === "text" ? word.text : " ")).join(""));
}

/** Whether the text is this choice, apart from a final particle. A slash command or a question never is. */
function isChoice(choice: string, typed: string): boolean {
  const bare = (text: string): string => lettersOf(text).replace(/(?<=.)[吧啊呀呗啦]$/, "");
  return !/^\/|\?$/.test(typed) && bare(typed) !== "" && bare(typed) === bare(foldPhrase(choice));
}

function replyTo(open: OpenQuestion): Meaning {
  return {
    call: { command: replyCommand, args: { question: refOf(open) } },
    talkingTo: { bot: open.run.owner, contact: "addressed" },
  };
}
