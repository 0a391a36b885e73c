import { z } from "zod";
import { type ConsoleRoute, idParam, integerParam, parseInput } from "../../runtime/extensions/console.js";
import { DAYS_DEFAULT, DAYS_MAX } from "./period.js";
import { statsOf, type StatsContext } from "./report.js";

const querySchema = z.strictObject({
  days: integerParam(1, DAYS_MAX).default(DAYS_DEFAULT),
  chat: idParam.optional(),
});

/** The data of the console's Figures page. */
export function statsRoute(context: StatsContext): ConsoleRoute {
  return {
    method: "get",
    path: "stats",
    handle: async (query, language) => statsOf(context, { ...parseInput(querySchema, query), language }),
  };
}
