import type { Crew } from "../../config/crew.js";
import type { PostEvent } from "../../core/events.js";
import { isResult, subjectOf } from "../../core/posts.js";
import { type Post, type Run, taskOf } from "../../core/state.js";
import type { Account, Failure, Feishu, Outcome, Outgoing, Sent } from "../../feishu/port.js";
import type { Store } from "../../store/store.js";
import type { Clock, Ms } from "../../support/clock.js";
import { inLanguage } from "../../support/language.js";
import type { Log } from "../../support/log.js";
import type { Mask } from "../../support/secrets.js";
import type { Peers } from "../peers.js";
import type { Wording } from "../wording/wording.js";
import { chartCardOf } from "./chart-card.js";
import { compose, type Composed } from "./compose.js";
import { afterFailure } from "./failure.js";
import { partsOf } from "./parts.js";
import { isPersonPost } from "./people.js";
import { maskContacts, standInText } from "./refused-content.js";
import { sendByRoute, type Route, UUID_WINDOW_MS } from "./route.js";
import { closeSequence, streamForAnswer } from "./stream-card.js";

/** How often a report is put off while the owner's open_id is unknown. An event may still bring it. */
const ID_WAITS_MAX = 3;
const FILE_TRIES_MAX = 6;

export interface Sender {
  crew: Crew;
  feishu: Feishu;
  store: Store;
  peers: Peers;
  wording: Wording;
  mask: Mask;
  clock: Clock;
  log: Log;
}

/** Tries the next message of a post once, and says what to record. */
export async function sendPost(post: Post, run: Run, sender: Sender): Promise<PostEvent> {
  const { feishu, clock, log, wording } = sender;
  const { content } = post;
  const [index, sentAt] = [post.sent.length, clock.now()];
  const posted = (messageId: string, last: boolean, createdAt?: Ms): PostEvent => {
    log.info({ messageId, kind: content.kind }, "posted");
    return { type: "posted", post: post.key, index, messageId, sentAt, createdAt, last };
  };
  if (content.kind === "file" && post.refusal === undefined) {
    const sent = await sendByRoute(run, routeOf(post, run), (to) => feishu.sendUpload(to, content.upload));
    return sent.ok ? posted(sent.value.messageId, true) : afterFailure(post, sent, clock.now(), log);
  }
  const chartCard = await chartCardOf(post, run, sender);
  if (chartCard) {
    const sent = await sendByRoute(run, routeOf(post, run), (to) => feishu.sendCard(to, chartCard));
    return sent.ok ? posted(sent.value.messageId, true) : afterFailure(post, sent, clock.now(), log);
  }

  const composed = compose(content, run, wording);
  const { texts, plain = false, whole } = await partsOf(post, composed, run, sender);
  if (whole !== undefined && index >= texts.length) {
    const sent = await sendWhole(whole, post, run, sender);
    if (sent.ok) return posted(sent.value.messageId, true);
    if (!givesUpFile(post, sent)) return afterFailure(post, sent, clock.now(), log);
    // The uuid stays if an earlier try may have posted the file after all.
    const edition = sent.next === "change-content" && post.failures === 0 ? 1 : 0;
    return { type: "refused", post: post.key, refusal: { form: "line", detail: sent.detail, edition } };
  }
  const last = whole === undefined && index >= texts.length - 1;
  let part = texts[index] ?? "";
  if (post.cutShort && !last)
    part = `${part.replace(wording.words.chat.wholeInFile, "").trimEnd()}\n\n${wording.words.chat.restStopped}`;
  const mention = await mentionOf(index === 0 ? composed.mention : undefined, post, run, sender);
  if (!mention.ok) return afterFailure(post, mention, clock.now(), log);
  const people = index === 0 ? composed.people : undefined;

  const card = mention.value || people ? undefined : streamForAnswer(post, run);
  if (card) {
    const closed = await feishu.closeStream(card.stream, closeSequence(run, clock.now()), part);
    if (closed.ok) return posted(card.messageId, last);
    log.warn({ detail: closed.detail }, "could not put the answer in its card; will post it");
    return { type: "deferred", post: post.key, until: clock.now(), rateLimited: false };
  }

  const words = {
    mention: mention.value,
    people,
    ...textToSend(part, plain, post, run, wording, clock.now()),
  };
  const sent = await sendByRoute(
    run,
    routeOf(post, run),
    (to) => feishu.send({ ...to, ...words }),
    (failure) => blamesParent(failure, post),
  );
  if (!sent.ok) return afterFailure(post, sent, clock.now(), log);
  const { messageId, mentioned, createdAt } = sent.value;
  if (words.mention && !mentioned && messageId !== "")
    log.warn({ messageId }, "Feishu did not resolve the @");
  return posted(messageId, last, createdAt);
}

