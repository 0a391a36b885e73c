import { Mutex } from "async-mutex";
import type { Link } from "../feishu/port.js";
import type { Presence } from "../store/store.js";
import { maskOf } from "../support/secrets.js";
import { Companies } from "./companies.js";
import { createCommit } from "./engine/commit.js";
import { Engine } from "./engine/engine.js";
import { applyRetention, readWaitingChats, sweepBusyChats } from "./engine/maintenance.js";
import { StallDetector } from "./engine/stall-detector.js";
import type { BotContext, BotDependencies } from "./feature.js";
import { tellFeatures } from "./hooks.js";
import { FeishuListener } from "./ingress/listener.js";
import { Reactions } from "./ingress/reactions.js";
import { Peers } from "./peers.js";
import { RecentErrors } from "./recent-errors.js";
import { repeat } from "./repeat.js";
import { wordingOf } from "./wording/wording.js";

const BEAT_MS_MAX = 5000;
const DOWNTIMES_KEPT = 50;
const PRUNE_PERIOD_MS = 3_600_000;

export interface RunningBot {
  /** Stops listening, puts running tasks back, and records the posts in flight. */
  stop(): Promise<void>;
}

/** Starts a bot that this process occupies. `onLink` is called once `status` would show the change. */
export async function startBot(
  dependencies: BotDependencies,
  onLink: (link: Link) => void,
): Promise<RunningBot> {
  const { crew, bot, store, clock, log } = dependencies;
  const stopper = new AbortController();
  const mask = maskOf(crew.secrets);
  const last = (await store.presences()).find((presence) => presence.bot === bot.id);
  const runtime: BotContext = {
    ...dependencies,
    lastPresence: last,
    peers: new Peers(dependencies),
    companies: new Companies(dependencies.feishu),
    commit: createCommit(
      dependencies,
      (chat, event) => {
        reactions.noteCommit(chat, event);
        engine.wake(chat);
      },
      (state) => engine.lookAhead(state),
    ),
    wording: wordingOf(crew),
    recentErrors: new RecentErrors(clock, mask),
    mask,
    stopping: stopper.signal,
  };
  const startedAt = clock.now();
  runtime.peers.proven = last?.peers ?? {};
  if (last?.tenant?.app === bot.app?.id) runtime.companies.ownTenant = last?.tenant?.key;
  runtime.recentErrors.latest = { lastError: last?.lastError, ignored: last?.ignored };
  const downtimes =
    last && [...(last.downtimes ?? []), { from: last.at, to: startedAt }].slice(-DOWNTIMES_KEPT);
  // A power cut can empty a presence. The latest run then shows when the crew last received a message.
  const lastReceived = last?.heardUntil ?? (await store.runs({ count: 1 })).runs[0]?.createdAt;
  const downMs = crew.limits.downAfterSeconds * 1000;
  const beatMs = Math.min(BEAT_MS_MAX, downMs / 4);
  const stalls = new StallDetector(clock, beatMs, downMs);
  const engine: Engine = new Engine(runtime);
  const reactions: Reactions = new Reactions(runtime);
  const listener = new FeishuListener(
    runtime,
    engine,
    reactions,
    lastReceived,
    (link) => void announce().then(() => onLink(link)),
  );

  // One after another, so that an older state never replaces a newer one.
  const announcing = new Mutex();
  const announce = (): Promise<void> =>
    announcing
      .runExclusive(() => store.announce(presence()).then(() => stalls.beat()))
      .catch((error: unknown) => log.error({ err: error }, "could not record this bot's state"));
  const presence = (): Presence => {
    const { link, receivedUntil } = listener.state();
    const { ownTenant } = runtime.companies;
    return {
      bot: bot.id,
      app: bot.app?.id,
      pid: process.pid,
      startedAt,
      at: clock.now(),
      feishuName: listener.self?.name ?? last?.feishuName,
      link: stopper.signal.aborted && link.state !== "failed" ? { state: "stopped" } : link,
      heardUntil: receivedUntil,
      downtimes,
      host: dependencies.host,
      disk: dependencies.disk,
      peers: runtime.peers.proven,
      tenant: ownTenant && bot.app ? { app: bot.app.id, key: ownTenant } : undefined,
      ...runtime.recentErrors.latest,
      ...engine.slots.counts,
      busyChats: engine.busyChats,
    };
  };

  await announce();
  const unwatch = store.watch(bot.id, (chat) => engine.wake(chat));
  for (const chat of await store.busyChats()) engine.wake(chat);
  void listener.start();
  void readWaitingChats(runtime, engine);
  for (const feature of runtime.features) feature.start?.(runtime);
  void repeat(runtime, beatMs, "record this bot's state", announce);
  void repeat(runtime, beatMs, "sweep the busy chats", () => sweepBusyChats(runtime, engine, stalls));
  void repeat(runtime, beatMs, "store the events left over", () => listener.retryUnstoredEvents());
  void repeat(runtime, PRUNE_PERIOD_MS, "remove old data", () => applyRetention(runtime), beatMs);

  return {
    async stop() {
      stopper.abort();
      unwatch();
      // Announced at once too, so that a shutdown which is cut short does not pass for a crash.
      await Promise.all([listener.stop(), engine.stop(), announce()]);
      await tellFeatures(runtime, (feature) => feature.stop?.(runtime));
      await announce();
    },
  };
}
