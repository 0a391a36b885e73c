import type { ModelFault, Reason } from "../core/report.js";
import type { Bilingual } from "../support/language.js";
import { oneLine } from "../support/text.js";
import { answerOf } from "./answer.js";
import { tokensOf } from "./compact.js";
import { contextOf } from "./context.js";
import { mayBeForImages } from "./images.js";
import type { ModelFailure } from "./model.js";
import { repeatCounts } from "./repeats.js";
import {
  callsOf,
  faultOf,
  isBlank,
  isCut,
  hasNoFollowUp,
  isRetried,
  openCalls,
  type Step,
  trailing,
  transcriptOf,
  trimsIn,
} from "./transcript.js";
import type { Entry } from "./turn.js";

const SAME_STEPS_MAX = 3; // The second and third are warned. A fourth is not run.
const CONTINUATIONS_MAX = 3;
const EMPTY_RETRIES_MAX = 1;
const REJECTED_RETRIES_MAX = 2;
const TRIMS_PER_STEP_MAX = 8; // Halving so often leaves less than a hundredth.
const NAMES_LENGTH_MAX = 100;

export type Next =
  /** `stepsUsed` count against the limit. */
  | { kind: "ask"; stepsUsed: number }
  | { kind: "run"; step: Step }
  /** The step's calls were stopped for repeating, and the turn goes on without them. */
  | { kind: "refuse"; step: Step }
  | { kind: "answer"; text: string }
  | { kind: "fail"; reason: Reason };

/** What a turn does next follows from its steps alone, so a resumed turn needs no path of its own. */
export function decideNext(steps: Step[], rules: { stepsMax: number; maySayNothing: boolean }): Next {
  const last = steps.at(-1);
  if (last && openCalls(last).length > 0) {
    const times = repeatCounts(steps).at(-1) ?? 1;
    if (times <= SAME_STEPS_MAX) return { kind: "run", step: last };
    if (isRetried(last)) return { kind: "refuse", step: last };
    const names = [...new Set(callsOf(last).map((call) => call.name))].join(", ");
    return fail("repeating", {
      zh: `用相同的参数调用了 ${times} 次 ${oneLine(names, NAMES_LENGTH_MAX)}`,
      en: `${oneLine(names, NAMES_LENGTH_MAX)} was called ${times} times with the same arguments`,
    });
  }

  const counted = trailing(steps, (step) => !isRetried(step));
  const cuts = trailing(counted, isCut).length;
  if (cuts > CONTINUATIONS_MAX)
    return fail("length", {
      zh: `连续 ${cuts} 次`,
      en: `${cuts} replies in a row were cut at the output limit`,
    });

  const rejections = trailing(counted, (step) => callsOf(step).length === 0).flatMap(
    (step) => faultOf(step) ?? [],
  );
  const rejected = last && faultOf(last);
  if (rejected && rejections.length > REJECTED_RETRIES_MAX)
    return fail(rejected, {
      zh: `${rejections.length} 次回复都无法使用`,
      en: `${rejections.length} replies could not be used`,
    });

  if (last && !rejected && !isRetried(last) && hasNoFollowUp(last) && !isCut(last)) {
    const text = answerOf(steps);
    if (text !== "" || rules.maySayNothing) return { kind: "answer", text };
    const empties = trailing(
      counted,
      (step) => isBlank(step) && hasNoFollowUp(step) && !isCut(step) && !faultOf(step),
    ).length;
    if (empties > EMPTY_RETRIES_MAX)
      return fail("empty", {
        zh: `连续 ${empties} 次回复为空`,
        en: `${empties} replies in a row were empty`,
      });
  }

  if (counted.length < rules.stepsMax) return { kind: "ask", stepsUsed: counted.length };
  return { kind: "fail", reason: { kind: "limit", setting: "stepsPerTurn", value: rules.stepsMax } };
}

/** The entry that shortens the context, if a shorter one could avoid this failure. */
export function decideTrim(entries: Entry[], failure: ModelFailure): Entry | undefined {
  const before = transcriptOf(entries);
  if (trimsIn(before.steps.at(-1)?.after ?? before.opening).length >= TRIMS_PER_STEP_MAX) return undefined;

  const { fault } = failure;
  const trims: Entry[] = [];
  if (fault === "overflow" || fault === "filter") trims.push({ role: "trimmed", fault });
  // Images go last, unless it is the size in bytes that was refused.
  if (mayBeForImages(failure))
    trims.splice(failure.detail.en.startsWith("HTTP 413") ? 0 : 1, 0, { role: "trimmed", fault: "images" });
  const sizeOf = (all: Entry[]): number => tokensOf([contextOf(transcriptOf(all))]);
  return trims.find((trim) => sizeOf([...entries, trim]) < sizeOf(entries));
}

function fail(fault: ModelFault, detail: Bilingual): Next {
  return { kind: "fail", reason: { kind: "model", fault, detail } };
}
