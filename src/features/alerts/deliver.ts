import { POST_LIFE_MS } from "../../core/posts.js";
import { CREW_CHAT } from "../../core/state.js";
import type { BotId } from "../../protocol/message.js";
import type { BotContext } from "../../runtime/feature.js";
import { noticeRunId, tellPersonOnce } from "../../runtime/tell-admins.js";
import { findRun } from "../../store/runs.js";
import { settleMsOf } from "./bot-health.js";
import type { Notice } from "./incidents.js";
import { noticeText } from "./words.js";

interface Senders {
  connected: BotId[];
  /** This bot has been connected for a while, so a post that is still unsent is not held up by an outage of all. */
  isSettled: boolean;
}

/** A subject can have two notices with one time only if their events differ. */
export function keyOf({ subject, at, event }: Notice): string {
  return `alert/${subject}/${at}/${event}`;
}

/** Does this bot's part in getting each notice to each admin. Gives the keys of those that need nothing more. */
export async function deliverNotices(
  notices: readonly Notice[],
  runtime: BotContext,
  senders: Senders,
): Promise<Set<string>> {
  const done = new Set(notices.map(keyOf));
  for (const admin of runtime.crew.admins) {
    // An incident's end must not overtake its start.
    const waiting = new Set<string>();
    for (const notice of notices) {
      if (!waiting.has(notice.subject) && (await deliver(notice, admin, runtime, senders))) continue;
      waiting.add(notice.subject);
      done.delete(keyOf(notice));
    }
  }
  return done;
}

/**
 * An app may be unable to message an admin, so the bots try one after another. Each try is a run whose id comes from
 * its number: only one bot can start it, and its record shows the others how it went. True once there is no more to do.
 */
async function deliver(
  notice: Notice,
  admin: string,
  runtime: BotContext,
  { connected, isSettled }: Senders,
): Promise<boolean> {
  const { store, crew, bot, clock, log } = runtime;
  const chat = await store.read(CREW_CHAT);
  let untried = crew.bots.filter(({ app }) => app).map(({ id }) => id);
  for (let tries = 0; ; tries++) {
    const key = `${keyOf(notice)}/${tries}`;
    const run = await findRun(store, chat, noticeRunId(admin, key));
    if (run === undefined) {
      if (untried.length === 0 || clock.now() - notice.at > POST_LIFE_MS) break;
      // Sending needs no long connection, but a bot that has one is the likelier to get through.
      const preferred = untried.filter((id) => connected.includes(id));
      if ((preferred.length > 0 ? preferred : untried).includes(bot.id))
        await tellPersonOnce(admin, key, noticeText(notice, crew), runtime);
      return false;
    }
    if (run.postedAt !== undefined) return true;
    untried = untried.filter((id) => id !== run.owner);
    const post = Object.values(chat.outbox).find((each) => each.run === run.id);
    if (post === undefined) continue;
    const isStuck = isSettled && clock.now() - post.createdAt >= settleMsOf(crew.limits);
    if (!isStuck || !untried.includes(bot.id)) return false;
    const detail = { zh: `改由 ${bot.id} 尝试`, en: `${bot.id} tries in its place` };
    if (!(await runtime.commit(CREW_CHAT, { type: "abandoned", post: post.key, detail }))) return false;
  }
  log.error(
    { admin, problem: notice.problem },
    "no bot could send this admin an alert; check that the apps are available to them",
  );
  return true;
}
