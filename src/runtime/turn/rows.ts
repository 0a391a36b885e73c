// The rows that a model gives a tool: its own, or those of a query.
import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import { isRecord, parseJson } from "../../support/json.js";
import type { Cell, QueryResult } from "../extensions/tables.js";
import type { TurnContext } from "../feature.js";
import { queryParameters, queryRows } from "./query.js";
import { list, optional, withAliases } from "./tools/parameters.js";

const ALIASES = {
  header: "columns",
  headers: "columns",
  values: "rows",
  records: "rows",
  data: "rows",
  sql: "query",
  source: "sources",
};

const cell = z.preprocess(withListAsText, z.union([z.string(), z.number(), z.boolean(), z.null()]));

const rowsShape = {
  sources: optional(queryParameters.shape.sources),
  query: optional(queryParameters.shape.query).describe("One DuckDB SELECT over sources. Use it if you can"),
  columns: optional(list).describe("Header names, in the order of each row"),
  rows: optional(z.array(z.array(cell))).describe("In place of a query. Dates as YYYY-MM-DD, ids as strings"),
};
export type RowsArgs = z.infer<z.ZodObject<typeof rowsShape>>;

export interface Rows {
  /** Undefined if the call names none. */
  columns: string[] | undefined;
  /** Only a query's columns have kinds. */
  kinds?: QueryResult["columns"][number]["kind"][];
  rows: Cell[][];
  /** How a query's tables were read. */
  notes: QueryResult["notes"];
}

/** A tool's parameters and their aliases, with those that give rows. */
export function withRows<Shape extends z.ZodRawShape>(
  shape: Shape,
  aliases: Record<string, string> = {},
): z.ZodType<z.infer<z.ZodObject<Shape & typeof rowsShape>>> {
  return withAliases(
    { ...aliases, ...ALIASES },
    z.preprocess(withArrayRows, z.object({ ...shape, ...rowsShape })),
  );
}

/** Models also give rows as JSON in a string, as objects, as a base's records, or as one bare row. */
function withArrayRows(args: unknown): unknown {
  if (!isRecord(args)) return args;
  const given: unknown = typeof args.rows === "string" ? (parseJson(args.rows) ?? args.rows) : args.rows;
  const rows: unknown = isRecord(given) ? [given] : given;
  if (!Array.isArray(rows) || rows.length === 0) return { ...args, rows };
  if (!rows.every(isRecord)) return { ...args, rows: rows.some(Array.isArray) ? rows : [rows] };
  const records = rows.map((row) => (isRecord(row.fields) ? row.fields : row));
  const keys = [...new Set(records.flatMap(Object.keys))];
  const named = list.safeParse(args.columns).data ?? [];
  const columns = [...new Set([...named.filter((name) => keys.includes(name)), ...keys])];
  return { ...args, columns, rows: records.map((row) => columns.map((column) => row[column] ?? null)) };
}

/** Joins several values for one cell, such as the options of a multiple choice. Anything else stays as it is. */
export function withListAsText(value: unknown): unknown {
  return Array.isArray(value) && value.every(isExactScalar) ? value.join(", ") : value;
}

/** False for a whole number that JSON may have rounded, such as a long id. */
export function isExactScalar(value: unknown): value is string | number | boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return typeof value === "string" || typeof value === "boolean";
}

/** Runs the query, if there is one, or else checks the given rows. Secrets are not masked yet. */
export async function readRows(
  { columns, rows = [], sources = [], query }: RowsArgs,
  turn: TurnContext,
): Promise<Rows> {
  const named = columns?.length ? columns : undefined;
  if (query === undefined) return { columns: named, rows: checkedRows(rows, named), notes: [] };
  if (rows.length > 0) throw new ToolError("Give either rows or a query, and not both.");
  const result = await queryRows({ sources, query }, turn);
  if (named && named.length !== result.columns.length)
    throw new ToolError(`The query gives ${result.columns.length} columns, and ${named.length} are named.`);
  return {
    columns: named ?? result.columns.map(({ name }) => name),
    kinds: result.columns.map(({ kind }) => kind),
    rows: result.rows,
    notes: result.notes,
  };
}

function checkedRows(all: Cell[][], header: string[] | undefined): Cell[][] {
  // Models often repeat the header as the first row.
  const repeatsHeader = JSON.stringify(all[0]?.map(textOfCell)) === JSON.stringify(header);
  const rows = repeatsHeader ? all.slice(1) : all;
  for (const [at, row] of rows.entries()) {
    if (header && row.length !== header.length)
      throw new ToolError(
        `Row ${at + 1} has ${row.length} values for ${header.length} columns. Write null for a blank.`,
      );
    if (!row.every((each) => each === null || isExactScalar(each)))
      throw new ToolError(
        `Row ${at + 1} has a number with too many digits to stay exact. Give it as a string.`,
      );
  }
  return rows;
}

export function textOfCell(value: Cell): string {
  return String(value ?? "");
}
