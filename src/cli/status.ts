import { summarize } from "../core/summary.js";
import { FEATURES } from "../features/index.js";
import { chatNames } from "../runtime/chat-names.js";
import { fromFeatures } from "../runtime/hooks.js";
import { type BotStatus, statusOf } from "../store/bot-status.js";
import { withExistingStore } from "../store/command-store.js";
import { DAMAGE_FIX, damageReport, type DamageRow } from "../store/damage-report.js";
import { liveRuns } from "../store/runs.js";
import type { Ms } from "../support/clock.js";
import { durationText, print, printJson, table, timeText } from "../support/terminal.js";
import { loadCrew } from "./crew.js";
import { botView, standbyView, summaryView } from "./json-views.js";
import { runTable } from "./runs.js";

export async function status(dir: string, options: { json?: boolean }): Promise<void> {
  const crew = loadCrew(dir, process.env);
  const found = await withExistingStore(crew, async (store) => ({
    occupied: await Promise.all(crew.bots.map((bot) => store.isOccupied(bot.id))),
    presences: await store.presences(),
    standbys: await store.standbys(),
    runs: (await liveRuns(store)).map(summarize),
    names: await chatNames(store),
    damage: await damageReport(store),
    extras: await fromFeatures({ features: FEATURES }, (feature) =>
      feature.status?.({ crew, store, clock: store.clock }),
    ),
    now: store.clock.now(),
  }));
  const {
    occupied = [],
    presences = [],
    standbys = [],
    runs = [],
    names = new Map<string, string>(),
    damage = [],
    extras = [],
    now = Date.now(),
  } = found ?? {};
  const bots = crew.bots.map((bot, at) => {
    const presence = presences.find((entry) => entry.bot === bot.id);
    return statusOf(crew, bot, { occupied: occupied[at] ?? false, presence, now });
  });
  const usesDatabase = crew.databaseUrl !== undefined;
  if (options.json) {
    return printJson({
      bots: bots.map(botView),
      standbys: usesDatabase ? standbys.map(standbyView) : undefined,
      runs: runs.map(summaryView),
      damage: damage.length > 0 ? damage : undefined,
      ...Object.fromEntries(extras.flatMap(({ fields }) => Object.entries(fields))),
    });
  }

  const rows = bots.map((bot) => rowOf(bot, now));
  print(table([["BOT", "NAME", "PROCESS", "TURNS", "QUEUED", "LAST FRAME", "LINK"], ...rows]));
  // In a wrong folder the built-in bots are listed, and look like a crew that lost its apps.
  if (crew.bots.every(({ app }) => app === undefined))
    print(`\nNo bot in ${crew.dir} has a Feishu app. Give the crew's folder with --dir, or run init.`);
  const waiting = standbys.map(({ bot, pid, host }) => `${bot} (pid ${pid} on ${host})`);
  if (waiting.length > 0) print(`\nStanding by: ${waiting.join(", ")}.`);
  print(runs.length === 0 ? "\nNo run is live." : `\nLive runs:\n${runTable(runs, now, names)}`);
  if (damage.length > 0) print(`\nDamaged data:\n${damageTable(damage)}\n${DAMAGE_FIX}`);
  const lines = extras.flatMap((extra) => extra.lines);
  if (lines.length > 0) print(`\n${lines.join("\n")}`);
}

function damageTable(damage: DamageRow[]): string {
  const rows = damage.map(({ chat, what, setAsideAt, where }) => [
    chat,
    what,
    setAsideAt === undefined ? "not yet" : timeText(setAsideAt),
    where,
  ]);
  return table([["CHAT", "WHAT", "SET ASIDE", "WHERE"], ...rows]);
}

function rowOf({ id, name, process, pid, host, link, turns, queued }: BotStatus, now: Ms): string[] {
  if (link === undefined) return [id, name, "subagent (no credentials)"];
  const state = process === "unresponsive" ? `unknown, last ${link.state}` : link.state;
  return [
    id,
    name,
    pid === undefined ? process : `${process} (pid ${pid}${host === undefined ? "" : ` on ${host}`})`,
    String(turns ?? "-"),
    String(queued ?? "-"),
    link.lastFrameAt === undefined ? "-" : `${durationText(now - link.lastFrameAt)} ago`,
    link.detail === undefined ? state : `${state}: ${link.detail}`,
  ];
}
