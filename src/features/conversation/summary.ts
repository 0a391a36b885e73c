import { prompt } from "../../config/prompts.js";
import type { Run } from "../../core/state.js";
import { runTurn } from "../../model/loop.js";
import type { Turn } from "../../model/turn.js";
import { executorOf, noArguments } from "../../runtime/commands.js";
import { type BotContext, defineCommand, type TurnContext } from "../../runtime/feature.js";
import { runIdOf } from "../../runtime/run-id.js";
import { unsummedMessages } from "../../runtime/turn/conversation-messages.js";
import {
  conversationOptionsOf,
  readConversation,
  saveSummary,
  SUMMARY_SHARE,
} from "../../runtime/turn/conversation.js";
import { systemPrompt } from "../../runtime/turn/system-prompt.js";
import { toolboxOf } from "../../runtime/turn/tools/toolbox.js";
import { findRun } from "../../store/runs.js";
import { SUMMARY_TITLE } from "./words.js";

const STEPS_MAX = 2;
const TOKENS_PER_WORD = 2; // With room to spare, also for Chinese characters.

/** Has the owner's model write a conversation's summary anew. Nobody types it, and it posts nothing. */
export const summaryCommand = defineCommand({
  name: "summarize-conversation",
  args: noArguments,
  async run(_, turn) {
    const { run, store, signal } = turn;
    const options = conversationOptionsOf(turn);
    const base = await readConversation(run, store);
    if (!base.unsummed?.length) return undefined;
    const words = String(Math.ceil((options.tokensMax * SUMMARY_SHARE) / TOKENS_PER_WORD));
    const ending = await runTurn({
      model: turn.model,
      ...(await lastPromptOf(turn)),
      tools: [],
      saved: [],
      fresh: [...unsummedMessages(base, run.owner), { role: "user", content: prompt("summary", { words }) }],
      stepsMax: STEPS_MAX,
      maySayNothing: false,
      signal,
      async save({ tokens, entries }) {
        turn.spend(tokens);
        // The loop drops talk that the provider refuses, and a summary without it must not replace it.
        const trim = entries.find((entry) => entry.role === "trimmed");
        if (trim === undefined) return;
        const fault = trim.fault === "images" ? "request" : trim.fault;
        // Ending the task aborts its turn.
        await turn.save({
          tokens: 0,
          report: { status: "failed", reason: { kind: "model", fault, detail: "" } },
        });
        signal.throwIfAborted();
      },
    });
    const { tokens } = ending;
    if (ending.kind === "failed") return { tokens, report: { status: "failed", reason: ending.reason } };
    if (ending.kind === "answered") await saveSummary(run, base, turn.mask(ending.text), options);
    return { tokens, report: { status: "done" } };
  },
});

/**
 * The system prompt and the listed tools of the turn that led to this summary. With them the provider has the talk in
 * its cache. None of those tools can be run here.
 */
async function lastPromptOf(turn: TurnContext): Promise<Pick<Turn<never>, "system" | "offer">> {
  const { store, run } = turn;
  const after =
    run.origin.kind === "trigger" && (await findRun(store, await store.read(run.place.chat), run.origin.id));
  const last = after ? await turn.within(after) : turn;
  const { offer } = await toolboxOf(last, { forRequest: false });
  return { system: systemPrompt(last.profile, last.run, last.task), offer };
}

/** Starts the summary as a run of its own, so that it delays no reply, survives a crash, and has its tokens counted. */
export async function requestSummary(after: Run, runtime: BotContext): Promise<void> {
  const { crew, clock } = runtime;
  const { owner, requester, place } = after;
  if (crew.bots.find(({ id }) => id === owner)?.agent) return;
  await runtime.commit(place.chat, {
    type: "requested",
    request: {
      run: runIdOf(runtime.store.storedIdOf(owner), `summary/${after.id}`),
      owner,
      requester,
      place,
      messageId: undefined,
      sentAt: clock.now(),
      origin: { kind: "trigger", feature: "conversation", id: after.id },
      title: SUMMARY_TITLE[crew.language],
      input: "",
      consent: [],
      executor: executorOf(summaryCommand, { args: {} }),
    },
  });
}
