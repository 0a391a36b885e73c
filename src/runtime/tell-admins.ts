import { CREW_CHAT, type RunId } from "../core/state.js";
import { oneLine } from "../support/text.js";
import type { BotContext } from "./feature.js";
import { postNotice } from "./post-notice.js";
import { runIdFrom } from "./run-id.js";
import { TITLE_LENGTH_MAX } from "./turn/plans.js";

/**
 * Sends each admin a direct message through the outbox, once for each `key`, however many bots call this and
 * however often. Resolves once the messages are stored.
 */
export async function tellAdminsOnce(key: string, text: string, runtime: BotContext): Promise<void> {
  for (const admin of runtime.crew.admins) await tellPersonOnce(admin, key, text, runtime);
}

/** The id does not depend on the bot, so another bot's request is refused as a duplicate. */
export function noticeRunId(unionId: string, key: string): RunId {
  return runIdFrom(`${CREW_CHAT}/${key}/${unionId}`);
}

/** As `tellAdminsOnce`, for one person. */
export async function tellPersonOnce(
  unionId: string,
  key: string,
  text: string,
  runtime: BotContext,
): Promise<void> {
  const { mask, wording } = runtime;
  const run = noticeRunId(unionId, key);
  await postNotice(
    {
      run,
      requester: { unionId, openId: "", name: `${wording.words.someone} ${unionId.slice(-4)}` },
      origin: { kind: "trigger", feature: "admin-notice", id: key },
      place: { chat: CREW_CHAT, direct: true },
      title: oneLine(mask(text), TITLE_LENGTH_MAX),
      text: mask(text),
    },
    runtime,
  );
}
