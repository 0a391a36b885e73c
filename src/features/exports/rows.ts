import { ToolError } from "../../model/turn.js";
import type { Cell } from "../../runtime/extensions/tables.js";
import type { TurnContext } from "../../runtime/feature.js";
import { readRows, type RowsArgs, textOfCell } from "../../runtime/turn/rows.js";
import { kindOfGiven, type Table } from "./cells.js";

/** The table for a file or a chart. Where no columns are named, the first row is its header. Secrets are masked. */
export async function tableOf(args: RowsArgs, turn: TurnContext): Promise<Table> {
  const header = args.columns?.length ? args.columns : args.rows?.[0]?.map(textOfCell);
  const { columns, kinds, rows, notes } = await readRows({ ...args, columns: header }, turn);
  if (columns === undefined) throw new ToolError("Give sources and a query, or columns and rows.");
  const cellsAt = (at: number): Cell[] => rows.map((row) => row[at] ?? null);
  // A query tells an empty text from NULL. A model writes either for a blank.
  const isBlank = (cell: Cell): boolean => cell === null || (cell === "" && kinds === undefined);
  return {
    columns: columns.map((name, at) => ({
      name: turn.mask(name),
      kind: kinds?.[at] ?? kindOfGiven(name, cellsAt(at)),
    })),
    rows: rows.map((row) => row.map((cell) => (isBlank(cell) ? null : turn.mask(String(cell))))),
    notes,
  };
}
