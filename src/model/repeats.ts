import { isRecord, parseJson } from "../support/json.js";
import { scoped } from "../support/scoped.js";
import type { ToolCall } from "./model.js";
import { callsOf, isRetried, type Step } from "./transcript.js";

/**
 * For each step, how often it has occurred since the model last did something new. So A B A B counts as
 * repeating, while running the same tests after each new edit does not.
 */
export function repeatCounts(steps: Step[]): number[] {
  const seen = new Set<string>();
  const sinceNew = new Map<string, number>();
  return steps.map((step) => {
    const calls = [...new Set(callsOf(step).map(callKey))].toSorted();
    const key = calls.length > 0 ? calls.join("\n") : step.message.content;
    if (!seen.has(key)) sinceNew.clear();
    seen.add(key);
    const times = (sinceNew.get(key) ?? 0) + 1;
    sinceNew.set(key, times);
    if (isRetried(step)) sinceNew.clear();
    return times;
  });
}

/** Spacing and the order of keys do not make a call new. Every step asks for the keys of all calls before it. */
const callKey = scoped((call: ToolCall): string => {
  const args = parseJson(call.arguments.trim() || "{}") ?? call.arguments;
  return JSON.stringify([call.name, args], (_key, value: unknown) =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
});
