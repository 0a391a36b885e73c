import type { ChatId } from "../../../core/state.js";
import { type Check, type Comment, ForgeError, type PullRequest } from "../../../forge/forge.js";
import { fenced } from "../../../protocol/markdown/code.js";
import type { BotContext } from "../../../runtime/feature.js";
import type { FollowedPull } from "../../../runtime/pull-requests.js";
import { repeat } from "../../../runtime/repeat.js";
import { lruCache } from "../../../support/cache.js";
import type { Ms } from "../../../support/clock.js";
import { explainInChat } from "../../../support/explain-in-chat.js";
import { oneLine } from "../../../support/text.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { commandFor } from "../work/index.js";
import { tidyFolders } from "../work/tidy.js";
import { type Connection, connect } from "./connection.js";
import { followedIn, readChecks, refresh, shortId } from "./followed.js";
import { isAnswered } from "./forge-text.js";
import { forgetNotice, recordNotice, sendNotices } from "./notices.js";
import { countedComments, locationOf } from "./reviews.js";
import { listOf, PULL_WORDS, type PullWords } from "./words/index.js";

/** How often the stored list is read, which is how a push or a recheck in another process is noticed. */
const LIST_PERIOD_MS_MAX = 5000;
/** The pause between polls grows by this factor while nothing changes, up to so many poll periods. */
const BACKOFF = { factor: 1.5, periodsMax: 20, periodsMaxWhileCiRuns: 4 };
const TEMPORARY_FAILURES_MAX = 10; // Then the chat is told.
const AUTHORS = { max: 1000, keptMs: 10 * 60_000 };
const COMMENTS_QUOTED_MAX = 8;
const CONFLICT = "conflict";
const UNREADABLE = "unreadable";

/** What a process remembers of a pull request between polls. */
interface Watch {
  rechecks: number;
  polledAt: Ms;
  pauseMs: number;
  failures: number;
  /** What the last poll saw, to tell whether anything is happening. */
  seen?: string;
  /** Git's verdict on a conflict, for the pair of commits in `key`. */
  conflict?: { key: string; isReal: boolean };
}

/** Does nothing in a crew whose projects have no token. */
export function followPullRequests(runtime: BotContext): void {
  for (const [chat, { forge }] of Object.entries(runtime.crew.projects))
    if (forge) void new Follower(chat, runtime).run();
}

/** Polls one chat's open pull requests, as far as they are this bot's. It calls Feishu only to post a notice. */
class Follower {
  readonly #watches = new Map<number, Watch>();
  readonly #authors;
  readonly #words: PullWords;
  readonly #periodMs: number;
  #rateLimit = { from: 0, until: 0 };

  constructor(
    private readonly chat: ChatId,
    private readonly runtime: BotContext,
  ) {
    this.#authors = lruCache<boolean>(AUTHORS.max, { clock: runtime.clock, afterMs: AUTHORS.keptMs });
    this.#words = PULL_WORDS[runtime.crew.language];
    this.#periodMs = runtime.crew.limits.pullRequestPollSeconds * 1000;
  }

