import type { ChatId } from "../../../core/state.js";
import type { Store } from "../../../store/store.js";
import { flowDataOf, type StageRecord } from "../stage-record.js";

/** Advice looks for stages among this many of a chat's latest runs. */
const RUNS_SEARCHED_MAX = 2000;

/** The records of a chat's finished stages, newest first. */
export async function recordsOf(store: Store, chat: ChatId): Promise<StageRecord[]> {
  const { runs } = await store.runs({ count: RUNS_SEARCHED_MAX, chat });
  return runs.flatMap((summary) => flowDataOf(summary).stage ?? []);
}
