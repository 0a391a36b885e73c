import type { Step } from "../../core/events.js";
import { contactOf } from "../../core/state.js";
import { oneLine } from "../../support/text.js";
import type { TurnContext } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { TITLE_LENGTH_MAX } from "../turn/plans.js";
import { ruleNoteOf } from "../wording/wording.js";

/** Lets the features finish a request's text, which intake has no time for. Gives the step that ends it, if one fails. */
export async function prepareRequest(turn: TurnContext): Promise<Step | "rewritten" | undefined> {
  const { run, task } = turn;
  if (task.via !== "request" || task.steps.length > 0) return undefined;
  const [prepared] = await fromFeatures(turn.runtime, (feature) => feature.prepareRequest?.(turn));
  if (prepared === undefined) return undefined;
  if ("reason" in prepared) {
    const { reason } = prepared;
    // An overheard message may not be for the crew, so its failure is only logged.
    return contactOf(run) === "overheard"
      ? { tokens: 0, report: { status: "done" }, log: [ruleNoteOf(reason)] }
      : { tokens: 0, report: { status: "failed", reason } };
  }
  await turn.record({
    type: "transcribed",
    run: run.id,
    task: task.id,
    attempt: task.attempt,
    title: oneLine(turn.mask(prepared.text), TITLE_LENGTH_MAX),
    input: await turn.storeText(prepared.text),
    remark: await turn.storeText(prepared.remark),
  });
  return "rewritten";
}
