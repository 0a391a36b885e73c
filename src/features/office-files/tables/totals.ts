// Finds the rows that sum up other rows, which a query would count twice.
import type { Cell } from "../../../runtime/extensions/tables.js";
import { findBreakdowns } from "./breakdowns.js";
import { isIdName, kindOf, listRows, type Row, textOfRow } from "./cells.js";
import { amountOf, isSameAmount } from "./numbers.js";

const CHINESE = "合计|总计|小计|共计|合計|總計|小計";
const OTHERS = "汇总|总和|总额|总数|总金额|累计|求和|(?:grand|sub)?-?totals?|sum|平均值?|average";
const SURE = new RegExp(`^(?:${CHINESE}|(?:grand|sub)-?total)$`);
const EXACT = new RegExp(`^(?:${CHINESE}|${OTHERS})$`);
const CHINESE_AFFIX = new RegExp(`^(?:${CHINESE})|(?:${CHINESE})$`);
const OTHER_AFFIX = /^(?:sub-?)?totals?\b|\b(?:sub-?)?totals?$|(?:汇总|总额|总和|总数|累计)$/i;
const STATISTIC = /^(?:最[大小高低]值|中位数|占比|[同环]比|maximum|minimum|median)$/;
const WHOLE =
  /^(?:全(?:国|部|年|省|市|公司)|[整总]体|所有|总.*[额量数价入出本]|共\d.*|第?[一二三四1-4]季度|[上下]半年|q[1-4]|all|overall)$/;
const ANY_WORD = /[计計总總和均值位比全体有共季半]|total|sum|average|imum|median|all|^q/i;
const LABEL_LENGTH_MAX = 40;
const EARLIER_TOTALS_MAX = 500;
const SUMMARY_ROWS_MAX = 1000; // A longer table is an export, whose first and last rows need no second look.

/** From the surest to the weakest: 合计; Total, which is also a brand; 华东小计; Total East; 最大值; 全国. */
type Label = "sure" | "exact" | "chinese-affix" | "affix" | "statistic" | "whole";

export function isTotalLabel(cell: Cell): boolean {
  const label = labelOf(cell);
  return label !== undefined && !isOftenData(label);
}

function isOftenData(label: Label): boolean {
  return label === "statistic" || label === "whole";
}

function labelOf(cell: Cell): Label | undefined {
  if (typeof cell !== "string" || cell.length > LABEL_LENGTH_MAX || !ANY_WORD.test(cell)) return undefined;
  const text = cell
    .normalize("NFKC")
    .replace(/\(.*\)|:.*|[*【】[\]]/g, "")
    .trim();
  const word = text.replace(/\s/g, "").toLowerCase();
  if (EXACT.test(word)) return SURE.test(word) ? "sure" : "exact";
  // Excel's own subtotals have the space, and a task such as 数据汇总 has none.
  if (CHINESE_AFFIX.test(word) || text.endsWith(" 汇总")) return "chinese-affix";
  if (OTHER_AFFIX.test(text)) return "affix";
  return STATISTIC.test(word) ? "statistic" : WHOLE.test(word) ? "whole" : undefined;
}

function labelOfRow({ cells }: Row): Label | undefined {
  let weak: Label | undefined;
  for (const cell of cells) {
    const label = labelOf(cell);
    if (label && !isOftenData(label)) return label;
    weak ??= label;
  }
  return weak;
}

interface Sorted {
  rows: Row[];
  totals: Row[];
  /** Totals whose figures are not the sums. */
  unequal: Row[];
  /** Rows of data that may be totals. */
  doubtful: Row[];
}

/** Also leaves out the breakdowns of a row, and does so first, since a total does not count them. */
export function withoutTotals(
  given: readonly Row[],
  names: readonly string[],
): { rows: Row[]; notes: string[] } {
  const breakdowns = findBreakdowns(given, names, (row) => labelOfRow(row) !== undefined);
  const all = breakdowns.rows;
  const describing = describingColumns(all, names);
  let sorted = sortRows(all, describing, "anywhere");
  // Unless all rows of only numbers add up, their empty cells mean "as above", and a match is chance.
  const isBlank = (row: Row): boolean => emptyIn(row, describing) === describing.length;
  if (sorted.totals.some(isBlank) && sorted.rows.some(isBlank)) sorted = sortRows(all, describing, "last");
  const { rows, totals, unequal, doubtful } = sorted;
  const note = (listed: Row[], words: string): string[] =>
    listed.length === 0 ? [] : [`${words}: ${listRows(listed)}.`];
  const partNotes = [
    ...note(breakdowns.parts, "Left out as parts of the row above them"),
    ...note(breakdowns.doubtful, "Kept as data, although they may be further parts"),
  ];
  // A sheet of nothing but totals has no rows for them to repeat.
  if (rows.length === 0) return { rows: all, notes: partNotes };
  return {
    rows,
    notes: [
      ...note(totals, "Left out as totals"),
      ...note(unequal, "Of those, these do not equal the sum of the rows above"),
      ...note(doubtful, "Kept as data, although they may be totals"),
      ...partNotes,
    ],
  };
}

/**
 * A label alone can mislead, so a doubtful row is a total only if its numbers or its empty cells say so too.
 * `unlabelled` is where a row of only numbers can be one.
 */
