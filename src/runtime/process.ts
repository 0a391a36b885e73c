import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import type { App, Bot, Crew } from "../config/crew.js";
import { ConfigError } from "../config/error.js";
import { openFeishu } from "../feishu/index.js";
import { openEndpoint } from "../model/endpoint.js";
import type { Model } from "../model/model.js";
import { withRetries } from "../model/retry.js";
import { followApps } from "../store/follow-apps.js";
import { openCrewStore } from "../store/index.js";
import { diskIdOf } from "../store/shared-disk.js";
import type { Store } from "../store/store.js";
import { type Clock, within } from "../support/clock.js";
import { type Log, openLog } from "../support/log.js";
import { maskOf } from "../support/secrets.js";
import { openWorkspace } from "../workspace/index.js";
import type { Feature } from "./feature.js";
import { startBot } from "./start-bot.js";

/** A shutdown that takes longer is cut short. That is safe: it is then no worse than a crash. */
export const SHUTDOWN_MS_MAX = 5000;

/** Why a bot's process ended. `occupied` and `refused` need an operator, so a restart is no use. */
export type Exit =
  | { kind: "signal" }
  | { kind: "displaced"; detail: string }
  | { kind: "occupied" }
  | { kind: "refused"; detail: string };

/** Runs one bot until SIGINT or SIGTERM, until Feishu refuses its settings, or until another process takes it over. */
export async function runBot(crew: Crew, bot: Bot, app: App, features: readonly Feature[]): Promise<Exit> {
  const log = openLog(crew.logLevel, crew.secrets).child({ bot: bot.id });
  // Node would print the error as it is, and an HTTP client's errors hold secrets.
  process.on("uncaughtException", (error) => {
    log.fatal({ err: error }, "crashed");
    process.exit(1);
  });
  setMaxListeners(0); // Every pause in the process listens for the shutdown.
  let end: (exit: Exit) => void;
  const ended = new Promise<Exit>((resolve) => (end = resolve));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => end({ kind: "signal" }));
  // Ends with a parent that holds an IPC channel, such as the playground.
  if (process.env["pm_id"] === undefined) process.on("disconnect", () => end({ kind: "signal" }));

  const opened = await openCrewStore(crew, { log });
  await requireMigrated(crew, opened, log).catch(async (error: unknown) => {
    await opened.close();
    throw error;
  });
  const store = await followApps(opened, crew, { record: true });
  const { clock } = store;
  const ending = new AbortController();
  void ended.then(() => ending.abort());
  if (!(await store.takeOver(bot.id, ending.signal))) {
    await within(clock, SHUTDOWN_MS_MAX, store.close());
    return ending.signal.aborted ? ended : { kind: "occupied" };
  }
  void store.displaced.then((detail) => end({ kind: "displaced", detail }));
  const disk = await diskIdOf(crew).catch((err: unknown): undefined => {
    log.warn({ err }, "could not tell which disk this is");
  });
  const place = { host: hostname(), disk };
  for (const warning of crew.warnings) log.warn(warning);
  const { domain, limits } = crew;
  const feishu = openFeishu({
    domain,
    app,
    transport: bot.transport,
    webhookBodyBytes: limits.webhookBodyBytes,
    log,
    clock,
  });
  const running = await startBot(
    {
      features,
      crew,
      bot,
      store,
      feishu,
      workspace: openWorkspace(crew, log),
      modelOf: models(crew, log, clock),
      clock,
      log,
      ...place,
    },
    (link) => {
      if (link.state === "failed")
        end({ kind: "refused", detail: link.detail?.en ?? "Feishu refused the app" });
      if (link.state === "connected" && process.connected) process.send?.("ready");
    },
  );

  const exit = await ended;
  log.info("shutting down");
  await within(
    clock,
    SHUTDOWN_MS_MAX,
    running.stop().then(() => store.close()),
  );
  return exit;
}

/** Refuses an empty database beside local data: once a chat has state in both, they cannot be merged. */
async function requireMigrated({ databaseUrl, dataDir }: Crew, store: Store, log: Log): Promise<void> {
  if (databaseUrl === undefined || (await store.presences()).length > 0) return;
  const { FolderReader } = await import("../store/lowdb/folder-reader.js");
  if ((await new FolderReader(dataDir, log).presences()).length === 0) return;
  throw new ConfigError(
    `CREW_DATABASE_URL is set, but the crew's data in ${dataDir} has not been copied there, or not all of it. ` +
      "Run `feishu-crew migrate`. To start afresh instead, move that folder away.",
  );
}

/** Any bot's model may be needed here, since a bot that cannot be @-ed works as a subagent. */
function models(crew: Crew, log: Log, clock: Clock): (bot: Bot) => Model {
  const options = { idleMs: crew.limits.modelIdleSeconds * 1000, clock, mask: maskOf(crew.secrets) };
  const opened = new Map<Bot, Model>();
  return (bot) => {
    const model =
      opened.get(bot) ??
      withRetries(
        bot.endpoints.map((endpoint) => openEndpoint(endpoint, options)),
        { clock, log },
      );
    opened.set(bot, model);
    return model;
  };
}
