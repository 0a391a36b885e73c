import { current, isDraft } from "immer";
import type { BotId } from "../protocol/message.js";
import { memoized } from "../support/memo.js";
import type { Chat, Post, RunId } from "./state.js";

interface OutboxIndex {
  posts: Post[];
  byRun: Map<RunId, Post[]>;
  /** The bots that have a post which has not failed. */
  sending: Set<BotId>;
}

/** Without an index, each question about one run would cost as much as all the chat's posts. */
const indexOf = memoized((outbox: Chat["outbox"]): OutboxIndex => {
  const index: OutboxIndex = { posts: Object.values(outbox), byRun: new Map(), sending: new Set() };
  for (const post of index.posts) {
    const others = index.byRun.get(post.run);
    if (others) others.push(post);
    else index.byRun.set(post.run, [post]);
    if (post.failures === 0) index.sending.add(post.sender);
  }
  return index;
});

/** Oldest first. */
export function allPostsOf({ outbox }: Chat): readonly Post[] {
  return indexOf(outbox).posts;
}

/** A run's posts, oldest first. Those of a draft are drafts. */
export function postsOf({ outbox }: Chat, run: RunId): readonly Post[] {
  if (!isDraft(outbox)) return indexOf(outbox).byRun.get(run) ?? [];
  return Object.values(current(outbox)).flatMap((post) => (post.run === run && outbox[post.key]) || []);
}

/** Whether the bot has a post to send that has not failed. */
export function isSending({ outbox }: Chat, bot: BotId): boolean {
  return indexOf(outbox).sending.has(bot);
}
