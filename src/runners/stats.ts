import type { Crew } from "../config/crew.js";
import type { ChatId } from "../run/state.js";
import type { Stats } from "../stats/figures.js";
import type { Store } from "../store/store.js";

const RUNS_SEARCHED_MAX = 2000;

/** The figures of the finished stages: those of one chat, or of all. */
export async function statsOf(store: Store, _crew: Crew, chat?: ChatId): Promise<Stats> {
  const recent = await store.recent(RUNS_SEARCHED_MAX);
  return {
    stages: recent.filter((run) => run.stage && (chat === undefined || run.place.chat === chat)).length,
  };
}
