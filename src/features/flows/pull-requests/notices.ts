// Tells a chat about its pull request, once for each thing.
import { randomUUID } from "node:crypto";
import type { BotContext } from "../../../runtime/feature.js";
import { postNotice } from "../../../runtime/post-notice.js";
import { changePullRequest, type FollowedPull } from "../../../runtime/pull-requests.js";
import { runIdFrom } from "../../../runtime/run-id.js";
import { PULL_WORDS } from "./words/index.js";

interface Notice {
  /** One for each thing that it tells. */
  keys: string[];
  text: string;
  /** The command of its button. */
  next?: string;
}

/** Records a notice as told, in the write that stores its text. */
export function recordNotice(
  followed: FollowedPull,
  { keys, text, next }: Notice,
  { store, mask }: BotContext,
): Promise<void> {
  const notice = { run: runIdFrom(randomUUID()), text: mask(text), next };
  return changePullRequest(store, followed.place.chat, followed, (current) =>
    !current || keys.every((key) => current.told.includes(key))
      ? current
      : { ...current, told: [...current.told, ...keys], unsent: [...current.unsent, notice] },
  );
}

/** For a state that is over, so that the chat is told if it comes back. */
export async function forgetNotice(
  followed: FollowedPull,
  key: string,
  { store }: BotContext,
): Promise<void> {
  if (!followed.told.includes(key)) return;
  await changePullRequest(
    store,
    followed.place.chat,
    followed,
    (current) => current && { ...current, told: current.told.filter((each) => each !== key) },
  );
}

/** Posts each recorded notice as the answer of a run. After a crash, that run's id shows it to be a duplicate. */
export async function sendNotices(followed: FollowedPull, runtime: BotContext): Promise<void> {
  const { crew, store } = runtime;
  const { requester, place, messageId, number, unsent } = followed;
  if (unsent.length === 0) return;
  for (const { run, text, next } of unsent) {
    await postNotice(
      {
        run,
        requester,
        origin: { kind: "trigger", feature: "pull-requests", id: String(number) },
        place,
        messageId,
        title: PULL_WORDS[crew.language].noticeTitle(number),
        cards: crew.cards,
        text,
        next,
      },
      runtime,
    );
  }
  const isSent = ({ run }: { run: string }): boolean => unsent.some((sent) => sent.run === run);
  await changePullRequest(
    store,
    place.chat,
    followed,
    (current) => current && { ...current, unsent: current.unsent.filter((notice) => !isSent(notice)) },
  );
}
