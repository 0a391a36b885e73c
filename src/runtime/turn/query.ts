import { createHash } from "node:crypto";
import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import type { Query, QueryResult, TableNote } from "../extensions/tables.js";
import type { TurnContext } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { list } from "./tools/parameters.js";

/** In `turn.memo`, before a table's name. The value is a hash of the last note on it. */
const NOTED = "table-note/";

/** The parameters of a tool that takes its rows from a query. */
export const queryParameters = z.object({
  sources: list.describe("Paths or links of the tables"),
  query: z.string().trim().min(1).describe("One DuckDB SELECT"),
});

/** All rows of a query, with the rights of this turn. Throws a ToolError for a bad query, or one with too many rows. */
export async function queryRows(query: Query, turn: TurnContext): Promise<QueryResult> {
  const [result] = await fromFeatures(turn.runtime, (feature) => feature.runQuery?.(query, turn));
  if (result === undefined) throw new ToolError("This crew cannot run SQL.");
  return result;
}

/** The notes that are new to this task, or have changed. They then count as given, so call it once the tool cannot fail. */
export function unseenNotes(notes: readonly TableNote[], { memo }: Pick<TurnContext, "memo">): string[] {
  return notes.flatMap(({ table, text }) => {
    const hash = createHash("sha256").update(text).digest("base64url");
    if (memo.get(NOTED + table) === hash) return [];
    memo.set(NOTED + table, hash);
    return text;
  });
}
