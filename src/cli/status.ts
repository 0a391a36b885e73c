import type { Bot, Crew } from "../config/crew.js";
import { loadCrew } from "../config/load.js";
import { summarize } from "../run/summary.js";
import type { Presence } from "../store/store.js";
import { liveRuns, reading } from "./reading.js";
import { runTable } from "./runs.js";
import { durationText, print, printJson, table } from "./terminal.js";

interface BotStatus extends Partial<Pick<Presence, "pid" | "startedAt" | "link" | "turns" | "queued">> {
  id: string;
  name: string;
  process: "running" | "unresponsive" | "stopped" | "subagent";
}

export async function status(dir: string, options: { json?: boolean }): Promise<void> {
  const crew = loadCrew(dir, process.env);
  const found = await reading(crew, async (store) => ({
    occupied: await Promise.all(crew.bots.map((bot) => store.isOccupied(bot.id))),
    presences: await store.presences(),
    runs: (await liveRuns(store)).map(summarize),
  }));
  const { occupied = [], presences = [], runs = [] } = found ?? {};
  const bots = crew.bots.map((bot, at) => {
    const presence = presences.find((said) => said.bot === bot.id);
    return statusOf(crew, bot, occupied[at] ?? false, presence);
  });
  if (options.json) return printJson({ bots, runs });

  print(table([["BOT", "NAME", "PROCESS", "TURNS", "QUEUED", "LAST FRAME", "LINK"], ...bots.map(rowOf)]));
  print(runs.length === 0 ? "\nNo run is live." : `\nLive runs:\n${runTable(runs)}`);
}

function statusOf(crew: Crew, { id, name, app }: Bot, occupied: boolean, presence?: Presence): BotStatus {
  if (!occupied) {
    if (app === undefined) return { id, name, process: "subagent" };
    // A killed process leaves "connected" behind. Only a refusal is still true.
    const link = presence?.link.state === "failed" ? presence.link : undefined;
    return { id, name, process: "stopped", link: link ?? { state: "stopped" } };
  }
  if (presence === undefined) return { id, name, process: "running", link: { state: "connecting" } };
  const { pid, startedAt, at, link, turns, queued } = presence;
  const silent = Date.now() - at > crew.limits.downAfterSeconds * 1000;
  return { id, name, process: silent ? "unresponsive" : "running", pid, startedAt, link, turns, queued };
}

function rowOf({ id, name, process, pid, link, turns, queued }: BotStatus): string[] {
  if (link === undefined) return [id, name, "subagent (no credentials)"];
  const state = process === "unresponsive" ? `unknown, last ${link.state}` : link.state;
  return [
    id,
    name,
    pid === undefined ? process : `${process} (pid ${pid})`,
    String(turns ?? "-"),
    String(queued ?? "-"),
    link.lastFrameAt === undefined ? "-" : `${durationText(Date.now() - link.lastFrameAt)} ago`,
    link.detail === undefined ? state : `${state}: ${link.detail}`,
  ];
}
