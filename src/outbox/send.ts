import { createHash } from "node:crypto";
import type { Account, Failure, Feishu, Outcome, Outgoing } from "../feishu/port.js";
import type { PostEvent } from "../run/events.js";
import { type Post, ROOT, type Run, taskOf } from "../run/state.js";
import type { Store } from "../store/store.js";
import { readText } from "../store/texts.js";
import { backoffMs, type Clock, type Ms } from "../support/clock.js";
import type { Log } from "../support/log.js";
import type { Mask } from "../support/secrets.js";
import { messageOf } from "../support/text.js";
import { compose, type Composed, maskContacts, refusalText } from "../view/compose.js";
import { joinParagraphs, splitMarkdown } from "../view/split.js";
import type { Voice } from "../view/voice.js";
import { reasonText } from "../view/words.js";
import type { Peers } from "./peers.js";

/** Feishu knows a uuid for an hour. The margin is for clocks that differ. */
const UUID_WINDOW_MS = 58 * 60_000;
/** How often a report waits for the event that names its owner, where bots cannot be listed. */
const ID_WAITS_MAX = 3;
/** After so many refusals with a code that we do not know, the content is taken to be the cause. */
const UNLISTED_TRIES_MAX = 4;

export interface Sender {
  feishu: Feishu;
  store: Store;
  peers: Peers;
  voice: Voice;
  mask: Mask;
  clock: Clock;
  log: Log;
}

/** Tries the next message of a post once, and says what to record. */
export async function sendPost(post: Post, run: Run, sender: Sender): Promise<PostEvent> {
  const { feishu, clock, log, voice } = sender;
  if (post.content.kind === "file" && post.refusal === undefined) {
    const to = { place: run.place, uuid: uuidOf(post), replyTo: parentsOf(post, run)[0] };
    const sent = await feishu.sendUpload(to, post.content.upload);
    if (!sent.ok) return afterFailure(post, sent, clock.now(), log);
    return { type: "posted", post: post.key, index: 0, ...sent.value, sentAt: clock.now(), last: true };
  }
  const { mention: who, paragraphs } = compose(post.content, run, voice);
  const texts = await Promise.all(
    paragraphs.map((text) =>
      // A lost text must not cost the rest of the post.
      readText(sender.store, run.id, text).catch((error: unknown) => {
        log.error({ err: error }, "a stored text cannot be read");
        return `⚠️ ${reasonText(voice.words, { kind: "internal", detail: messageOf(error) })}`;
      }),
    ),
  );
  const parts = splitMarkdown(sender.mask(joinParagraphs(texts)));
  const index = post.sent.length;
  const mention = await mentionOf(index === 0 ? who : undefined, post, run, sender);
  if (!mention.ok) return afterFailure(post, mention, clock.now(), log);

  const message: Outgoing = {
    place: run.place,
    toPerson: post.content.kind === "question" ? post.content.to : undefined,
    uuid: uuidOf(post),
    mention: mention.value,
    ...worded(parts[index] ?? "", post, run, voice, clock.now()),
  };
  const sentAt = clock.now();
  let sent = await feishu.send({ ...message, replyTo: parentsOf(post, run)[0] });
  for (const replyTo of parentsOf(post, run).slice(1)) {
    if (!sent.ok && blamesParent(sent, post)) sent = await feishu.send({ ...message, replyTo });
  }
  if (!sent.ok) return afterFailure(post, sent, clock.now(), log);
  const { messageId, mentioned } = sent.value;
  if (message.mention && !mentioned && messageId !== "")
    log.warn({ messageId }, "Feishu did not resolve the @");
  log.info({ messageId, kind: post.content.kind }, "posted");
  return { type: "posted", post: post.key, index, messageId, sentAt, last: index >= parts.length - 1 };
}

/** The same on every try, in every process. What Feishu has refused for certain is followed by a new message. */
function uuidOf({ key, sent, refusal }: Post): string {
  return createHash("sha256")
    .update(`${key}/${sent.length}/${refusal?.edition ?? 0}`)
    .digest("hex")
    .slice(0, 40);
}

