import type { Right } from "../../feishu/docs/drive.js";
import type { Failure, Outcome } from "../../feishu/port.js";
import { type OpenFile, refusalFor } from "../../runtime/access/file-access.js";
import { refusalError } from "../../runtime/access/refusals.js";
import type { TurnContext } from "../../runtime/feature.js";
import { unknownOutcome } from "../../runtime/turn/write-record.js";

/** A file that a turn has opened, and what for. */
export interface Opened extends OpenFile {
  right: Right;
  turn: TurnContext;
}

export function errorFor(failure: Failure, { as, right, turn }: Opened): Promise<Error> {
  return refusalError(refusalFor(failure, as), turn, right);
}

/** The value of a call, or else an error for the model. */
export async function valueOf<T>(call: Promise<Outcome<T>>, opened: Opened): Promise<T> {
  const outcome = await call;
  if (!outcome.ok) throw await errorFor(outcome, opened);
  return outcome.value;
}

/** As `valueOf`, for a write, which may have happened although it got no answer. */
export async function written(call: Promise<Outcome<unknown>>, opened: Opened): Promise<void> {
  const outcome = await call;
  if (outcome.ok) return;
  throw outcome.next === "retry" ? unknownOutcome(outcome.detail.en) : await errorFor(outcome, opened);
}
