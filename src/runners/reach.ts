import type { BotId } from "../a2a/message.js";
import type { Note } from "../run/report.js";
import { mayMention } from "../run/tasks.js";
import { backoffMs, sleep } from "../support/clock.js";
import type { Job, RunnerParts } from "./runner.js";

const LOOKUP_TRIES_MAX = 4; // Then the bots last known to be in the chat are @-ed, and subagents do the rest.

/** The bots that a task may @ and that are in its chat, with this app's ids for them. */
export async function lookUpPeers(
  { run, task, signal }: Job,
  parts: RunnerParts,
  notes: Note[],
): Promise<Map<BotId, string>> {
  const wanted = parts.crew.bots.filter((bot) => bot.app && mayMention(run, task, bot.id));
  if (wanted.length === 0) return new Map();
  for (let tries = 1; ; tries++) {
    const { openIds, failure } = await parts.peers.inChat(run.place.chat);
    const lacking = wanted.some((bot) => !openIds.has(bot.id));
    if (lacking && failure?.next === "grant-scope")
      notes.push({ kind: "scope", scope: "im:chat.members:read" });
    const passing = failure?.next === "retry" || failure?.next === "wait";
    if (!lacking || !passing || tries === LOOKUP_TRIES_MAX || signal.aborted) {
      return new Map([...openIds].filter(([id]) => mayMention(run, task, id)));
    }
    await sleep(parts.clock, backoffMs(tries, 300, 3000), signal);
  }
}