function sortRows(all: readonly Row[], describing: number[], unlabelled: "anywhere" | "last"): Sorted {
  const sorted: Sorted = { rows: [], totals: [], unequal: [], doubtful: [] };
  const { rows, totals, unequal, doubtful } = sorted;
  const sums = new Sums(rows);
  let [sinceTotal, areWholesData] = [0, false];
  for (const [at, row] of all.entries()) {
    const label = labelOfRow(row);
    const isLast = at === all.length - 1;
    const empty = emptyIn(row, describing);
    const isBlank = empty > 0 && empty === describing.length && (isLast || unlabelled === "anywhere");
    const isCompared = label
      ? label !== "whole" || !areWholesData
      : rows.length > 1 && (isBlank || (isLast && all.length <= SUMMARY_ROWS_MAX));
    if (!isCompared) {
      rows.push(row);
      sinceTotal++;
      continue;
    }
    const { matches, numbers } = sums.compare(row);
    const addsUp = matches > 0 && (empty > 0 || (matches === numbers && rows.length > 1));
    const isTotal = {
      // In a remark's column, 合计 is just a word.
      sure: matches > 0 || empty > 0 || row.cells.slice(0, 3).some((cell) => labelOf(cell) === "sure"),
      exact: matches > 0 || empty > 0 || (describing.length <= 1 && (isLast || at === 0)),
      "chinese-affix": (matches > 0 && (empty > 0 || matches === numbers)) || (empty > 0 && sinceTotal > 0),
      affix: addsUp,
      statistic: at > 0 && sinceTotal === 0,
      whole: addsUp && rows.length > 1,
      none: matches > 0 && (isBlank || (empty > 0 && matches === numbers && rows.length > 2)),
    }[label ?? "none"];
    sinceTotal = isTotal ? 0 : sinceTotal + 1;
    if (isTotal) {
      totals.push(row);
      const isSum = label !== "statistic" && !/平均|average/i.test(textOfRow(row));
      if (isSum && matches === 0 && numbers > 0 && rows.length > 0) unequal.push(row);
      sums.markTotal();
      continue;
    }
    const isDoubtful = label ? !isOftenData(label) : (isBlank && isLast) || (addsUp && rows.length > 2);
    if (isDoubtful) doubtful.push(row);
    // In a table by quarter, Q3 may happen to equal Q1 plus Q2.
    areWholesData ||= label === "whole";
    rows.push(row);
  }
  return rows.length > 2 && rows.length <= SUMMARY_ROWS_MAX ? withTotalOnTop(sorted, describing) : sorted;
}

/** Statistics often start with the whole, such as 全国 above the provinces. */
function withTotalOnTop(sorted: Sorted, describing: number[]): Sorted {
  const [first, ...rest] = sorted.rows as [Row, ...Row[]];
  const { matches, numbers } = new Sums(rest).compare(first);
  const empty = emptyIn(first, describing);
  if (matches === 0 || (matches < numbers && empty === 0)) return sorted;
  const doubtful = sorted.doubtful.filter((row) => row !== first);
  const isNamed = labelOfRow(first) !== undefined && labelOfRow(rest[0] as Row) === undefined;
  if (isNamed || (empty > 0 && matches === numbers && rest.length > 2))
    return { ...sorted, rows: rest, totals: [first, ...sorted.totals], doubtful };
  return rest.length > 2 ? { ...sorted, doubtful: [first, ...doubtful] } : sorted;
}

function emptyIn({ cells }: Row, columns: readonly number[]): number {
  return columns.reduce((count, column) => count + Number((cells[column] ?? null) === null), 0);
}

/** The columns that say what a row is about, and that nearly every row of data fills. */
function describingColumns(rows: readonly Row[], names: readonly string[]): number[] {
  const candidates = rows
    .slice(0, Math.min(rows.length - 1, 100))
    .filter(({ cells }) => !cells.some((cell) => isTotalLabel(cell)));
  const worded = candidates.filter(({ cells }) => cells.some((cell) => /label|date/.test(kindOf(cell))));
  const sample = worded.length > candidates.length / 2 ? worded : candidates;
  return (sample[0]?.cells ?? []).flatMap((_, column) => {
    const isId = isIdName(names[column] ?? "");
    const kinds = sample.map(({ cells }) => kindOf(cells[column]));
    const count = kinds.filter((kind) => kind !== "empty" && (isId || kind !== "number")).length;
    return count >= sample.length * 0.9 ? column : [];
  });
}

/** The running sums of each column, which are worked out only once a row needs them. */
class Sums {
  #sums: number[] = [];
  #counted = 0;
  /** The sums at the start, and at the latest totals: a total covers the rows since one of those. */
  readonly #marks: number[][] = [[]];

  constructor(private readonly rows: readonly Row[]) {}

  /** How many of the row's numbers equal the sum of a run of rows that ends here. */
  compare({ cells }: Row): { matches: number; numbers: number } {
    this.#catchUp();
    const numbers = cells.flatMap((cell, column) => {
      const value = amountOf(cell);
      return value === 0 ? [] : { value, column };
    });
    const matches = numbers.filter(({ value, column }) =>
      this.#marks.some((mark) => {
        const sum = (this.#sums[column] ?? 0) - (mark[column] ?? 0);
        return isSameAmount(sum, value);
      }),
    );
    return { matches: matches.length, numbers: numbers.length };
  }

  markTotal(): void {
    if (this.#marks.push([...this.#sums]) > EARLIER_TOTALS_MAX) this.#marks.splice(1, 1);
  }

  #catchUp(): void {
    for (const { cells } of this.rows.slice(this.#counted))
      for (const [column, cell] of cells.entries())
        this.#sums[column] = (this.#sums[column] ?? 0) + amountOf(cell);
    this.#counted = this.rows.length;
  }
}
