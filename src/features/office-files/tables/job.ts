// The job that runs one query, in a database that holds only the tables that it was given.
import type { QueryResult, TableNote, Workbook } from "../../../runtime/extensions/tables.js";
import { clip, messageOf } from "../../../support/text.js";
import { describeTables, notesOf, signatureOf } from "./describe.js";
import { rawNameOf, type Table, tablesOf } from "./table.js";
import { identifier } from "./text.js";

const ERROR_LENGTH_MAX = 8000;

interface Input {
  /** Each with the JSON of its workbooks. */
  sources: { source: string; json: string }[];
  /** Empty to describe the tables. */
  query: string;
  rowsMax: number;
  timezone: string;
}

export interface Answer extends QueryResult {
  /** Of the whole result, counted to just past the limit on rows. */
  rowCount: number;
  /** For an empty query: the tables, described. */
  listing?: string;
}

export async function run({ sources, query, rowsMax, timezone }: Input): Promise<Answer | { error: string }> {
  const taken = new Set<string>();
  const found = sources.map(({ source, json }) => ({
    source,
    tables: tablesOf(JSON.parse(json) as Workbook[], timezone, taken),
  }));
  if (query === "") {
    const listing = found
      .map(({ source, tables }) => `${source}:\n${describeTables(tables) || "It is empty."}`)
      .join("\n");
    return { columns: [], rows: [], rowCount: 0, notes: [], listing };
  }

  const all = found.flatMap(({ tables }) => tables);
  const words = new Set(query.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
  const isNamed = (name: string): boolean => words.has(name.toLowerCase());
  const named = all.filter(({ name }) => isNamed(name));
  const raw = all.filter((table) => isNamed(rawNameOf(table))).map((table) => table.raw());
  // Two sources may want the same name, so the result says which table came from which.
  const notes = found.flatMap(({ source, tables }) =>
    tables.filter((table) => named.includes(table)).map((table) => noteOn(table, source)),
  );
  const { select } = await import("./database.js");
  try {
    const result = await select(query, [...named, ...raw], rowsMax, timezone);
    return { ...result, notes };
  } catch (error) {
    const listed = all.map((table) => `${identifier(table.name)}: ${signatureOf(table)}`);
    return { error: clip([messageOf(error), "The tables:", ...listed].join("\n"), ERROR_LENGTH_MAX) };
  }
}

function noteOn(table: Table, source: string): TableNote {
  const origin = `${identifier(table.name)} has ${table.rowCount} rows, from ${source}.`;
  return { table: table.name, text: [origin, ...notesOf(table)].join("\n") };
}
