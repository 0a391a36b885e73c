// Finds the rows that break down the row above, such as 其中：华东, which a query would count twice.
import type { Cell } from "../../../runtime/extensions/tables.js";
import type { Row } from "./cells.js";
import { amountOf, isSameAmount } from "./numbers.js";

const OF_WHICH = /^[-–—(（\s]*(?:其中|of which)(?:[:：,，)）\s]|$)/i;
const SERIAL_NAME = /^(?:序号|行次|no\.?|#)$/i;
const FOLLOWERS_MAX = 50;

export interface Breakdowns {
  /** All but the `parts`. */
  rows: Row[];
  parts: Row[];
  /** Rows of data that may be parts. */
  doubtful: Row[];
}

export function findBreakdowns(
  all: readonly Row[],
  names: readonly string[],
  isTotal: (row: Row) => boolean,
): Breakdowns {
  const found: Breakdowns = { rows: [], parts: [], doubtful: [] };
  for (let at = 0, whole; (whole = all[at]);) {
    const start = at + 1;
    let end = start;
    while (isPart(all[end], whole, names)) end++;
    found.rows.push(whole);
    at = end;
    if (end === start) continue;

    // Often only the first part has the label, so the rows that complete the sum are parts too.
    const figures = figuresOf(whole, names);
    const marked = all.slice(start, end);
    const next = all.slice(end, end + FOLLOWERS_MAX);
    const count = countToComplete(figures, marked, next);
    // Under a total that heads the table, the parts are all the data that there is.
    if (start === 1 && isTotal(whole) && end + (count ?? NaN) === all.length)
      return { rows: [...all], parts: [], doubtful: [] };
    for (const row of marked) found.parts.push(row);
    const followers = next.slice(0, count ?? 0);
    // One figure in one row may complete the sum by chance.
    if (followers.length * figures.length === 1 && !isTotal(whole)) found.doubtful.push(...followers);
    else {
      found.parts.push(...followers);
      at += followers.length;
    }
  }
  return found;
}

export function isPartLabel(cell: Cell = null): boolean {
  return typeof cell === "string" && OF_WHICH.test(cell);
}

/** After a name or a figure of the row's own, 其中 only starts a remark. */
function isPart(row: Row | undefined, whole: Row, names: readonly string[]): boolean {
  const cells = row?.cells ?? [];
  const column = cells.findIndex(
    (cell, at) => isPartLabel(cell) || (cell !== null && cell !== whole.cells[at] && !isSerial(names[at])),
  );
  if (!isPartLabel(cells[column])) return false;
  const isFirst = cells.slice(0, column).every((cell, at) => cell === null || isSerial(names[at]));
  return isFirst || cells.slice(column + 1).some((cell) => amountOf(cell) !== 0);
}

function isSerial(name = ""): boolean {
  return SERIAL_NAME.test(name);
}

interface Figure {
  column: number;
  value: number;
}

function figuresOf({ cells }: Row, names: readonly string[]): Figure[] {
  return cells
    .map((cell, column) => ({ column, value: amountOf(cell) }))
    .filter(({ column, value }) => value !== 0 && !isSerial(names[column]));
}

/** How many of the `next` rows it takes, with the `parts`, to reach every figure. Undefined if no number does. */
function countToComplete(figures: Figure[], parts: readonly Row[], next: readonly Row[]): number | undefined {
  const sumOf = (rows: readonly Row[], column: number): number =>
    rows.reduce((sum, { cells }) => sum + amountOf(cells[column] ?? null), 0);
  const sums = figures.map((figure) => ({ ...figure, sum: sumOf(parts, figure.column) }));
  for (let count = 0; count <= next.length; count++) {
    if (sums.every(({ sum, value }) => isSameAmount(sum, value))) return count;
    if (sums.some(({ sum, value }) => Math.abs(sum) > Math.abs(value))) break;
    for (const each of sums) each.sum += sumOf(next.slice(count, count + 1), each.column);
  }
  return undefined;
}
