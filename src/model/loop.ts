import { Semaphore } from "async-mutex";
import type { Reason } from "../core/report.js";
import { withRealCalls } from "./call-tool.js";
import { NOT_RUN, prepareCall, type ReadyCall } from "./calls.js";
import { contextOf, withNote } from "./context.js";
import type { Model, ModelRequest } from "./model.js";
import { decideNext, decideTrim } from "./next.js";
import {
  callsOf,
  lastVisibleText,
  openCalls,
  type Step,
  transcriptOf,
  unfinishedText,
} from "./transcript.js";
import type { Ending, Entry, LimitWarning, Progress, ToolResult, Turn } from "./turn.js";

/** A model can ask for any number of calls in one step, and each may hold a thread or a download. */
const CALLS_AT_ONCE_MAX = 4;

const AFTER_LAST_STEP = "Error: This call was not run, since the task had reached a limit.";
const REFUSED = "Error: This call was not run, since you kept repeating it. Find another way.";

/** Asks the model and runs its calls until it answers, waits or fails. Rejects on an abort or a failed save. */
export async function runTurn<Wait>(turn: Turn<Wait>): Promise<Ending<Wait>> {
  const { model, system, tools, signal, onText } = turn;
  const journal = openJournal(turn);
  let lastTokens = 0;

  // Each later round follows a model call or a tool call, which is saved before the model is asked again.
  for (let first = true; ; first = false) {
    signal.throwIfAborted();
    const transcript = transcriptOf(journal.entries);
    const failed = (reason: Reason): Ending<Wait> => ({
      ...journal.take(),
      kind: "failed",
      reason,
      text: lastVisibleText(transcriptOf(journal.entries).steps),
    });

    const next = decideNext(transcript.steps, turn);
    if (next.kind === "answer") return { ...journal.take(), kind: "answered", text: next.text };
    if (next.kind === "fail") return failed(next.reason);
    if (next.kind === "refuse") {
      for (const { id } of openCalls(next.step)) journal.add({ role: "tool", callId: id, content: REFUSED });
      continue;
    }
    await turn.prepare?.(transcript.steps.flatMap(callsOf), journal.entries);
    if (next.kind === "run") {
      const waits = await runCalls(next.step, turn, journal);
      if (waits.size > 0) return { ...journal.take(), kind: "waiting", waits: Object.fromEntries(waits) };
      continue;
    }

    if (!first) await turn.save(journal.take());
    const latest = transcript.steps.at(-1);
    const update = latest && callsOf(latest).length > 0 && (await turn.updates?.());
    if (update) journal.add({ role: "update", text: update });
    const warning = turn.warn?.({ steps: next.stepsUsed, lastTokens });
    const last = warning?.last;
    const context = contextOf(update ? transcriptOf(journal.entries) : transcript);
    const { tools: offered, messages } = turn.offer?.(context) ?? { tools, messages: context };
    const begun = unfinishedText(transcript.steps);
    const request = {
      system,
      messages: warning ? withNote(messages, warning.text) : messages,
      tools: offered,
      callable: tools,
      begun,
      onText: onText && ((text: string) => onText(begun + text)),
    };
    const reply = await (last ? askLast(request, last, turn, journal) : model(request, signal));
    if (reply.ok) {
      journal.add(withRealCalls(reply.message));
      journal.spend(reply.usage.total);
      if (reply.rejected) journal.add({ role: "rejected", fault: reply.rejected });
      else if (reply.cut) journal.add({ role: "cut" });
      lastTokens = reply.usage.total;
      if (last) {
        // Each call gets a result, or a retry would run it.
        for (const { id } of reply.message.calls ?? [])
          journal.add({ role: "tool", callId: id, content: AFTER_LAST_STEP });
        return failed(last.reason);
      }
    } else {
      const trim = decideTrim(journal.entries, reply);
      if (!trim) return failed(reply.refusal ?? { kind: "model", fault: reply.fault, detail: reply.detail });
      journal.add(trim);
    }
  }
}

