import type { ChatLine, ChatView } from "../console/api-types.js";
import type { Playground } from "../console/context.js";
import { type ConsoleServer, startConsole } from "../console/server.js";
import { isInProgress } from "../core/state.js";
import { summarize, type Summary } from "../core/summary.js";
import { HttpError } from "../runtime/extensions/console.js";
import type { Feature } from "../runtime/feature.js";
import { systemClock as clock } from "../support/clock.js";
import type { Posted, PostedCard } from "./emulator/feishu/types.js";
import { previewOf } from "./file-preview.js";
import type { Session } from "./session.js";

interface Victim {
  bot: string;
  run: string;
  task: string;
}

const LINES_MAX = 300; // The page shows the latest.
const RUNS_SEARCHED_MAX = 20;
const EMOJI = { up: "THUMBSUP", down: "ThumbsDown" };

/** The console for the playground's crew, with the group as one more page. */
export function serveConsole(
  session: Session,
  features: readonly Feature[],
  token: string,
): Promise<ConsoleServer> {
  const { crew, store, log } = session;
  const playground = playgroundOf(session);
  return startConsole(
    { features, crew, store, clock, log, playground },
    { host: "127.0.0.1", port: 0 },
    token,
  );
}

function playgroundOf(session: Session): Playground {
  let ready = false;
  void session.ready.then(() => (ready = true));
  let killed: (Victim & { back: boolean }) | undefined;

  /** A worker that is running another bot's task. Only one can be killed at a time. */
  const killable = async (): Promise<Victim | undefined> => {
    if (killed?.back === false) return undefined;
    for (const run of await session.liveRuns()) {
      const task = Object.values(run.tasks).findLast(
        ({ via, state }) => via === "mention" && state === "running",
      );
      if (task) return { bot: task.host, run: run.id, task: task.id };
    }
    return undefined;
  };

  /** Once the worker is back, the kill is shown only while it is at the task that was interrupted. */
  const lastKill = async (): Promise<ChatView["killed"]> => {
    if (killed === undefined) return undefined;
    const { bot, back, run, task } = killed;
    const state = (await session.liveRuns()).find(({ id }) => id === run)?.tasks[task]?.state;
    return back && (state ?? "ended") === "ended" ? undefined : { bot, back };
  };

  /** By message id. A message gets its thumbs once its run is archived. */
  const takesVotes = new Map<string, boolean>();
  const linesOf = async (posts: readonly (Posted | PostedCard)[]): Promise<ChatLine[]> => {
    for (const { id } of posts.filter((post) => post.fromBot && !takesVotes.has(post.id))) {
      const run = await session.store.archivedByMessage(undefined, id);
      if (run) takesVotes.set(id, run.resultMessages?.includes(id) ?? false);
    }
    return posts.map((post) => lineOf(post, takesVotes.get(post.id) ?? false));
  };

  let shown: string | undefined;
  /** The run to show beside the chat. Commands such as /status use no tokens, and are skipped. */
  const latest = async (): Promise<string | undefined> => {
    const live = await session.liveRuns();
    const { runs: past } = await session.store.runs({ count: RUNS_SEARCHED_MAX });
    const counts = ({ id, tokens }: Summary): boolean => tokens > 0 || id === shown;
    return (live.find(isInProgress) ?? [...live.map(summarize), ...past].find(counts))?.id;
  };

  return {
    async view() {
      const lines = await linesOf(session.posts().slice(-LINES_MAX));
      shown = await latest();
      return {
        ready,
        scripted: session.scripted,
        lines,
        run: shown,
        killable: (await killable())?.bot,
        killed: await lastKill(),
      };
    },
    async say(text) {
      await session.ready;
      const { runs, note } = await session.say(text, { watched: true });
      if (note !== undefined) throw new HttpError(409, note);
      return runs.length > 0;
    },
    async press(id, label) {
      const card = session.posts().find((post) => post.id === id);
      if (card === undefined || !("buttons" in card) || !card.buttons.includes(label))
        throw new HttpError(409, {
          zh: "卡片上已经没有这个按钮了。",
          en: "The card no longer has that button.",
        });
      return session.press(card, label);
    },
    async react(id, thumb) {
      const message = session.posts().find((post) => post.id === id);
      if (!message) throw new HttpError(404, { zh: "没有这条消息。", en: "There is no such message." });
      await session.toggleReaction(message, EMOJI[thumb]);
    },
    async killWorker() {
      const chosen = await killable();
      if (chosen === undefined || killed?.back === false) return false;
      killed = { ...chosen, back: false };
      void session.crash(chosen.bot).then(() => (killed = { ...chosen, back: true }));
      return true;
    },
  };
}

function lineOf(post: Posted | PostedCard, takesVotes: boolean): ChatLine {
  const { id, createdAt, sender, fromBot, text, mentions, parent, reactions } = post;
  const has = (name: string): boolean => reactions.some(({ emoji }) => emoji === name);
  const line = {
    id,
    at: createdAt,
    sender: sender.name,
    fromBot,
    text,
    mentions: mentions.map(({ name }) => name),
    parent,
    seen: reactions.some(({ by }) => by.kind === "app"),
    thumbs: takesVotes ? { up: has(EMOJI.up), down: has(EMOJI.down) } : undefined,
    preview: previewOf(post),
  };
  // A card with no header is an answer that streams.
  if (!("buttons" in post) || (post.title === undefined && post.buttons.length === 0)) return line;
  return {
    ...line,
    card: { title: post.title, tone: post.tone ?? "over", charts: post.charts, buttons: post.buttons },
  };
}
