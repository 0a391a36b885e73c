import { z } from "zod";
import { defineTool } from "../../runtime/feature.js";
import { inboxOf } from "../../runtime/turn/inbox.js";
import { queryParameters, unseenNotes } from "../../runtime/turn/query.js";
import { optional, withAliases } from "../../runtime/turn/tools/parameters.js";
import { RESULT_ROWS_MAX } from "./limits.js";
import { answerOf } from "./run-query.js";
import { rowLine } from "./tables/text.js";

const ROWS_SHOWN_MAX = 200;

export const sqlTool = defineTool({
  name: "sql",
  description:
    "Runs read-only SQL over the tables of files, sheets and bases. Use it for every sum, count or comparison. " +
    "`rowid` gives the order in the file. Without `query`, it lists their tables and columns.",
  parameters: withAliases(
    { sql: "query", source: "sources" },
    queryParameters.extend({ query: optional(z.string().trim()).describe("One DuckDB SELECT") }),
  ),
  grant: "always",
  needs: [],
  // Any other table brings the tool into view with its `sqlLine`.
  visibility: async (turn) =>
    (await inboxOf(turn)).some(({ parsed }) => parsed?.tables) ? "shown" : "hidden",
  sideEffects: false,
  approval: "never",
  returnsOutsideText: true,
  async run({ sources, query = "" }, turn) {
    const { columns, rows, rowCount, notes, listing } = await answerOf(
      { sources, query },
      ROWS_SHOWN_MAX,
      turn,
    );
    if (listing !== undefined) return listing;
    const count = rowCount > RESULT_ROWS_MAX ? `Over ${RESULT_ROWS_MAX}` : rowCount;
    const rest = `, of which the first ${rows.length} follow. Aggregate them, or use LIMIT and OFFSET`;
    return [
      ...unseenNotes(notes, turn),
      `${count} ${rowCount === 1 ? "row" : "rows"}${rowCount > rows.length ? rest : ""}:`,
      rowLine(columns.map(({ name }) => name)),
      ...rows.map((row) => rowLine(row.map((value) => value ?? "NULL"))),
    ].join("\n");
  },
});
