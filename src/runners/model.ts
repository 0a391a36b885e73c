import { z } from "zod";
import type { BotId } from "../a2a/message.js";
import { runTurn } from "../agent/loop.js";
import type { Model } from "../agent/model.js";
import { type Ending, type Entry, entrySchema, type Progress } from "../agent/turn.js";
import type { Bot } from "../config/crew.js";
import type { Peers } from "../outbox/peers.js";
import type { Step, WaitSpec } from "../run/events.js";
import type { Note } from "../run/report.js";
import { mayMention } from "../run/tasks.js";
import { backoffMs, sleep } from "../support/clock.js";
import { maskOf } from "../support/secrets.js";
import { oneLine } from "../support/text.js";
import type { ToolContext } from "../tools/context.js";
import { toolboxOf } from "../tools/index.js";
import { arrivals, CALL_WAIT } from "./arrivals.js";
import { opening } from "./briefing.js";
import { doerOf } from "./doer.js";
import { asOwnersReply, asReport, type Sequel } from "./replies.js";
import type { Job } from "./runner.js";
import { systemPrompt } from "./system-prompt.js";

const LOOKUP_TRIES_MAX = 4; // Then the bots last known to be in the chat are @-ed, and subagents do the rest.

/** A step holds only what is new, so that a long turn writes no more than it says. */
const savedSchema = z.object({
  entries: z.array(entrySchema),
  seen: z.array(z.tuple([z.string(), z.string()])),
});

export interface ModelParts extends Pick<ToolContext, "crew" | "store" | "workspace" | "voice" | "clock"> {
  peers: Peers;
  modelOf(bot: Bot): Model;
}

/** What the tools have gathered since the last save. */
interface Gathered {
  notes: Note[];
  tokens: number;
}

/** Does a task with the prompt, model and tools of its assignee. */
export async function runModel(job: Job, parts: ModelParts): Promise<Step> {
  const { run, task, signal } = job;
  const { crew, store } = parts;
  const steps = await Promise.all(
    task.steps.map(async (key) => savedSchema.parse(await store.get(run.id, key))),
  );
  const saved = steps.flatMap((step) => step.entries);
  let seen = new Map(steps.flatMap((step) => step.seen));
  const gathered: Gathered = { notes: [], tokens: 0 };
  const context = await toolContext(job, parts, new Map(seen), gathered);

  const stepOf = async ({ entries, tokens }: Progress, sequel: Sequel = {}): Promise<Step> => {
    const newlySeen = [...context.seen].filter(([path, hash]) => seen.get(path) !== hash);
    seen = new Map(context.seen);
    const step = { ...sequel, tokens: tokens + gathered.tokens, notes: gathered.notes.splice(0) };
    gathered.tokens = 0;
    const log = [...callLog(entries, maskOf(crew.secrets)), ...(sequel.log ?? [])];
    return { ...step, log, saved: await job.keep({ entries, seen: newlySeen }) };
  };

  const fresh: Entry[] = await (saved.length === 0
    ? opening(context, parts.peers, signal)
    : arrivals(context));
  for (const entry of fresh)
    if (entry.role === "permitted") for (const id of entry.callIds) context.permitted.add(id);
  const ending = await runTurn<WaitSpec>({
    ...toolboxOf(context),
    model: context.model,
    system: systemPrompt(crew, context.doer, task),
    saved,
    fresh,
    stepsMax: crew.limits.stepsPerTurn,
    maySayNothing: task.via === "notice",
    signal,
    save: async (progress) => job.save(await stepOf(progress)),
  });
  return stepOf(ending, await sequelOf(ending, context));
}

async function sequelOf(ending: Ending<WaitSpec>, context: ToolContext): Promise<Sequel> {
  switch (ending.kind) {
    case "waiting":
      return {
        waits: Object.fromEntries(Object.entries(ending.waits).map(([id, wait]) => [CALL_WAIT + id, wait])),
      };
    case "failed":
      return asReport(ending.text, ending.reason, context);
    case "answered":
      return context.task.via === "request"
        ? asOwnersReply(ending.text, context)
        : asReport(ending.text, undefined, context);
  }
}

async function toolContext(
  job: Job,
  parts: ModelParts,
  seen: Map<string, string>,
  gathered: Gathered,
): Promise<ToolContext> {
  const { crew, store, workspace, voice, clock, peers } = parts;
  const { run, task } = job;
  const doer = await doerOf(run, task, crew, store);
  let reachable: Promise<ReadonlyMap<BotId, string>> | undefined;
  return {
    crew,
    store,
    workspace,
    voice,
    clock,
    run,
    task,
    doer,
    model: parts.modelOf(doer.bot),
    seen,
    permitted: new Set(),
    planned: 0,
    members: () => peers.members(),
    reachable: () => (reachable ??= lookUpPeers(job, parts, gathered.notes)),
    async list(made, items) {
      const taken = await job.record(run.place.chat, {
        type: "listed",
        run: run.id,
        task: task.id,
        attempt: task.attempt,
        made,
        items,
      });
      job.signal.throwIfAborted();
      return taken;
    },
    spend(tokens) {
      gathered.tokens += tokens;
    },
    keep: (value) => job.keep(value),
    keepText: (text) => job.keepText(text),
    note: (note) => void gathered.notes.push(note),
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

/** Each call, and each error that one got. */
function callLog(entries: readonly Entry[], mask: (text: string) => string): NonNullable<Step["log"]> {
  return entries
    .flatMap((entry) => {
      if (entry.role === "assistant")
        return (entry.calls ?? []).map((call) => `${call.name} ${call.arguments}`);
      return entry.role === "tool" && entry.content.startsWith("Error: ") ? [entry.content] : [];
    })
    .map((text) => ({ kind: "tool", text: oneLine(mask(text), 120) }));
}
