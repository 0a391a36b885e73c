import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Crew, Endpoint } from "../config/crew.js";
import { waitsOnlyForPeople } from "../core/people.js";
import { openQuestions } from "../core/questions.js";
import { ROOT, type Run, type RunId } from "../core/state.js";
import { createCommit } from "../runtime/engine/commit.js";
import type { PlaygroundOutcome } from "../runtime/extensions/playground.js";
import type { Feature, PlaygroundContext } from "../runtime/feature.js";
import { fromFeatures } from "../runtime/hooks.js";
import { runIdOf } from "../runtime/run-id.js";
import { openCrewStore } from "../store/index.js";
import { liveRuns } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { sleep, systemClock } from "../support/clock.js";
import { type Log, openCommandLog } from "../support/log.js";
import { maskOf } from "../support/secrets.js";
import { escapeRegExp } from "../support/text.js";
import { type BotProcesses, spawnBots } from "./bots.js";
import { startFeishu } from "./emulator/feishu/index.js";
import type { Posted, PostedCard } from "./emulator/feishu/types.js";
import { startModel } from "./emulator/model/server.js";
import { ACK_TIMEOUT_MS, isolateCrew } from "./isolate.js";
import { makeProject } from "./project.js";
import { withSample } from "./sample.js";
import { playgroundScript } from "./script/index.js";

const POLL_MS = 50;

/** A group in a local Feishu, with one person and the crew's real processes. */
export interface Session extends Pick<BotProcesses, "ready" | "died" | "crash"> {
  /** The crew that the bots run, without the real one's Feishu apps, data or programs. */
  crew: Crew;
  store: Store;
  log: Log;
  scripted: boolean;
  /** False where git could not make the group's project. */
  hasProject: boolean;
  onMessage(listener: (message: Posted) => void): void;
  onCard(listener: (card: PostedCard) => void): void;
  /** The messages and cards so far, in order. */
  posts(): readonly (Posted | PostedCard)[];
  /**
   * Posts a line as the person, unless it is a feature's command for the playground. Resolves once its runs are stored.
   * With `watched`, the script's workers take a few seconds each.
   */
  say(line: string, options: { watched: boolean }): Promise<PlaygroundOutcome>;
  /** Presses a button, and gives the toast. */
  press(card: PostedCard, label: string): Promise<string | undefined>;
  /** Adds the person's reaction to a message, or takes it back if it is there. */
  toggleReaction(message: Posted, emoji: string): Promise<void>;
  /** Newest first. */
  liveRuns(): Promise<Run[]>;
  /** Resolves once every live run, if there is any, has put a question to the person. */
  waitUntilIdle(signal: AbortSignal): Promise<void>;
  /** Whether a finished run's request got done. */
  succeeded(run: RunId): Promise<boolean>;
  close(): Promise<void>;
}

