// Separates a table's data from what people put between and below it.
import type { MergedRange } from "../../../runtime/extensions/tables.js";
import { isPartLabel } from "./breakdowns.js";
import { filledIn, isIdName, isValue, kindOf, listRows, type Row, textOfRow, valueColumns } from "./cells.js";
import { type Header, isRemark } from "./header.js";
import { columnLetter, quoted, some } from "./text.js";
import { isTotalLabel, withoutTotals } from "./totals.js";

const SAMPLE_ROWS = 100;
const RULE = /^(?:```|:?-{3,}:?|={3,})$/;

export interface Body {
  rows: Row[];
  notes: string[];
  /** The rows of further tables below. */
  rest: Row[];
}

export function findBody(all: readonly Row[], header: Header, merges: readonly MergedRange[]): Body {
  const end = endOfTable(all, header);
  const headerTexts = new Set(header.rows.map(textOfRow));
  const headerStarts = new Set(header.rows.map((row) => filledIn(row)[0]));
  const bands = new Set(merges.flatMap(({ top, left, right }) => (right > left ? top + 1 : [])));
  const isWide = header.names.filter(Boolean).length !== 1;
  const isExtra = (row: Row, at: number, rows: readonly Row[]): boolean => {
    const cells = filledIn(row);
    if (cells.every((cell) => typeof cell === "string" && RULE.test(cell))) return true;
    if (headerStarts.has(cells[0]) && headerTexts.has(textOfRow(row))) return true;
    if (at > 0 && isPartLabel(cells[0])) return false; // Its colon would make it a remark.
    if (!isWide || cells.some((cell) => typeof cell !== "string")) return false;
    if (cells.length > 1) return at >= rows.length - 5 && isSignature(row, header);
    const isApart = row.number > (rows[at - 1]?.number ?? Infinity) + 1 && at >= rows.length - 5;
    return !isValue(cells[0]) && (bands.has(row.number) || isRemark(row) || isApart);
  };

  const [kept, extra]: [Row[], Row[]] = [[], []];
  all.slice(0, end).forEach((row, at, rows) => (isExtra(row, at, rows) ? extra : kept).push(row));
  const { rows, notes } = withoutTotals(kept, header.names);
  if (extra.length > 0) notes.push(`Left out as headings, remarks or repeated headers: ${listRows(extra)}.`);
  notes.push(...fillMerges(rows, merges, header.names));
  const lone =
    header.names.filter(Boolean).length > 2 ? rows.filter((row) => filledIn(row).length === 1) : [];
  if (lone.length > 0) notes.push(`Kept as data, although they have only one cell: ${listRows(lone)}.`);
  return { rows, notes, rest: all.slice(end) };
}

/** Such as "制表人：张三" beside "审核：李四". In a row of data, most cells have no such label. */
function isSignature(row: Row, { names }: Header): boolean {
  const cells = filledIn(row);
  return isRemark(row) && isRemark({ ...row, cells: cells.slice(0, 1) }) && cells.length < names.length;
}

/** Where another table starts: after an empty row, with names above values, and perhaps with a title. */
function endOfTable(rows: readonly Row[], header: Header): number {
  const ownNames = new Set(header.rows.map(textOfRow));
  for (let at = 1; at < rows.length; at++) {
    // A payment provider's statement ends with the names of its sums and a row of them, with no gap.
    const isSummary = at === rows.length - 2 && /^(?:总|total )/i.test(String(rows[at]?.cells[0]));
    if (!isSummary && rows[at]?.number === (rows[at - 1]?.number ?? 0) + 1) continue;
    const top = filledIn(rows[at] as Row).length === 1 ? at + 1 : at;
    const row = rows[top];
    if (row === undefined || ownNames.has(textOfRow(row)) || isRemark(row)) continue;
    const cells = filledIn(row);
    if (cells.length < 2 || cells.some((cell) => kindOf(cell) !== "label")) continue;
    // A row of data with a word for an amount shares a category, such as its department, with other rows.
    const others = [...rows.slice(Math.max(at - SAMPLE_ROWS, 0), at), ...rows.slice(top + 1, top + 4)];
    const isShared = row.cells.some(
      (cell, column) => cell !== null && others.some((other) => other.cells[column] === cell),
    );
    const columns = valueColumns(rows.slice(top + 1, top + 4));
    const namesValues =
      columns.length > 0 && columns.every((column) => kindOf(row.cells[column]) === "label");
    if (namesValues && !isShared && (isSummary || !isTotalLabel(cells[0] ?? null))) return at;
  }
  return rows.length;
}

/** Gives each row the value of the cell that is merged over it. An amount stays in one row, or sums would repeat it. */
function fillMerges(
  rows: readonly Row[],
  merges: readonly MergedRange[],
  names: readonly string[],
): string[] {
  if (merges.length === 0) return [];
  const indexes = new Map(rows.map(({ number }, at) => [number, at]));
  const [repeated, once] = [new Set<string>(), new Set<string>()];
  for (const { top, left, bottom } of merges) {
    const start = indexes.get(top + 1);
    const value = start === undefined ? null : (rows[start]?.cells[left] ?? null);
    if (start === undefined || value === null || bottom === top) continue;
    const name = names[left] || columnLetter(left);
    const isAmount =
      kindOf(value) === "number" && !isIdName(name) && !/^0\d|^\d{16}|^(?:19|20)\d\d$/.test(String(value));
    (isAmount ? once : repeated).add(name);
    if (isAmount) continue;
    for (let at = start + 1, row; (row = rows[at]) && row.number <= bottom + 1; at++) {
      while (row.cells.length <= left) row.cells.push(null);
      row.cells[left] ??= value;
    }
  }
  return [
    ...(repeated.size > 0
      ? [`A merged cell of ${some([...repeated], quoted)} is repeated in each of its rows.`]
      : []),
    ...(once.size > 0 ? [`A merged number of ${some([...once], quoted)} is only in its first row.`] : []),
  ];
}
