import { z } from "zod";
import type { BotId } from "../a2a/message.js";
import { runTurn } from "../agent/loop.js";
import type { Model } from "../agent/model.js";
import { type Ending, type Entry, entrySchema, type Progress } from "../agent/turn.js";
import type { Bot } from "../config/crew.js";
import type { Step, TaskSpec } from "../run/events.js";
import type { Note } from "../run/report.js";
import { mayMention } from "../run/tasks.js";
import { backoffMs, type Clock, sleep } from "../support/clock.js";
import { oneLine } from "../support/text.js";
import type { ToolContext } from "../tools/context.js";
import { toolsFor } from "../tools/index.js";
import { arrivals, CALL_WAIT, opening, type Sources } from "./briefing.js";
import { systemPrompt } from "./prompts.js";
import { asOwnersReply, asReport, type Sequel } from "./replies.js";
import type { Job, Runner } from "./runner.js";

const LOOKUP_TRIES_MAX = 4; // Then the bots last known to be in the chat are @-ed, and subagents do the rest.

/** A step holds only what is new, so that a long turn writes no more than it says. */
const savedSchema = z.object({ entries: z.array(entrySchema) });

export interface ModelParts extends Sources {
  clock: Clock;
  modelOf(bot: Bot): Model;
}

/** Does a task with the prompt, model and tools of its assignee. */
export function modelRunner(parts: ModelParts): Runner {
  return async (job) => {
    const { run, task, signal } = job;
    const { crew, store } = parts;
    const bot = crew.bots.find((candidate) => candidate.id === task.assignee);
    if (bot === undefined) throw new Error(`the crew no longer has a bot "${task.assignee}"`);

    const steps = await Promise.all(task.steps.map((key) => store.get(run.id, key)));
    const saved = steps.flatMap((step) => savedSchema.parse(step).entries);
    const notes: Note[] = [];
    const context = toolContext(job, parts, notes);
    const stepOf = async ({ entries, tokens }: Progress, sequel: Sequel = {}): Promise<Step> => ({
      ...sequel,
      saved: await job.keep({ entries }),
      tokens,
      notes,
      log: [...callLog(entries), ...(sequel.log ?? [])],
    });

    const ending = await runTurn<TaskSpec[]>({
      model: parts.modelOf(bot),
      system: systemPrompt(crew, bot, run, task),
      tools: toolsFor(bot.tools, context),
      saved,
      fresh: await (saved.length === 0 ? opening : arrivals)(run, task, parts),
      stepsMax: crew.limits.stepsPerTurn,
      maySayNothing: task.via === "notice",
      signal,
      save: async (progress) => job.save(await stepOf(progress)),
    });
    return stepOf(ending, await sequelOf(ending, context));
  };
}

async function sequelOf(ending: Ending<TaskSpec[]>, context: ToolContext): Promise<Sequel> {
  switch (ending.kind) {
    case "waiting": {
      const waits = Object.entries(ending.waits).map(
        ([id, tasks]) => [CALL_WAIT + id, { on: "tasks", tasks }] as const,
      );
      return { waits: Object.fromEntries(waits) };
    }
    case "failed":
      return asReport(ending.text, ending.reason, context);
    case "answered":
      return context.task.via === "request"
        ? asOwnersReply(ending.text, context)
        : asReport(ending.text, undefined, context);
  }
}

function toolContext(job: Job, parts: ModelParts, notes: Note[]): ToolContext {
  const { crew, store, voice, peers } = parts;
  let reachable: Promise<ReadonlyMap<BotId, string>> | undefined;
  return {
    crew,
    store,
    voice,
    run: job.run,
    task: job.task,
    members: () => peers.members(),
    reachable: () => (reachable ??= lookUpPeers(job, parts, notes)),
    keepText: (text) => job.keepText(text),
    note: (note) => void notes.push(note),
    planned: 0,
  };
}

async function lookUpPeers(
  { run, task, signal }: Job,
  parts: ModelParts,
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

function callLog(entries: readonly Entry[]): NonNullable<Step["log"]> {
  return entries
    .flatMap((entry) => (entry.role === "assistant" ? (entry.calls ?? []) : []))
    .map((call) => ({ kind: "tool", text: oneLine(`${call.name} ${call.arguments}`, 120) }));
}
