// The rows that a call wants added: its own, or those of a query.
import { lettersOf } from "../../feishu/docs/spreadsheet.js";
import { ToolError } from "../../model/turn.js";
import type { TurnContext } from "../../runtime/feature.js";
import { readRows, type Rows, type RowsArgs, textOfCell } from "../../runtime/turn/rows.js";
import { COLUMNS_MAX } from "./spreadsheet/write.js";
import { type Column, columnCalled, columnsCalled, namesOf, type NewRow, type Table } from "./table.js";
import { cellText } from "./tool-parts.js";

const ROWS_MAX = 20_000;
const LENGTH_MAX = 5_000_000;

export interface Input extends Rows {
  rows: string[][];
}

/** The call's rows as text, within the limits. Secrets are masked. */
export async function inputOf(args: RowsArgs, turn: TurnContext): Promise<Input> {
  const read = await readRows(args, turn);
  const input = { ...read, rows: read.rows.map((row) => row.map(textOfCell)) };
  checkSize(input);
  return {
    ...input,
    columns: input.columns?.map(turn.mask),
    rows: input.rows.map((row) => row.map(turn.mask)),
  };
}

function checkSize({ columns, rows }: Input): void {
  if (rows.length > ROWS_MAX)
    throw new ToolError(`A call adds at most ${ROWS_MAX} rows, and these are ${rows.length}.`);
  if ([columns ?? [], ...rows].some(({ length }) => length > COLUMNS_MAX))
    throw new ToolError(`A row has at most ${COLUMNS_MAX} values.`);
  const cells = rows.flat();
  if (
    cells.reduce((sum, cell) => sum + cell.length, 0) > LENGTH_MAX ||
    cells.some((cell) => !cellText.safeParse(cell).success)
  )
    throw new ToolError(`A call adds at most ${LENGTH_MAX} characters, and a cell holds 40000.`);
}

/** Puts each value under its column, in the form that Feishu takes. An empty sheet also gets the header. */
export async function newRowsOf(input: Input, table: Table): Promise<NewRow[]> {
  const isEmpty = table.columns.every(({ name }) => name === "");
  const { columns, header, rows } = isEmpty ? fromLeft(input) : underHeader(input, table);
  const converted: NewRow[] = header
    ? [Object.fromEntries(columns.map(({ id }, at) => [id, header[at]]))]
    : [];
  for (const row of rows) {
    const values: [string, unknown][] = [];
    for (const [at, column] of columns.entries()) {
      const text = row[at] ?? "";
      if (text.trim() !== "")
        values.push([column.id, (await table.convert(text, column, input.kinds?.[at])).sent]);
    }
    if (values.length > 0) converted.push(Object.fromEntries(values));
  }
  if (converted.length === 0) throw new ToolError("There are no rows to add.");
  return converted;
}

interface Placed {
  columns: Column[];
  header?: string[];
  rows: string[][];
}

function fromLeft({ columns: header, rows }: Input): Placed {
  const length = rows.reduce((widest, row) => Math.max(widest, row.length), header?.length ?? 0);
  const columns = Array.from({ length }, (_, at) => ({ id: lettersOf(at + 1), name: "" }));
  return { columns, header, rows };
}

function underHeader({ columns: given, rows }: Input, { columns: all }: Table): Placed {
  const named = all.filter(({ name }) => name !== "");
  const isName = (cell: string): boolean =>
    columnsCalled(cell, named).some(({ id, name }) => id !== cell || name === cell);
  const names = given ?? (rows.length > 1 && rows[0]?.every(isName) ? rows[0] : undefined);
  if (names === undefined) {
    if (rows.every(({ length }) => length === named.length)) return { columns: named, rows };
    throw new ToolError(`Say in columns which of these the values are for: ${namesOf(all)}.`);
  }
  const columns = names.map((name) => columnCalled(name, all));
  const twice = columns.find((column, at) => columns.indexOf(column) !== at);
  if (twice) throw new ToolError(`The column "${twice.name || twice.id}" is named twice.`);
  return { columns, rows: given ? rows : rows.slice(1) };
}
