import { type AwaitedPerson, awaitedPeople } from "../../core/people.js";
import type { PersonExecutor } from "../../core/schemas/person.js";
import { ROOT, taskOf } from "../../core/state.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { type BotId, resourcesIn, voiceIn } from "../../protocol/message.js";
import { foldPhrase } from "../../protocol/typed.js";
import type { BotContext, Command, Meaning, PersonMessage } from "../../runtime/feature.js";
import { questionsMeantBy } from "../../runtime/ingress/meant-questions.js";
import { decideCommand, reportArgs, reportCommand } from "./commands.js";
import { choiceIn, replyKindOf } from "./phrases.js";

const HOLD_MS_MAX = 5 * 60_000;

/** Reads a message as the assignee's reply to a task, or as the requester's choice about one. Nobody else's is either. */
export async function interpret(
  input: PersonMessage,
  parsed: Meaning,
  { bot, clock }: BotContext,
): Promise<Meaning> {
  // The message is then not acknowledged, and is read again in a few seconds.
  if (!parsed.call && clock.now() - input.message.createdAt < HOLD_MS_MAX && mayQuoteUnrecorded(input))
    throw new Error("the task that it may quote is not recorded as posted yet");
  const awaited = Object.values(input.chat.runs).flatMap(awaitedPeople);
  if (awaited.length === 0) return parsed;
  return (
    requestersMeaning(input, awaited, parsed, bot.id) ??
    assigneesMeaning(input, awaited, parsed, bot.id) ??
    parsed
  );
}

/** A task can be in the chat before its id is known, if Feishu's answer was lost or the bot crashed. */
function mayQuoteUnrecorded({ message, chat }: PersonMessage): boolean {
  return (
    message.parent !== undefined &&
    Object.values(chat.outbox).some(({ run, content, triedAt, sent }) => {
      const task = content.kind === "task" ? chat.runs[run]?.tasks[content.task] : undefined;
      const isTried = triedAt !== undefined || sent.length > 0;
      return isTried && task?.state === "posting" && task.openId === message.sender.openId;
    })
  );
}

function requestersMeaning(
  input: PersonMessage,
  awaited: AwaitedPerson[],
  parsed: Meaning,
  self: BotId,
): Meaning | undefined {
  const { message, words, typed, person, isExplicit } = input;
  const own = awaited.filter(
    ({ run }) => run.requester.unionId === person || run.requester.openId === message.sender.openId,
  );
  const asked = own.find((each) => quotedKindOf(each, input) === "question");
  if (asked && !parsed.call) return callOf(decideCommand, asked, { as: "answer" });

  const open = own.filter((each) => each.person.decision);
  const quoted = open.find((each) => quotedKindOf(each, input) === "decision");
  const here = open.filter(({ run }) => run.place.thread === message.thread);
  // Without a quote, a word such as 等等 may be about anything else that is going on.
  const isUnmistakable =
    here.length === 1 &&
    !parsed.call &&
    !hasOpenQuestion(input, self) &&
    (message.thread !== undefined || (isExplicit && message.parent === undefined));
  const meant = quoted ?? (isUnmistakable ? here[0] : undefined);
  const choice = words.some(({ kind }) => kind === "person") ? undefined : choiceIn(typed ?? "");
  const namesOtherBot = words.some((word) => word.kind === "bot" && word.id !== meant?.run.owner);
  if (meant && choice && !namesOtherBot)
    return callOf(decideCommand, meant, { as: choice, decision: meant.person.decision?.serial });
  // The owner's model reads the rest, such as whom to reassign it to. Whoever that @s is not being addressed.
  return quoted && !parsed.call && quoted.task.openId !== quoted.run.requester.openId
    ? { talkingTo: { bot: quoted.run.owner, contact: "addressed", isCertain: true } }
    : undefined;
}

