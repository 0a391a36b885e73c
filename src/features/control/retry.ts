import { distance } from "../../core/location.js";
import { canRetry } from "../../core/retry.js";
import { type Chat, ROOT, type Run, taskOf } from "../../core/state.js";
import { ToolError } from "../../model/turn.js";
import { bareCommand, noArguments } from "../../runtime/commands.js";
import { retryOf } from "../../runtime/engine/retry.js";
import { defineCommand, defineTool, type TurnContext } from "../../runtime/feature.js";
import { noParameters } from "../../runtime/turn/tools/parameters.js";
import { actForPerson, markedTitle, promptSection, canSteer } from "../../runtime/turn/tools/steering.js";
import { findRun } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { scoped } from "../../support/scoped.js";
import { CONTROL_WORDS } from "./words.js";

const RETRY_OFFER_MS = 24 * 3_600_000; // After that, only /retry or a quote resumes a run.

/** Retries the sender's run that the message quotes, or else their last that left something undone. */
export const retryCommand = defineCommand({
  name: "retry",
  args: noArguments,
  parse: bareCommand("retry"),
  answersLater: true,
  help: ({ crew }) => CONTROL_WORDS[crew.language].help.retry,
  async run(_, turn) {
    const { crew, store, clock, run, task } = turn;
    const words = CONTROL_WORDS[crew.language];
    const chat = await store.read(run.place.chat);
    // After a crash, the first attempt may have started the retry already.
    const started = Object.values(chat.runs).some(
      (other) =>
        other.retries !== undefined &&
        other.requester.unionId === run.requester.unionId &&
        other.createdAt >= run.createdAt,
    );
    if (task.attempt > 1 && started) return undefined;

    for (const old of await retryCandidates(run, chat, store)) {
      const request = await retryOf(old, turn.runtime, run.sentAt ?? clock.now());
      if (request === "pruned") return words.tooOldToRetry;
      if (request !== "nothing" && (await turn.record({ type: "requested", request }))) return undefined;
    }
    return words.nothingToRetry;
  },
});

/** The runs that a person's message could mean to retry, best first: the one that it quotes, then their last unfinished. */
async function retryCandidates(message: Run, chat: Chat, store: Store): Promise<Run[]> {
  const person = message.requester.unionId;
  const own = (chat.unfinished ?? []).filter(({ requester }) => requester === person);
  const nearest = [1, 2].map((wanted) => own.findLast((entry) => distance(entry, message) === wanted)?.run);
  const ids = [message.threadRoot === undefined ? message.follows : undefined, ...nearest];
  // A damaged record of an old run must not fail the new request.
  const runs = await Promise.all(
    ids.flatMap((id) => (id ? findRun(store, chat, id).catch(() => undefined) : [])),
  );
  // A delayed message must not pick a request that was sent after it.
  return runs
    .filter((old) => old !== undefined)
    .filter((old) => old.requester.unionId === person && canRetry(old))
    .filter((old) => (old.sentAt ?? 0) <= (message.sentAt ?? Infinity));
}

/** The unfinished run that the request's sender could be asking to continue. */
async function unfinishedRun(turn: TurnContext): Promise<Run | undefined> {
  if (!canSteer(turn)) return undefined;
  const { store, run } = turn;
  const [old] = await retryCandidates(run, await store.read(run.place.chat), store);
  if (old === undefined) return undefined;
  const ageMs = (run.sentAt ?? run.createdAt) - (taskOf(old, ROOT).endedAt ?? 0);
  return old.id === run.follows || ageMs < RETRY_OFFER_MS ? old : undefined;
}

const unfinishedAtStart = scoped(unfinishedRun);

export async function unfinishedLines(turn: TurnContext): Promise<string[]> {
  const old = await unfinishedAtStart(turn);
  return promptSection(
    "This request ended unfinished. If the new message asks to go on or try again, call retry_run:",
    old ? [markedTitle(old, turn)] : [],
  );
}

export const retryRunTool = defineTool({
  name: "retry_run",
  description: "Goes on with the person's unfinished request. What was done stays done.",
  parameters: noParameters,
  grant: "always",
  needs: ["live-message"],
  visibility: "hidden",
  isRelevant: async (turn) => Boolean(await unfinishedAtStart(turn)),
  sideEffects: true,
  approval: "never",
  returnsOwnText: true,
  async run(_, turn) {
    const old = await unfinishedRun(turn);
    const request = old ? await retryOf(old, turn.runtime, turn.run.sentAt ?? turn.run.createdAt) : "nothing";
    if (request === "nothing") throw new ToolError("This person has no unfinished request here.");
    if (request === "pruned") throw new ToolError("Its steps have been cleared. It must be asked anew.");
    await actForPerson({ type: "requested", request }, turn);
    return "Started again. That run does the work and gives the results; only say that it goes on.";
  },
});
