import { z } from "zod";
import { type ConsoleRoute, idParam, integerParam, parseInput } from "../../runtime/extensions/console.js";
import { DAYS_DEFAULT, DAYS_MAX } from "./period.js";
import { openStats, type StatsContext } from "./report.js";

const querySchema = z.strictObject({
  days: integerParam(1, DAYS_MAX).default(DAYS_DEFAULT),
  chat: idParam.optional(),
});

/** The data of the console's Figures page. */
export async function statsRoute(context: StatsContext): Promise<ConsoleRoute> {
  const report = await openStats(context);
  return {
    method: "get",
    path: "stats",
    handle: async (query, language) => report({ ...parseInput(querySchema, query), language }),
  };
}
