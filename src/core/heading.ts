// A webhook's run has no request in the chat, so its first post begins with a line that says what came in.
import type { BotId } from "../protocol/message.js";
import { type Draft, postKey, queuePost } from "./draft.js";
import { type Chat, type Post, ROOT, type Run, taskOf } from "./state.js";

/** The line that this post begins with, if any. It stays the same until the post's last message is out. */
export function headingOf({ key }: Post, { webhook }: Run): string | undefined {
  return webhook?.headedPost === key ? webhook.heading : undefined;
}

/** Whether the post has to let the one with the heading appear first. That one's sender may be the bot that is down. */
export function awaitsHeading({ runs, outbox }: Chat, post: Post): boolean {
  const headed = runs[post.run]?.webhook?.headedPost;
  return headed !== undefined && headed in outbox && headed !== post.key && post.content.kind !== "down";
}

/** Gives the heading to a post that is about to be sent, unless another post has it. A file or a chart has no text to put it in. */
export function assignHeading({ outbox }: Chat, { webhook }: Run, post: Post): void {
  if (webhook?.heading === undefined || (webhook.headedPost ?? "") in outbox) return;
  if (!["file", "chart"].includes(post.content.kind) && post.sent.length === 0) webhook.headedPost = post.key;
}

/** Called before a file or a chart is queued. If the heading still needs a post, it gets one with no other text. */
export function queueHeading(draft: Draft, sender: BotId): void {
  const { chat, run } = draft;
  const { webhook } = run;
  if (webhook?.heading === undefined || (webhook.headedPost ?? "") in chat.outbox) return;
  queuePost(draft, sender, { kind: "remark", text: "" }, "heading");
  webhook.headedPost = postKey(run, "remark", "heading");
}

/** Once the post with the heading has appeared, it stands for the request, and later posts reply to it. */
export function headingPosted(run: Run, post: Post): void {
  if (run.webhook?.headedPost !== post.key) return;
  delete run.webhook.heading;
  delete run.webhook.headedPost;
  if (post.sent[0]) taskOf(run, ROOT).messageId ??= post.sent[0];
}
