import { CREW_CHAT } from "../../core/state.js";
import type { RouteContext } from "../../runtime/extensions/console.js";
import { gauge, type Metric } from "../../runtime/extensions/metrics.js";
import { dateOf } from "../../support/time.js";
import { SPEND, WHOLE_CREW } from "./day.js";

export async function budgetMetrics({ crew, store, clock }: RouteContext): Promise<Metric[]> {
  const { rows, lifted } = await store.readDocument(CREW_CHAT, SPEND, dateOf(clock.now(), crew.timezone));
  const spent = rows.reduce((sum, { total }) => sum + total, 0);
  return [
    gauge("budget_spent_tokens", "Tokens that the crew has spent today, in its time zone.", spent),
    gauge("budget_cap_tokens", "The crew's daily cap, limits.tokensPerDay.", crew.limits.tokensPerDay),
    gauge(
      "budget_cap_lifted",
      "1 if an admin has lifted the crew's cap for today.",
      Number(lifted.includes(WHOLE_CREW)),
    ),
  ];
}
