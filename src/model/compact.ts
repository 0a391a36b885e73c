import { cutText } from "../protocol/cut.js";
import { scoped } from "../support/scoped.js";
import { tokensIn } from "./images.js";
import type { ModelMessage } from "./model.js";

const SHORTENED_LENGTH = 400; // Characters: enough to tell what a text was about and how it ended.
const CUT_LINE_LENGTH = 120;
const NEWEST_SHARE = 0.75; // Of the budget, for a newest step that is too large for all of it.

/** Messages that stay or go together: an exchange, or a step with its results. */
export type Block = ModelMessage[];

export interface StepBlock {
  /** Counted from 1. */
  number: number;
  whole: Block;
  shown: Block;
}

/** The parts of a context that may be shortened or dropped, oldest first. */
export interface Trimmable {
  earlier: Block[];
  steps: StepBlock[];
  dropped: { earlier: Block[]; steps: StepBlock[] };
}

/** Each step after an overflow compacts the same messages again. */
const tokensOfMessage = scoped(tokensIn);

/** About half of `context`. The oldest goes first, and the newest step is at most shortened. */
export function compact(context: Trimmable): Trimmable {
  const budget = (tokensOf(context.earlier) + tokensShown(context.steps)) / 2;
  const earlier = [...context.earlier];
  const older = context.steps.slice(0, -1);
  const newest = context.steps
    .slice(-1)
    .map((step) => (tokensShown([step]) > budget ? fit(step, budget * NEWEST_SHARE) : step));
  const dropped = { earlier: [...context.dropped.earlier], steps: [...context.dropped.steps] };

  let excess = tokensOf(earlier) + tokensShown([...older, ...newest]) - budget;
  while (excess > 0 && earlier.length > 0) {
    dropped.earlier.push(...earlier.splice(0, 1));
    excess -= tokensOf(dropped.earlier.slice(-1));
  }
  for (const [at, step] of older.entries()) {
    if (excess <= 0) break;
    const short = shorten(step, SHORTENED_LENGTH);
    excess -= tokensShown([step]) - tokensShown([short]);
    older[at] = short;
  }
  while (excess > 0 && older.length > 0) {
    dropped.steps.push(...older.splice(0, 1));
    excess -= tokensShown(dropped.steps.slice(-1));
  }
  return { earlier, steps: [...older, ...newest], dropped };
}

export function tokensOf(blocks: Block[]): number {
  return blocks.flat().reduce((sum, message) => sum + tokensOfMessage(message), 0);
}

function tokensShown(steps: StepBlock[]): number {
  return tokensOf(steps.map((step) => step.shown));
}

/** Messages as one text, which is what the offset of a cut line counts in. */
export function plainTextOf(messages: Block): string {
  return messages
    .map((message) => {
      const calls = message.role === "assistant" ? (message.calls ?? []) : [];
      const lines = [message.content, ...calls.map((call) => `${call.name} ${call.arguments}`)];
      return `${headingOf(message)}${lines.join("\n")}\n`;
    })
    .join("");
}

function headingOf({ role }: ModelMessage): string {
  return `[${role}]\n`;
}

/** Shortens the longest texts first, so that a small result beside a huge one stays whole. */
function fit(step: StepBlock, tokens: number): StepBlock {
  let length = step.shown.reduce((longest, message) => Math.max(longest, message.content.length), 0);
  let fitted = step;
  while (length > SHORTENED_LENGTH && tokensShown([fitted]) > tokens) {
    length = Math.max(Math.floor(length * 0.75), SHORTENED_LENGTH);
    fitted = shorten(step, length);
  }
  return fitted;
}

function shorten(step: StepBlock, length: number): StepBlock {
  const half = Math.floor((length - CUT_LINE_LENGTH) / 2);
  const shown = step.whole.map((message, at) => {
    if (message.content.length <= length) return message;
    const offset = plainTextOf(step.whole.slice(0, at)).length + headingOf(message).length;
    const content = cutText(message.content, { head: half, tail: half }, `step/${step.number}`, offset);
    return { ...message, content };
  });
  return { ...step, shown };
}