export async function openSession(
  realCrew: Crew,
  features: readonly Feature[],
  scripted: boolean,
): Promise<Session> {
  const feishu = await startFeishu({ ackTimeoutMs: ACK_TIMEOUT_MS });
  let watched = false;
  const extensions = scripted
    ? await fromFeatures({ features }, (feature) => feature.playgroundScript?.())
    : [];
  const model = scripted
    ? await startModel((request) => playgroundScript(request, extensions, watched))
    : undefined;
  const script: Endpoint[] | undefined = model && [
    { baseUrl: model.url, apiKey: "script", model: "script", extra: {} },
  ];
  const posts = new Map<string, Posted | PostedCard>();
  feishu.onMessage((message) => posts.set(message.id, message));
  feishu.onCard((card) => posts.set(card.id, card));

  const scratch = mkdtempSync(join(tmpdir(), "feishu-crew-playground-"));
  let bots: BotProcesses | undefined;
  // Also when this process crashes, or its output is closed.
  process.once("exit", () => {
    void bots?.kill();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });

  const person = feishu.addPerson(realCrew.language === "zh" ? "你" : "You");
  const { crew: copy, apps } = isolateCrew(realCrew, { feishu, admin: person, dir: scratch });
  const chat = feishu.addGroup({ name: "Playground", members: [...apps, person] });
  const isolated: Crew = {
    ...copy,
    bots: copy.bots.map((bot) => ({
      ...bot,
      endpoints: script ?? bot.endpoints,
      tools: [...new Set([...bot.tools, ...extensions.flatMap(({ tools }) => tools)])],
    })),
  };
  const log = openCommandLog(isolated.secrets);
  const [{ project, made }, store] = await Promise.all([
    makeProject(join(scratch, "project.git"), isolated),
    openCrewStore(isolated, { log }),
  ]);
  // If git failed, the script keeps the project, so that a stage reports the cause. A real model gets a plain folder instead.
  const crew = made || scripted ? { ...isolated, projects: { [chat.id]: project } } : isolated;
  bots = spawnBots(crew);
  const closing = new AbortController();
  const context: PlaygroundContext = {
    crew,
    store,
    log,
    clock: systemClock,
    mask: maskOf(crew.secrets),
    commit: createCommit({ store, crew, clock: systemClock }, () => {}),
    stopping: closing.signal,
    chat: chat.id,
    settings: realCrew.settings,
  };

  return {
    crew,
    store,
    log,
    scripted,
    crash: (id) => bots.crash(id),
    ready: bots.ready,
    died: bots.died,
    hasProject: made,
    onMessage: (listener) => void feishu.onMessage(listener),
    onCard: (listener) => void feishu.onCard(listener),
    posts: () => [...posts.values()],
    async say(line, options) {
      watched = options.watched;
      const [outcome] = await fromFeatures({ features }, (feature) =>
        feature.playgroundCommand?.(line, context),
      );
      if (outcome) return outcome;
      const text = withMentions(line, crew);
      const rich = withSample(text, crew);
      const message = rich ? feishu.sayRich(chat, person, "post", rich) : feishu.say(chat, person, text);
      await feishu.idle();
      const { runs } = await store.read(chat.id);
      const started: RunId[] = [];
      for (const id of crew.bots.map((bot) => runIdOf(store.storedIdOf(bot.id), message.id)))
        if (id in runs || (await store.archived(id))) started.push(id);
      return { runs: started };
    },
    async press(card, label) {
      const { toast, error } = await feishu.press(card, person, label);
      return error === undefined
        ? toast
        : `The bot did not answer the press (Feishu's error ${error}). Try again.`;
    },
    async toggleReaction(message, emoji) {
      const isThere = message.reactions.some((each) => each.by === person && each.emoji === emoji);
      feishu[isThere ? "removeReaction" : "react"](message, person, emoji);
      await feishu.idle();
    },
    liveRuns: () => liveRuns(store),
    async waitUntilIdle(signal) {
      const asks = (run: Run): boolean =>
        waitsOnlyForPeople(run) || openQuestions(run).some(({ question }) => question.shownAt !== undefined);
      while (!signal.aborted && !(await liveRuns(store)).every(asks))
        await sleep(systemClock, POLL_MS, signal);
    },
    succeeded: async (run) => (await store.archived(run))?.tasks[ROOT]?.report?.status === "done",
    async close() {
      closing.abort();
      await bots.kill();
      await Promise.all([store.close(), feishu.close(), model?.close()]);
    },
  };
}

/** Turns `@id` into `@name`, since an id is easier to type. A line that @s no bot goes to the first. */
export function withMentions(line: string, { bots }: Pick<Crew, "bots">): string {
  const spellings = bots.flatMap(({ id, name }) => [name, id]).toSorted((a, b) => b.length - a.length);
  const patterns = spellings.map((word) => escapeRegExp(word) + (/\w$/.test(word) ? "\\b" : ""));
  const mention = new RegExp(`(?<!\\w)[@＠](${patterns.join("|")})`, "g");
  if (line.search(mention) < 0) return `@${bots[0]?.name} ${line}`;
  return line.replace(mention, (_, word: string) => {
    const bot = bots.find(({ name }) => name === word) ?? bots.find(({ id }) => id === word);
    return `@${bot?.name}`;
  });
}