  /** Goes on until the bot stops. */
  run(): Promise<void> {
    const periodMs = Math.min(this.#periodMs, LIST_PERIOD_MS_MAX);
    const round = (): Promise<void> =>
      this.#round().catch((error: unknown) => {
        if (!this.runtime.stopping.aborted) throw error;
      });
    return repeat(this.runtime, periodMs, "follow the pull requests", round, 0);
  }

  async #own(): Promise<FollowedPull[]> {
    return (await followedIn(this.chat, this.runtime)).filter(({ bot }) => bot === this.runtime.bot.id);
  }

  async #round(): Promise<void> {
    const all = await this.#own();
    for (const followed of all) await sendNotices(followed, this.runtime);
    const open = all.filter(({ state }) => state === "open");
    for (const number of this.#watches.keys())
      if (!open.some((followed) => followed.number === number)) this.#watches.delete(number);
    for (const followed of open) {
      if (!this.#isDue(followed)) continue;
      await this.#poll(followed);
      for (const each of await this.#own()) await sendNotices(each, this.runtime);
    }
  }

  /** A clock that has been put back ends any pause. */
  #isDue({ number, rechecks }: FollowedPull): boolean {
    const now = this.runtime.clock.now();
    if (now >= this.#rateLimit.from && now < this.#rateLimit.until) return false;
    const watch = this.#watches.get(number);
    return watch?.rechecks !== rechecks || now < watch.polledAt || now >= watch.polledAt + watch.pauseMs;
  }

  async #poll(followed: FollowedPull): Promise<void> {
    const { clock, log } = this.runtime;
    const { number, rechecks, url } = followed;
    const before = this.#watches.get(number);
    const grownMs = before?.rechecks === rechecks ? before.pauseMs * BACKOFF.factor : this.#periodMs;
    const pauseMs = Math.min(grownMs, BACKOFF.periodsMax * this.#periodMs);
    const watch: Watch = { failures: 0, ...before, rechecks, polledAt: clock.now(), pauseMs };
    this.#watches.set(number, watch);
    try {
      await this.#read(followed, watch);
      watch.failures = 0;
      await forgetNotice(followed, UNREADABLE, this.runtime);
    } catch (error) {
      if (!(error instanceof ForgeError || error instanceof WorkspaceError)) throw error;
      log.warn({ chat: this.chat, pull: number }, `The pull request cannot be read. ${error.message}`);
      const { isTemporary = true, retryAfterMs = 0 } = error instanceof ForgeError ? error : {};
      this.#rateLimit = { from: clock.now(), until: clock.now() + retryAfterMs };
      const isWorthTelling = ++watch.failures >= TEMPORARY_FAILURES_MAX || !isTemporary;
      if (isWorthTelling)
        await recordNotice(
          followed,
          {
            keys: [UNREADABLE],
            text: this.#words.unreadable(
              url,
              fenced(explainInChat(error, this.runtime.crew)[this.runtime.crew.language]),
            ),
          },
          this.runtime,
        );
    }
  }

  /** Each part is told as soon as it is read, so that a failure in the next does not hold it back. */
  async #read(followed: FollowedPull, watch: Watch): Promise<void> {
    const { crew, stopping } = this.runtime;
    const connection = await connect(crew, this.chat, stopping);
    const pull = await refresh(followed, connection, this.runtime);
    if (pull.state !== "open") return tidyFolders(this.chat, this.runtime);
    const checks = await readChecks(pull, followed, connection, this.runtime);
    await this.#tellChecks(followed, pull, checks);
    const comments = await this.#tellComments(followed, pull, connection);
    await this.#tellConflict(followed, pull, watch);

    const seen = JSON.stringify([pull.head, comments, checks.map(({ state }) => state)]);
    if (seen !== watch.seen) watch.pauseMs = this.#periodMs;
    watch.seen = seen;
    if (checks.some(({ state }) => state === "pending"))
      watch.pauseMs = Math.min(watch.pauseMs, BACKOFF.periodsMaxWhileCiRuns * this.#periodMs);
  }

  async #tellChecks(
    followed: FollowedPull,
    { head, url, number }: PullRequest,
    checks: Check[],
  ): Promise<void> {
    const keyOf = ({ name }: Check): string => `check/${shortId(head)}/${oneLine(name, 200)}`;
    const fresh = checks.filter((check) => check.state === "failed" && !followed.told.includes(keyOf(check)));
    if (fresh.length === 0) return;
    const next = `/revise ${number}`;
    const text = this.#words.checksFailed(url, shortId(head), listOf(fresh.map(({ name }) => name)), next);
    await recordNotice(followed, { keys: fresh.map(keyOf), text, next }, this.runtime);
  }

  /** Gives how many there are, whoever wrote them. */
  async #tellComments(
    followed: FollowedPull,
    { url, number }: PullRequest,
    connection: Connection,
  ): Promise<number> {
    const all = await connection.forge.comments(number);
    const untold = all.filter(
      (each) => !followed.told.includes(each.id) && !isAnswered(each, all, this.chat),
    );
    const fresh = await countedComments(untold, connection, this.#authors);
    if (fresh.length > 0) {
      const isApproval = fresh.every(({ verdict }) => verdict?.kind === "approved");
      const next = `/${isApproval ? "merge" : "revise"} ${number}`;
      const lines = fresh.slice(0, COMMENTS_QUOTED_MAX).map((comment) => this.#lineOf(comment));
      const more = fresh.length > lines.length ? [`… +${fresh.length - lines.length}`] : [];
      const text = this.#words.reviewed(url, fenced([...lines, ...more].join("\n")), next);
      await recordNotice(followed, { keys: fresh.map(({ id }) => id), text, next }, this.runtime);
    }
    return all.length;
  }

  #lineOf(comment: Comment): string {
    const { author, verdict, body } = comment;
    const head = [author.login, verdict && this.#words.verdict[verdict.kind], locationOf(comment)].filter(
      Boolean,
    );
    return oneLine(this.runtime.mask([head.join(" "), body.trim()].filter(Boolean).join(": ")), 300);
  }

  async #tellConflict(followed: FollowedPull, pull: PullRequest, watch: Watch): Promise<void> {
    if (pull.conflict === undefined) return;
    const hasConflict =
      pull.conflict === "maybe" ? await this.#conflictsInGit(followed, pull, watch) : pull.conflict === "yes";
    if (!hasConflict) return forgetNotice(followed, CONFLICT, this.runtime);
    const next = commandFor("sync", followed.work);
    await recordNotice(
      followed,
      { keys: [CONFLICT], text: this.#words.conflict(pull.url, next), next },
      this.runtime,
    );
  }

  /** For a forge that says "not mergeable" of a draft too. Git is asked once for each pair of commits. */
  async #conflictsInGit({ branch }: FollowedPull, pull: PullRequest, watch: Watch): Promise<boolean> {
    const key = `${pull.head}/${pull.baseCommit}`;
    if (watch.conflict?.key !== key) {
      const repository = this.runtime.workspace.changes.repositoryOf(this.chat, this.runtime.stopping);
      const [head, base] = [
        await repository.fetchBranch(branch),
        await repository.fetchBranch(pull.baseBranch),
      ];
      const { conflicts } = await repository.merge(head, base, "Try the merge");
      watch.conflict = { key, isReal: conflicts.length > 0 };
    }
    return watch.conflict.isReal;
  }
}
