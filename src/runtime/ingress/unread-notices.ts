// What a bot says when a catch-up has met a limit, so that no request is dropped in silence.
import type { Place } from "../../core/state.js";
import type { Ms } from "../../support/clock.js";
import type { Period } from "../../support/period.js";
import { oneLine } from "../../support/text.js";
import { localTime } from "../../support/time.js";
import type { BotContext } from "../feature.js";
import { postNotice } from "../post-notice.js";
import { runIdOf } from "../run-id.js";
import { tellAdminsOnce } from "../tell-admins.js";
import { TITLE_LENGTH_MAX } from "../turn/plans.js";

/** Tells a chat, once for each outage, which of its messages were not read. */
export async function tellOfUnreadMessages(
  { chat, direct }: Place,
  { start, end }: Period,
  runtime: BotContext,
): Promise<void> {
  const { crew, bot, store, wording, log } = runtime;
  log.warn({ chat, start, end }, "too many messages to catch up on");
  const place = { chat, direct };
  if (!direct && crew.allow.chats.length > 0 && !crew.allow.chats.includes(chat)) return;
  const run = runIdOf(store.storedIdOf(bot.id), `${chat}/unread/${start}`);
  const text = wording.words.chat.unreadMessages(
    localTime(start, crew.timezone),
    localTime(end, crew.timezone),
  );
  await postNotice({ run, place, title: oneLine(text, TITLE_LENGTH_MAX), text }, runtime);
}

/** Tells the admins that more chats or threads had news than `limits.catchUpChats` lets a bot read. */
export async function tellOfUnreadChats(since: Ms, runtime: BotContext): Promise<void> {
  const { crew, bot, wording, log } = runtime;
  log.warn({ since }, "more chats to catch up on than limits.catchUpChats");
  const text = wording.words.chat.unreadChats(localTime(since, crew.timezone), crew.limits.catchUpChats);
  await tellAdminsOnce(`unread/${bot.id}/${since}`, text, runtime);
}