/** What to reply to, best first. The last choice is the chat itself. */
function parentsOf({ content }: Post, run: Run): (string | undefined)[] {
  if (content.kind === "question" && content.to !== undefined) return [undefined];
  const own = content.kind === "report" ? taskOf(run, content.task).messageId : undefined;
  return [...[own, taskOf(run, ROOT).messageId].filter(Boolean), undefined];
}

/** Feishu has one code for any bad parameter. If it refuses even plain text, the parent may be the one. */
function blamesParent(failure: Failure, { refusal }: Post): boolean {
  if (failure.next === "change-content") return !failure.audit && refusal?.form === "plain";
  return failure.next === "drop-reply";
}

function worded(
  part: string,
  post: Post,
  run: Run,
  voice: Voice,
  now: Ms,
): Pick<Outgoing, "text" | "format"> {
  const { refusal } = post;
  let text = part;
  if (refusal?.form === "masked") text = maskContacts(part);
  if (refusal?.form === "line") text = refusalText(post.content, run, refusal.detail, voice);
  if (now - (post.triedAt ?? now) > UUID_WINDOW_MS) text = `${voice.words.possibleRepeat}\n\n${text}`;
  return { text, format: refusal ? "plain" : "markdown" };
}

async function mentionOf(
  who: Composed["mention"],
  { content, failures }: Post,
  run: Run,
  { peers, voice, log }: Sender,
): Promise<Outcome<Account | undefined>> {
  if (who === "requester")
    return { ok: true, value: { openId: run.requester.openId, name: run.requester.name } };
  if (who === undefined || !("task" in content)) return { ok: true, value: undefined };
  const task = taskOf(run, content.task);
  const account = (bot: string, openId: string | undefined): Outcome<Account | undefined> => ({
    ok: true,
    value: openId === undefined ? undefined : { openId, name: voice.nameOf(bot) },
  });
  if (who === "assignee") return account(task.assignee, task.openId);

  const found = await peers.senderOf(run.place.chat, run.owner, task.messageId);
  if (found.ok && found.value !== undefined) return account(run.owner, found.value);
  // A look-up that is refused for good costs the @, and not the report.
  if (!found.ok && found.next !== "grant-scope" && found.next !== "give-up") return found;
  if (failures < ID_WAITS_MAX) return { ok: false, next: "retry", detail: "the owner's id is not known yet" };
  log.warn(
    "this app has no id for the owner, so the report goes out without its @; grant im:chat.members:read",
  );
  return account(run.owner, undefined);
}

function afterFailure(
  { key: post, failures, refusal, content }: Post,
  failure: Failure,
  now: Ms,
  log: Log,
): PostEvent {
  const { detail } = failure;
  const edition = refusal?.edition ?? 0;
  const later = (firstMs: number, maxMs: number): PostEvent => ({
    type: "deferred",
    post,
    until: now + backoffMs(failures + 1, firstMs, maxMs),
    rateLimited: false,
  });
  switch (failure.next) {
    case "wait":
      log.debug({ detail }, "rate limited");
      return { type: "deferred", post, until: now + failure.afterMs, rateLimited: true };
    case "retry":
      if (failure.unlisted && failures >= UNLISTED_TRIES_MAX && refusal?.form !== "line") {
        // An earlier try may have been posted after all, so the uuid stays.
        return { type: "refused", post, refusal: { form: refusal ? "line" : "plain", detail, edition } };
      }
      log.warn({ detail }, "could not post; will try again");
      return later(250, 30_000);
    case "grant-scope":
    case "fix-app":
    case "tell-operator":
      log.error({ detail }, "cannot post until the Feishu app is fixed; will try again");
      return later(5000, 300_000);
    case "change-content": {
      log.warn({ detail }, "Feishu refused the content");
      if (refusal?.form === "line") return { type: "abandoned", post, detail };
      const form = failure.audit && refusal?.form !== "masked" ? "masked" : refusal ? "line" : "plain";
      return { type: "refused", post, refusal: { form, detail, edition: edition + 1 } };
    }
    case "drop-reply":
    case "give-up":
      log.error({ detail }, "cannot post in this chat");
      if (failure.next === "give-up" && failure.muted && content.kind === "answer")
        return later(5000, 3_600_000);
      return { type: "abandoned", post, detail };
  }
}