/**
 * Sends a long post's whole text as a file. After a crash it is uploaded again, and the uuid keeps it from being
 * posted twice. If it cannot be sent, a line in its place says where the text is.
 */
async function sendWhole(whole: string, post: Post, run: Run, sender: Sender): Promise<Outcome<Sent>> {
  const { feishu, wording } = sender;
  const route = routeOf(post, run);
  if (post.refusal) {
    const text = wording.words.chat.wholeNotSent(
      inLanguage(post.refusal.detail, wording.words.language),
      run.id,
    );
    return sendByRoute(run, route, (to) => feishu.send({ ...to, text, format: "plain" }));
  }
  const upload = await feishu.upload(
    `${post.content.kind}-${run.id}-${subjectOf(post)}.md`,
    Buffer.from(whole),
  );
  return upload.ok ? sendByRoute(run, route, (to) => feishu.sendUpload(to, upload.value)) : upload;
}

/** Whether to stop trying a long post's file. Unlike a message, it is not worth waiting for an app to be fixed. */
function givesUpFile({ refusal, failures }: Post, { next }: Failure): boolean {
  return refusal === undefined && next !== "wait" && (next !== "retry" || failures + 1 >= FILE_TRIES_MAX);
}

function routeOf({ key, sent, refusal, content }: Post, run: Run): Route {
  const about = ["report", "reminder", "call-off", "follow-up"].includes(content.kind) && "task" in content;
  return {
    // A reworded message needs a new uuid, so the key holds the edition.
    key: `${key}/${sent.length}/${refusal?.edition ?? 0}`,
    parent: about ? taskOf(run, content.task).messageId : undefined,
    toPerson: content.kind === "question" ? content.to : undefined,
    isResult: isResult(content) || isPersonPost(content, run),
  };
}

/** Feishu has one code for any bad parameter. If it refuses even plain text, the parent may be the cause. */
function blamesParent(failure: Failure, { refusal }: Post): boolean {
  if (failure.next === "change-content") return !failure.audit && refusal?.form === "plain";
  return failure.next === "drop-reply";
}

function textToSend(
  part: string,
  plain: boolean,
  post: Post,
  run: Run,
  wording: Wording,
  now: Ms,
): Pick<Outgoing, "text" | "format"> {
  const { refusal } = post;
  const cause = inLanguage(refusal?.detail ?? "", wording.words.language);
  let text = part;
  if (refusal?.form === "masked") text = maskContacts(part);
  if (refusal?.form === "line") text = standInText(post.content, run, cause, wording);
  if (refusal && post.content.kind === "file") text = wording.words.chat.fileNotSent(part, cause);
  if (now - (post.triedAt ?? now) > UUID_WINDOW_MS) text = `${wording.words.possibleRepeat}\n\n${text}`;
  // A chart's first refusal was of its card, and says nothing against Markdown.
  const isRefused = refusal && !(post.content.kind === "chart" && refusal.form === "plain");
  return { text, format: plain || isRefused ? "plain" : "markdown" };
}

async function mentionOf(
  who: Composed["mention"],
  { content, failures }: Post,
  run: Run,
  { peers, wording, log }: Sender,
): Promise<Outcome<Account | undefined>> {
  if (who === "requester")
    return { ok: true, value: { openId: run.requester.openId, name: run.requester.name } };
  if (who === undefined || !("task" in content)) return { ok: true, value: undefined };
  const task = taskOf(run, content.task);
  const account = (bot: string, openId: string | undefined): Outcome<Account | undefined> => ({
    ok: true,
    value: openId === undefined ? undefined : { openId, name: wording.nameOf(bot) },
  });
  if (who === "assignee") return account(task.assignee, task.openId);

  const found = await peers.senderOf(run.place.chat, run.owner, task.messageId);
  if (found.ok && found.value !== undefined) return account(run.owner, found.value);
  // If the look-up is refused permanently, the report goes out without its @.
  if (!found.ok && !["grant-scope", "not-permitted", "give-up"].includes(found.next)) return found;
  if (failures < ID_WAITS_MAX)
    return {
      ok: false,
      next: "retry",
      detail: { zh: "还不知道接到请求的机器人的 ID", en: "the owner's id is not known yet" },
    };
  log.warn(
    "this app has no id for the owner, so the report goes out without its @; grant im:chat.members:read",
  );
  return account(run.owner, undefined);
}
