// Gives a column its SQL type, by what most of its cells are.
import type { Cell } from "../../../runtime/extensions/tables.js";
import { foldName } from "../../../support/text.js";
import { isIdName, isMissing } from "./cells.js";
import { dayOf, parseDate, serialToText, type TypedDate } from "./dates.js";
import { parseNumber, powerOf, shifted, type TypedNumber } from "./numbers.js";
import { quoted, some } from "./text.js";

const TYPED_SHARE_MIN = 0.66; // Of the cells that are not empty. The others become NULL, and a note lists them.
const HOPELESS_COUNT = 1000; // With this many more cells against a type than for it, the rest are not tried.
const REMEMBERED_MAX = 5000;
const SCALE_MAX = 10;
const WHOLE_DIGITS_MAX = 24;
const CATEGORIES_MAX = 200;
const DATE_NAME = /日期|生日|(?:时间|[账期止]日)$|(?<![a-z])date(?![a-z])|^day$|_(?:at|on)$/i;
const MONTH_NAME = /月份|年月|期间|版本|month|period|version/i;
const SERIALS = { min: 20_000, max: 73_050 }; // The years 1954 to 2099.

export interface Column {
  name: string;
  type: string;
  /** As text that DuckDB casts to the type. */
  values: (string | null)[];
  notes: string[];
}

export interface RawColumn {
  name: string;
  cells: Cell[];
  /** The spreadsheet's number of each row. */
  rowNumbers: readonly number[];
  timezone: string;
  /** The decimal mark of the table's other cells, for a column whose own cells fit both. */
  usualMark: DecimalMark;
}

type DecimalMark = "point" | "comma";

/** The mark that more of these numbers need. Undefined if they all fit both. */
export function decimalMarkOf(numbers: readonly (TypedNumber | undefined)[]): DecimalMark | undefined {
  const pointOnly = numbers.filter((number) => number && number.comma === undefined).length;
  const commaOnly = numbers.filter((number) => number && number.point === undefined).length;
  return commaOnly > pointOnly ? "comma" : pointOnly > 0 ? "point" : undefined;
}

type Typed = Omit<Column, "name">;

export function typeColumn(raw: RawColumn): Column {
  const { type, values, notes } = asBooleans(raw) ?? asDates(raw) ?? asNumbers(raw) ?? asText(raw);
  return {
    name: raw.name,
    type,
    values,
    notes: [...new Set(notes)].map((note) => `${quoted(raw.name)}: ${note}`),
  };
}

/** Each cell parsed, or undefined if too few can be. Tables repeat their values, so each is parsed once. */
function parseAll<T>(
  cells: readonly Cell[],
  parse: (cell: string | number) => T | undefined,
): (T | undefined)[] | undefined {
  const known = new Map<Cell, T | undefined>();
  const parsed: (T | undefined)[] = [];
  let [good, bad] = [0, 0];
  for (const cell of cells) {
    let value = known.get(cell);
    if (value === undefined && cell !== null && typeof cell !== "boolean") {
      value = parse(cell);
      if (known.size < REMEMBERED_MAX) known.set(cell, value);
    }
    parsed.push(value);
    if (value !== undefined) good++;
    else if (cell !== null && !isMissing(cell) && ++bad > good + HOPELESS_COUNT) return undefined;
  }
  return good > 0 && good >= (good + bad) * TYPED_SHARE_MIN ? parsed : undefined;
}

function nullNotes(
  { cells, rowNumbers }: RawColumn,
  values: readonly (string | null)[],
  what: string,
): string[] {
  const lost: number[] = [];
  for (let at = values.indexOf(null); at !== -1; at = values.indexOf(null, at + 1))
    if (cells[at] !== null) lost.push(at);
  // Marks such as "-" come last, so that they do not crowd out the cells that may hold a value.
  const sorted = lost.toSorted(
    (a, b) => Number(isMissing(cells[a] ?? null)) - Number(isMissing(cells[b] ?? null)),
  );
  const listed = some(sorted, (at) => `row ${rowNumbers[at]} ${quoted(cells[at] ?? null)}`);
  return lost.length === 0
    ? []
    : [`cells that are not ${what} are NULL, so results leave them out: ${listed}.`];
}

