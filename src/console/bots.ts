import { basename } from "node:path";
import { type BotStatus, statusOf } from "../store/bot-status.js";
import type { BotView, Connection, Language } from "./api-types.js";
import type { ConsoleContext } from "./context.js";
import type { Period } from "./downtime.js";

export async function botsOf(
  { crew, store, clock }: ConsoleContext,
  language?: Language,
): Promise<BotView[]> {
  const presences = await store.presences();
  const views = crew.bots.map(async (bot): Promise<BotView> => {
    const presence = presences.find((entry) => entry.bot === bot.id);
    const occupied = await store.isOccupied(bot.id);
    const status = statusOf(crew, bot, { occupied, presence, now: clock.now() }, language);
    const { id, name, pid, host, startedAt, turns, queued, link } = status;
    return {
      id,
      name,
      lead: bot.role === "lead",
      description: bot.description,
      connection: connectionOf(status),
      detail: link?.detail,
      pid,
      host,
      startedAt,
      models: bot.agent ? [basename(bot.agent.command)] : bot.endpoints.map(({ model }) => model),
      turns,
      queued,
      lastError: presence?.lastError,
      ignored: presence?.ignored ?? [],
    };
  });
  return Promise.all(views);
}

/** The periods in which each bot was down, by its id. One that is not over has no end. */
export async function downtimesByBot({ crew, store, clock }: ConsoleContext): Promise<Map<string, Period[]>> {
  const presences = await store.presences();
  const entries = crew.bots.map(async (bot): Promise<[string, Period[]]> => {
    const presence = presences.find((entry) => entry.bot === bot.id);
    if (presence === undefined) return [bot.id, []];
    const occupied = await store.isOccupied(bot.id);
    const isUp = statusOf(crew, bot, { occupied, presence, now: clock.now() }).process === "running";
    return [bot.id, [...(presence.downtimes ?? []), ...(isUp ? [] : [{ from: presence.at, to: Infinity }])]];
  });
  return new Map(await Promise.all(entries));
}

function connectionOf({ process, link }: BotStatus): Connection {
  return process === "unresponsive" ? process : (link?.state ?? "subagent");
}

/** Healthy while some bot has an app, and every such bot is connected. It needs no token, so it gives no details. */
export async function healthOf(
  context: ConsoleContext,
): Promise<{ ok: boolean; bots: Record<string, Connection> }> {
  const bots = await botsOf(context).catch((error: unknown) => {
    context.log.error({ err: error }, "could not read the bots' connections");
    return [];
  });
  const withApps = bots.filter(({ connection }) => connection !== "subagent");
  return {
    ok: withApps.length > 0 && withApps.every(({ connection }) => connection === "connected"),
    bots: Object.fromEntries(bots.map(({ id, connection }) => [id, connection])),
  };
}