/** Asks for the step with which a turn ends at a limit. */
async function askLast<Wait>(
  request: ModelRequest,
  { tool, mayAskTwice }: NonNullable<LimitWarning["last"]>,
  { model, signal }: Turn<Wait>,
  journal: Journal,
): ReturnType<Model> {
  const narrowed = { ...request, tools: request.tools.filter(({ name }) => name === tool) };
  const first = await model(mayAskTwice ? request : narrowed, signal);
  if (!mayAskTwice || !first.ok) return first;
  if (withRealCalls(first.message).calls?.some(({ name }) => name === tool) ?? true) return first;
  const second = await model(narrowed, signal);
  // What the model wrote beside its call is better than no summary.
  if (!second.ok) return first;
  journal.spend(first.usage.total);
  return second;
}

/** Runs the step's open calls. Results go to the journal, and waits are returned. */
async function runCalls<Wait>(step: Step, turn: Turn<Wait>, journal: Journal): Promise<Map<string, Wait>> {
  const { signal } = turn;
  const waits = new Map<string, Wait>();
  const slots = new Semaphore(CALLS_AT_ONCE_MAX);
  const run = (call: ReadyCall<Wait>): Promise<ToolResult<Wait>> =>
    slots.runExclusive(() => {
      signal.throwIfAborted();
      return call.run(signal);
    });
  let isBlocked = false;
  let hasUnsavedEffect = false;
  for (const batch of batchesOf(openCalls(step).map((call) => prepareCall(call, step, turn.tools)))) {
    const isSkipped: boolean = isBlocked;
    const refusals: (ToolResult<Wait> | undefined)[] = await Promise.all(
      batch.map(async (call) => (isSkipped ? NOT_RUN : call.check(signal))),
    );
    const callIds = batch.flatMap((call, at) =>
      call.sideEffects && refusals[at] === undefined ? call.id : [],
    );
    // One write holds the last call's result and this call's mark, so a crash leaves at most one outcome unknown.
    if (callIds.length > 0) journal.add({ role: "started", callIds });
    if (callIds.length > 0 || hasUnsavedEffect) await turn.save(journal.take());
    hasUnsavedEffect = callIds.length > 0;

    signal.throwIfAborted();
    const running = batch.map(async (call, at) => ({ call, result: refusals[at] ?? (await run(call)) }));
    const outcomes = await Promise.all(running);
    signal.throwIfAborted();
    for (const { call, result } of outcomes) {
      if (typeof result === "string") journal.add({ role: "tool", callId: call.id, content: result });
      else waits.set(call.id, result.wait);
      // A waiting call has not had its side effects yet, and later calls may depend on them.
      isBlocked ||= call.sideEffects && typeof result !== "string";
    }
    if (outcomes.some(({ result }, at) => refusals[at] === undefined && typeof result === "string"))
      journal.ranCall();
  }
  // Marks the waiting calls, since running one again would hand out its work twice.
  if (waits.size > 0) journal.add({ role: "started", callIds: [...waits.keys()] });
  return waits;
}

/** Calls run side by side, except that one with side effects runs alone: "write, then test" means that order. */
function batchesOf<Wait>(calls: ReadyCall<Wait>[]): ReadyCall<Wait>[][] {
  const batches: ReadyCall<Wait>[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && !call.sideEffects && !last[0]?.sideEffects) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

interface Journal {
  /** All of the turn's entries, saved or not. */
  entries: Entry[];
  add(entry: Entry): void;
  spend(tokens: number): void;
  ranCall(): void;
  /** What was added since the last `take`. */
  take(): Progress;
}

function openJournal({ saved, fresh }: { saved: Entry[]; fresh: Entry[] }): Journal {
  const entries = [...saved, ...fresh];
  if (!entries.some((entry) => entry.role === "begun")) entries.push({ role: "begun" });
  let taken = saved.length;
  let spent = 0;
  let ranCall = false;
  return {
    entries,
    add(entry) {
      entries.push(entry);
    },
    spend(tokens) {
      spent += tokens;
    },
    ranCall() {
      ranCall = true;
    },
    take() {
      const progress = { entries: entries.slice(taken), tokens: spent, ranCall };
      ranCall = false;
      taken = entries.length;
      spent = 0;
      return progress;
    },
  };
}