function asBooleans({ cells }: RawColumn): Typed | undefined {
  if (!cells.every((cell) => cell === null || /^(?:true|false)$/i.test(String(cell)))) return undefined;
  if (cells.every((cell) => cell === null)) return undefined;
  return {
    type: "BOOLEAN",
    values: cells.map((cell) => (cell === null ? null : String(cell).toLowerCase())),
    notes: [],
  };
}

function asDates(raw: RawColumn): Typed | undefined {
  const { name, cells, timezone } = raw;
  // Amounts can look like serial numbers, so those need a date's name above them, or mostly dates beside them.
  const sample = cells.slice(0, 100).filter((cell) => cell !== null);
  const isDateColumn =
    DATE_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ")) ||
    sample.filter((cell) => parseDate(String(cell), timezone)).length >= sample.length / 2;
  let serial: string | undefined;
  const parsed = parseAll(cells, (cell): TypedDate | undefined => {
    const text = String(cell);
    if (!/^\d+(?:\.\d+)?$/.test(text)) return parseDate(text, timezone);
    if (!isDateColumn) return undefined;
    const isSerial = Number(text) >= SERIALS.min && Number(text) <= SERIALS.max;
    const [, year, month, day] = /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(text) ?? [];
    const value = isSerial ? serialToText(Number(text)) : year && dayOf(year, month, day);
    if (isSerial) serial ??= `${text} is ${value}`;
    return value ? { dayFirst: value, monthFirst: value } : undefined;
  });
  if (parsed === undefined) return undefined;

  const dayFirstOnly = parsed.filter((date) => date && date.monthFirst === undefined).length;
  const monthFirstOnly = parsed.filter((date) => date && date.dayFirst === undefined).length;
  const unclear = parsed.findIndex(
    (date) => date?.dayFirst && date.monthFirst && date.dayFirst !== date.monthFirst,
  );
  const isDayFirst =
    dayFirstOnly === monthFirstOnly ? /^\d+[.-]/.test(String(cells[unclear])) : dayFirstOnly > monthFirstOnly;
  const values = parsed.map((date) => (isDayFirst ? date?.dayFirst : date?.monthFirst) ?? null);
  const example = (at: number): string => `${quoted(cells[at] ?? null)} is read as ${values[at]}`;
  const shortYear = parsed.findIndex((date) => date?.hasShortYear);
  const isGuess = unclear !== -1 && dayFirstOnly > 0 === monthFirstOnly > 0;
  return {
    type: values.some((value) => value !== null && value.length > 10) ? "TIMESTAMP" : "DATE",
    values,
    notes: [
      isGuess && `the order of day and month is ambiguous. ${example(unclear)}.`,
      !isGuess && shortYear !== -1 && `the year is taken to come last. ${example(shortYear)}.`,
      serial !== undefined && `numbers are read as a spreadsheet's dates: ${serial}.`,
      parsed.some((date) => date?.isConverted) && `times with an offset are converted to ${timezone}.`,
      ...nullNotes(raw, values, "dates"),
    ].filter((note) => note !== false),
  };
}

