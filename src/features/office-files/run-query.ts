import { ToolError } from "../../model/turn.js";
import type { Query, QueryResult } from "../../runtime/extensions/tables.js";
import type { TurnContext } from "../../runtime/feature.js";
import { runJob } from "./jobs.js";
import { MEMORY_MB, RESULT_ROWS_MAX, TIMEOUT_SECONDS } from "./limits.js";
import { workbooksOf } from "./sources.js";
import type { Answer } from "./tables/job.js";

const SOURCES_MAX = 20;
const JSON_LENGTH_MAX = 60_000_000; // Of all sources together, which the bot holds while the query runs.

export async function runQuery(query: Query, turn: TurnContext): Promise<QueryResult> {
  const { columns, rows, notes, rowCount } = await answerOf(query, RESULT_ROWS_MAX, turn);
  if (rowCount > rows.length)
    throw new ToolError(`The query gives over ${RESULT_ROWS_MAX} rows. Filter or group them.`);
  return { columns, rows, notes };
}

/** The first `rowsMax` rows. An empty query gives only a `listing`. */
export async function answerOf(
  { sources, query }: Query,
  rowsMax: number,
  turn: TurnContext,
): Promise<Answer> {
  const tooMuch = new ToolError(
    `That is too much for one query. Name at most ${SOURCES_MAX} smaller sources.`,
  );
  if (sources.length > SOURCES_MAX) throw tooMuch;
  const loaded: { source: string; json: string }[] = [];
  for (const source of new Set(sources)) {
    loaded.push({ source, json: await workbooksOf(source, turn) });
    if (loaded.reduce((sum, { json }) => sum + json.length, 0) > JSON_LENGTH_MAX) throw tooMuch;
  }
  const input = { sources: loaded, query, rowsMax, timezone: turn.crew.timezone };
  const outcome = await runJob("tables", input, turn);
  if ("error" in outcome) throw new ToolError(outcome.error);
  if ("rows" in outcome) {
    if (query !== "") turn.observe({ kind: "queries", text: query });
    return outcome;
  }
  const limit = outcome.exceeded === "time" ? `${TIMEOUT_SECONDS} s` : `${MEMORY_MB} MB of memory`;
  throw new ToolError(`The query was stopped at the limit of ${limit}. Make it simpler.`);
}
