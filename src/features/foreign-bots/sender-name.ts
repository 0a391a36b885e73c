import type { Post } from "../../core/schemas/post.js";
import { ignoreReason } from "../../protocol/ignored.js";
import { type Member, memberNamed } from "../../protocol/members.js";
import type { Message } from "../../protocol/message.js";
import type { BotContext, Ignored } from "../../runtime/feature.js";
import { BOT_NAMES_LIFE_MS, NAME_LENGTH_MAX } from "../../runtime/ingress/requester.js";
import { isInFlight } from "../../runtime/ingress/settled-chat.js";
import { BilingualError } from "../../support/language.js";
import { foldName, oneLine } from "../../support/text.js";
import { FOREIGN_WORDS } from "./words.js";

/**
 * The name to use for the sender, if it is certainly not a crew bot. Throws if that cannot be told yet, so that the
 * event is retried.
 */
export async function senderNameOf(
  { chat, sender }: Message,
  members: readonly Member[],
  posts: readonly Post[],
  { peers, clock, crew }: BotContext,
): Promise<string | Ignored> {
  const words = FOREIGN_WORDS[crew.language];
  let listed = await peers.list(chat, clock.now() - BOT_NAMES_LIFE_MS);
  if (listed.ok && !listed.value.some(({ openId }) => openId === sender.openId))
    listed = await peers.list(chat);
  if (!listed.ok && (listed.next === "retry" || listed.next === "wait"))
    throw new BilingualError(listed.detail);
  const bots = listed.ok ? listed.value : [];
  const name = oneLine(
    bots.find(({ openId }) => openId === sender.openId)?.name ?? sender.name ?? "",
    NAME_LENGTH_MAX,
  );
  if (name === "") {
    if (posts.some(isInFlight)) throw new Error("a post of the crew's is in flight, and this may be it");
    return `${words.aBot} ${sender.openId.slice(-4)}`;
  }
  const member = memberNamed(members, name);
  const mayBeCrewBot = member?.shownAs !== undefined && foldName(member.shownAs) === foldName(name);
  // While this event waited, another may have shown that the sender is the crew bot.
  if (mayBeCrewBot && (peers.provenIdOf(member.id) ?? sender.openId) === sender.openId)
    return ignoreReason("from-namesake", member.id);
  const shared =
    member !== undefined || bots.filter((other) => foldName(other.name) === foldName(name)).length > 1;
  return shared ? words.namesake(name) : name;
}
