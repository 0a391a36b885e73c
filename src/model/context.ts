import { cutLine, READ_MORE, sizeOf } from "../protocol/cut.js";
import { type Block, compact, plainTextOf, type Trimmable } from "./compact.js";
import { withFreshImages } from "./images.js";
import type { ModelMessage, ReplyFault } from "./model.js";
import { repeatCounts } from "./repeats.js";
import {
  faultOf,
  isBlank,
  isCut,
  hasNoFollowUp,
  isRetried,
  isUnfinished,
  type Step,
  type Transcript,
  trimsIn,
} from "./transcript.js";
import type { Entry } from "./turn.js";

const CONTINUE =
  "[Your reply was cut at the output limit. Go on exactly where it stopped, and repeat nothing.]";
const WAS_EMPTY = "[Your reply to this was empty. Write your answer now, or call a tool.]";
const THOUGHT_TOO_LONG =
  "[You reached the output limit before writing anything. Think less, and answer now.]";
const REPEATED =
  "[Warning: you have already made this call with the same arguments. Do something else or answer, or you will be stopped.]";
const REJECTED: Record<ReplyFault, string> = {
  markup:
    "[Your last reply held a tool call written as text, which was incomplete or could not be read. Nothing was run or delivered. Make the call through the tool-calling interface, in smaller parts if it is long, or answer in words. To show such markup, put it in a code block.]",
  looping:
    "[Your last reply kept repeating itself, and was discarded. Answer again without repeating yourself, or call a tool.]",
};
export const RETRIED =
  "[This work was stopped, and the person has asked you to try again. Go on from where it stopped. Tasks that you had handed out have been taken up again, so do not hand them out anew.]";

/** The messages for the next model call. The same entries always give the same messages. */
export function contextOf(transcript: Transcript): ModelMessage[] {
  const { earlier, opening, steps } = transcript;
  const dropped = { earlier: [], steps: [] };
  let context = trim({ earlier: exchangesOf(earlier), steps: [], dropped }, opening);
  for (const [at, block] of blocksOf(steps).entries()) {
    if (block.length > 0) context.steps.push({ number: at + 1, whole: block, shown: block });
    context = trim(context, steps[at]?.after ?? []);
  }

  const request = droppedLines(context).reduce(
    withNote,
    opening.filter(isMessage).map((message) => withFreshImages(message, transcript)),
  );
  // The mark lets filter.ts leave out a message that the provider refuses.
  const history = context.earlier.flat().map((message) => ({ ...message, earlier: true }));
  const messages = [...history, ...request, ...context.steps.flatMap((step) => step.shown)];
  const last = steps.at(-1);
  if (last && isRetried(last) && !endsInReply(last)) return withNote(messages, RETRIED);
  if (!last || !isBlank(last) || !hasNoFollowUp(last)) return messages;
  const fault = faultOf(last);
  if (fault) return withNote(messages, REJECTED[fault]);
  return withNote(messages, isCut(last) ? THOUGHT_TOO_LONG : WAS_EMPTY);
}

/** The whole text behind an id that a cut line of `contextOf` gives. Step 0 is what came before the request. */
export function textOfSteps({ earlier, steps }: Transcript, id: string): string | undefined {
  const [, first, last = first] = /^step\/(\d+)(?:-(\d+))?$/.exec(id) ?? [];
  if (first === undefined) return undefined;
  const blocks = [earlier.filter(isMessage), ...blocksOf(steps)];
  return plainTextOf(blocks.slice(Number(first), Number(last) + 1).flat());
}

function droppedLines({ dropped: { earlier, steps } }: Trimmable): string[] {
  const line = (what: string, blocks: Block[], id: string): string[] =>
    blocks.length === 0
      ? []
      : [cutLine(`${sizeOf(plainTextOf(blocks.flat()))} of ${what}`, READ_MORE, { id })];
  return [
    ...line("what came before this message", earlier, "step/0"),
    ...line(
      `your first ${steps.length} steps`,
      steps.map((step) => step.whole),
      `step/1-${steps.at(-1)?.number}`,
    ),
  ];
}

function trim(context: Trimmable, entries: Entry[]): Trimmable {
  return trimsIn(entries).reduce((rest, { fault }) => {
    if (fault === "overflow") return compact(rest);
    return fault === "filter" ? { ...rest, earlier: [] } : rest;
  }, context);
}

function exchangesOf(entries: Entry[]): Block[] {
  const exchanges: Block[] = [];
  for (const message of entries.filter(isMessage)) {
    const open = exchanges.at(-1);
    if (open && message.role !== "user") open.push(message);
    else exchanges.push([message]);
  }
  return exchanges;
}

function blocksOf(steps: Step[]): Block[] {
  const times = repeatCounts(steps);
  return steps.map((step, at) => blockOf(step, (times[at] ?? 1) > 1));
}

function blockOf(step: Step, repeated: boolean): Block {
  const after = step.after.filter(isMessage);
  if (isBlank(step)) return after;
  if (isUnfinished(step)) return [step.message, { role: "user", content: CONTINUE }];
  if (isRetried(step) && endsInReply(step)) return [step.message, { role: "user", content: RETRIED }];
  const fault = faultOf(step);
  if (fault && hasNoFollowUp(step)) return [step.message, { role: "user", content: REJECTED[fault] }];
  // Added here rather than saved, because the result of a wait comes from the caller.
  const warned = after.flatMap((message) =>
    repeated && message.role === "tool" ? withNote([message], REPEATED) : [message],
  );
  const updates = step.after.flatMap((entry) => (entry.role === "update" ? entry.text : []));
  return [step.message, ...updates.reduce(withNote, warned)];
}

/** Whether the step ends with the model's own message, to which no note can be appended. */
function endsInReply(step: Step): boolean {
  return hasNoFollowUp(step) && !isBlank(step) && !isCut(step);
}

/** Appends a note to the last message, since some providers refuse a separate user message there. */
export function withNote(messages: ModelMessage[], note: string): ModelMessage[] {
  const last = messages.at(-1);
  return last ? messages.with(-1, { ...last, content: `${last.content}\n\n${note}` }) : messages;
}

export function isMessage(entry: Entry): entry is ModelMessage {
  return entry.role === "user" || entry.role === "assistant" || entry.role === "tool";
}