function asNumbers(raw: RawColumn): Typed | undefined {
  const { name, cells } = raw;
  const parsed = parseAll(cells, parseNumber);
  if (parsed === undefined || holdsIds(raw, parsed)) return undefined;
  const units = [...new Set(parsed.map((number) => number?.unit))].filter((unit) => unit !== undefined);
  if (units.length > 1) {
    const note = `it is text, since it mixes the units ${units.join(", ")}, which must not be added up as one.`;
    return { ...asText(raw), notes: [note] };
  }

  const ownMark = decimalMarkOf(parsed);
  const mark = ownMark ?? raw.usualMark;
  const values = parsed.map((number) => {
    const value = number?.[mark];
    // Under the header 金额（万元）, "3万" and "3" are the same amount.
    const isHeaderScale = number?.scale !== undefined && name.includes(number.scale);
    return value && isHeaderScale ? shifted(value, -powerOf(number.scale ?? "")) : (value ?? null);
  });
  const example = (test: (number: TypedNumber) => unknown, words: string): string[] => {
    const at = parsed.findIndex((number, index) => number && values[index] !== null && test(number));
    return at === -1 ? [] : [`${words}${quoted(cells[at] ?? null)} is read as ${values[at]}.`];
  };
  const isScaled = parsed.some((number) => number?.scale);
  return {
    type: numberType(values),
    values,
    notes: [
      ...(ownMark === "point"
        ? []
        : example(({ point, comma }) => point !== comma, `the ${mark} is taken as the decimal mark. `)),
      ...example(({ scale }) => scale, ""),
      ...(isScaled ? example(({ scale, point }) => !scale && Number(point) !== 0, "") : []),
      ...example(({ inBrackets }) => inBrackets, ""),
      ...units.map((unit) => `the unit is ${unit}.`),
      ...nullNotes(raw, values, "numbers"),
    ],
  };
}

/** A number would lose an id's leading zeros, and 2026.10 would equal 2026.1. */
function holdsIds({ name, cells }: RawColumn, parsed: readonly (TypedNumber | undefined)[]): boolean {
  const [isId, isMonth] = [isIdName(name), MONTH_NAME.test(name)];
  return cells.some((cell, at) => {
    if (cell === null || isMissing(cell)) return false;
    if (typeof cell === "string" && /^(?:0\d+|\d{16,}|\d{17}X)$/i.test(cell)) return true;
    if (isId) return parsed[at] === undefined || !/^\d{1,10}(?:\.0+)?$/.test(String(cell));
    return isMonth && /^\d+\.\d+$/.test(String(cell));
  });
}

/** DECIMAL keeps sums of money exact. Digits beyond its scale are the noise of binary fractions, and are rounded. */
function numberType(values: readonly (string | null)[]): string {
  let [whole, scale] = [0, 0];
  for (const value of values) {
    if (value === null) continue;
    const point = value.indexOf(".");
    const places = point === -1 ? 0 : value.length - point - 1;
    whole = Math.max(whole, point === -1 ? value.length : point);
    if (places <= scale) continue;
    if (places > SCALE_MAX && /^-?0\.0{6}/.test(value) && Math.abs(Number(value)) > 1e-11) return "DOUBLE";
    const rounded = places > SCALE_MAX ? Number(value).toFixed(SCALE_MAX) : value;
    scale = Math.max(scale, /\.(\d*?)0*$/.exec(rounded)?.[1]?.length ?? 0);
  }
  if (whole > WHOLE_DIGITS_MAX) return "DOUBLE";
  return scale === 0 && whole < 19 ? "BIGINT" : `DECIMAL(38,${Math.min(scale, SCALE_MAX)})`;
}

function asText({ cells }: RawColumn): Typed {
  const values = cells.map((cell) => (cell === null ? null : String(cell)));
  const distinct = new Set<string>();
  for (const value of values) if (value !== null && distinct.add(value).size > CATEGORIES_MAX) break;
  const spellings = new Map<string, string>();
  const alike = (distinct.size > CATEGORIES_MAX ? [] : [...distinct]).flatMap((value) => {
    const key = foldName(value).replace(/\s|[.。]$/g, "");
    const other = spellings.get(key);
    spellings.set(key, value);
    return other === undefined ? [] : `${quoted(other)} and ${quoted(value)}`;
  });
  const note = `these are spelled differently, and count as different values: ${some(alike, String)}.`;
  return { type: "VARCHAR", values, notes: alike.length > 0 ? [note] : [] };
}
