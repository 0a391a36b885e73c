// What features exchange to supply tables to SQL, and to use the rows of a query.

/** A date is text, such as "2026-07-01" or "2026-07-01 08:30:00". Text such as "1,234.50" may stay as typed. */
export type Cell = string | number | boolean | null;

/** Rows and columns count from 0, and both ends are included. The value is in the top left cell. */
export interface MergedRange {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** Cells as people typed them, from the sheet's first row. The header, totals and types are found later. */
export interface Sheet {
  name: string;
  rows: Cell[][];
  merges?: MergedRange[];
  /** The first row holds the field names and every other row is a record, as in a database. */
  isRecords?: boolean;
  /** What a model must know about the cells, in English. It joins the notes on how the table was read. */
  notes?: string[];
}

/** Its table is called `name` in SQL. With several sheets, each is called `<name>_<sheet's name>`. */
export interface Workbook {
  name: string;
  sheets: Sheet[];
}

export interface Query {
  /** Paths of attachments and workspace files, and references that a feature's `workbook` knows. */
  sources: string[];
  /** One SELECT statement. */
  query: string;
}

export interface QueryResult {
  columns: { name: string; kind: "number" | "date" | "timestamp" | "boolean" | "text" }[];
  /** Exact text, by the column's kind: "-1234.50", "2026-07-01", "2026-07-01 08:30:00" or "true". */
  rows: (string | null)[][];
  /** Pass them through `unseenNotes` into the tool's result. */
  notes: TableNote[];
}

/** How a table was read, for the model. It quotes cells, so it is outside text. */
export interface TableNote {
  table: string;
  text: string;
}
