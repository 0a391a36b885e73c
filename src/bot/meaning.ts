import { commandIn } from "../a2a/commands.js";
import { holdsKeyword } from "../a2a/consent.js";
import type { Word } from "../a2a/members.js";
import type { Message } from "../a2a/message.js";
import { commandOf } from "../run/answers.js";
import type { Chat, ChatId, Post, Run } from "../run/state.js";
import { sleep } from "../support/clock.js";
import type { Parts } from "./parts.js";

const POST_WAIT_MS = 1000; // Feishu wants its acknowledgement within three seconds.
const POST_POLL_MS = 25;

/** It has been sent, or is about to be, and Feishu's answer is not recorded. */
export function isInFlight({ triedAt }: Post): boolean {
  return triedAt !== undefined;
}

/** The chat, once posts that are being sent have been recorded. By default, questions: an answer can be the quicker. */
export async function settledChat(
  chat: ChatId,
  { store, clock }: Parts,
  matters: (post: Post, state: Chat) => boolean = (post) => post.content.kind === "question",
): Promise<Chat> {
  for (let waitedMs = 0; ; waitedMs += POST_POLL_MS) {
    const state = await store.read(chat);
    const sending = (post: Post): boolean =>
      isInFlight(post) && (post.notBefore ?? 0) <= clock.now() && matters(post, state);
    if (waitedMs >= POST_WAIT_MS || !Object.values(state.outbox).some(sending)) return state;
    await sleep(clock, POST_POLL_MS);
  }
}

/** The command that a person's message is, or the question that it answers. */
export async function meaningOf(
  message: Message,
  words: readonly Word[],
  person: string,
  state: Chat,
  parts: Parts,
): Promise<ReturnType<typeof commandOf>> {
  const { crew, bot } = parts;
  if (message.parts === undefined) return undefined;
  const said = commandIn(words);
  const relayed = said?.name === "verdict" && message.direct && crew.admins.includes(person);
  const runs = [
    ...Object.values(state.runs),
    ...(relayed ? await runsAskingAdmins(message.chat, parts) : []),
  ];
  return commandOf({ message, said, person, newJob: holdsKeyword(words, crew.keywords), self: bot.id, runs });
}

/** This bot's runs in other people's direct chats, whose approvals are asked in an admin's. */
async function runsAskingAdmins(here: ChatId, parts: Parts): Promise<Run[]> {
  const { store, crew, bot } = parts;
  const others = (await store.liveChats()).filter((chat) => chat !== here);
  // A chat that cannot be read must not cost the others.
  const chats = await Promise.allSettled(others.map((chat) => settledChat(chat, parts)));
  return chats
    .flatMap((chat) => (chat.status === "fulfilled" ? Object.values(chat.value.runs) : []))
    .filter(
      ({ owner, place, requester }) =>
        owner === bot.id && place.direct && !crew.admins.includes(requester.unionId),
    );
}