function assigneesMeaning(
  input: PersonMessage,
  awaited: AwaitedPerson[],
  parsed: Meaning,
  self: BotId,
): Meaning | undefined {
  const { message, words } = input;
  const mentionsSelf = words.some((word) => word.kind === "bot" && word.id === self);
  if (parsed.call || (!mentionsSelf && words.some(({ kind }) => kind === "bot"))) return undefined;
  const own = awaited.filter(({ run, task }) => run.owner === self && task.openId === message.sender.openId);
  const isRequester = ({ run, task }: AwaitedPerson): boolean => task.openId === run.requester.openId;
  const quoted = own.find((each) => {
    const kind = quotedKindOf(each, input);
    return kind === "task" || (kind === "decision" && !isRequester(each));
  });
  // Nothing can be quoted in a thread, so there any reply counts that is not for someone or something else.
  const isPlainReply =
    (mentionsSelf || !words.some(({ kind }) => kind === "person")) && !hasOpenQuestion(input, self);
  const inThread = own.filter(
    (each) =>
      isPlainReply &&
      message.thread !== undefined &&
      each.run.place.thread === message.thread &&
      !isRequester(each),
  );
  if (!quoted && inThread.length > 1) return { talkingTo: { bot: self, contact: "thread" } };
  const meant = quoted ?? inThread.find(({ task }) => message.createdAt >= task.createdAt);
  if (meant === undefined) return undefined;

  const kind = kindOf(input, meant);
  // The requester has nobody to ask but the model.
  if (isRequester(meant) && (kind === "question" || kind === "ask-reassign")) return undefined;
  if (
    textIn(input) === "" &&
    !mentionsSelf &&
    resourcesIn(message).length > 0 &&
    isReceivingFiles(meant, input)
  )
    return { ignored: { ...ignoreReason("part-of-report"), usual: true } };
  return callOf(reportCommand, meant, { as: kind });
}

function kindOf(input: PersonMessage, { task, person }: AwaitedPerson): ReturnType<typeof replyKindOf> {
  const { message, words } = input;
  const text = textIn(input);
  // An inset is a file, a code block, or a stand-in for something that cannot be read, such as a sticker.
  const hasMaterial =
    resourcesIn(message).length > 0 ||
    voiceIn(message) !== undefined ||
    (words.some(({ kind }) => kind === "inset") && !message.parts?.some((part) => "unreadable" in part));
  if (text === "") return hasMaterial ? "done" : "nothing";
  const kind = replyKindOf(text, task.title);
  if (hasMaterial && kind !== "cannot" && !person.willAsk) return "done";
  return person.willAsk && kind === "done" ? "question" : kind;
}

function textIn({ words }: PersonMessage): string {
  return foldPhrase(words.map((word) => (word.kind === "text" ? word.text : " ")).join(""));
}

/** What kind of post about the task the message quotes, if any. A card counts as the post that it follows. */
function quotedKindOf(
  { run, person }: AwaitedPerson,
  { message: { parent } }: PersonMessage,
): PersonExecutor["messages"][string] | undefined {
  if (parent === undefined) return undefined;
  const card = Object.values(run.cards ?? {}).find(({ messageId }) => messageId === parent);
  return person.messages[card?.person?.messageId ?? parent];
}

function hasOpenQuestion(input: PersonMessage, self: BotId): boolean {
  return questionsMeantBy(input, Object.values(input.chat.runs), self).meant.length > 0;
}

/** Whether a report with files is waiting for more of them, since Feishu sends each as a message of its own. */
function isReceivingFiles({ run, task }: AwaitedPerson, { chat }: PersonMessage): boolean {
  return Object.values(chat.runs).some((other) => {
    const { executor, state } = taskOf(other, ROOT);
    const args = executor.kind === "command" ? reportArgs.safeParse(executor.args).data : undefined;
    const hasFiles = (other.attachments?.resources.length ?? 0) > 0;
    return args?.run === run.id && args.task === task.id && state !== "ended" && hasFiles;
  });
}

function callOf(command: Command, { run, task }: AwaitedPerson, args: object): Meaning {
  return {
    call: { command, args: { run: run.id, task: task.id, ...args } },
    talkingTo: { bot: run.owner, contact: "addressed", isCertain: true },
  };
}
