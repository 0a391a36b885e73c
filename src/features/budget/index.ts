import { CREW_CHAT } from "../../core/state.js";
import type { Feature } from "../../runtime/feature.js";
import { within } from "../../support/clock.js";
import { checkCaps } from "./check.js";
import { budgetCommand, liftCommand } from "./commands.js";
import { dateOf, SPEND, withoutChat } from "./day.js";
import { ledgerOf } from "./ledger.js";
import { budgetMetrics } from "./metrics.js";

/** All bots write one document, so a turn must not wait for as long as a stalled process may hold its lock. */
const WRITE_WAIT_MS_MAX = 1000;

/** Counts each day's tokens, and caps them for each person and for the whole crew. */
export const budget: Feature = {
  name: "budget",
  commands: [budgetCommand, liftCommand],
  metrics: budgetMetrics,
  checkSpending: checkCaps,
  async onSpend(model, usage, { runtime, run: { place, requester } }) {
    const { crew, clock, log } = runtime;
    const spend = { chat: place.chat, person: requester.unionId, model, ...usage };
    const written = ledgerOf(runtime)
      .add({ date: dateOf(clock.now(), crew.timezone), name: requester.name, spend })
      .catch((error: unknown) => log.error({ err: error, ...spend }, "could not record what was spent"));
    await within(clock, WRITE_WAIT_MS_MAX, written);
  },
  async onDeleteChat(chat, store) {
    for (const date of await store.documentKeys(CREW_CHAT, SPEND))
      await store.updateDocument(CREW_CHAT, SPEND, date, (day) => withoutChat(day, chat));
  },
  statsSource: async () => (await import("./spend-source.js")).spendSource,
  stop: (runtime) => ledgerOf(runtime).settled(),
};
