import { dayOf, VOTES, countsOn } from "../../../src/features/feedback/votes.js";
import { DEFAULT_SCOPES, HISTORY_SCOPES } from "../../../src/playground/emulator/feishu/index.js";

export const scopes = [...DEFAULT_SCOPES, ...HISTORY_SCOPES];

/** `[👍, 👎]`, once every event has been acknowledged. */
export async function votesOf({ feishu, store }, run) {
  await feishu.idle();
  const { up, down } = countsOn(await store.readDocument(run.place.chat, VOTES, dayOf(run)), run.id);
  return [up, down];
}
