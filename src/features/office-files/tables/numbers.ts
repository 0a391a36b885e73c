// Numbers as people type them. They stay decimal text throughout, so that no digit is lost to floating point.
import type { Cell } from "../../../runtime/extensions/tables.js";

const CURRENCY = "[¥$€£]|(?:US|HK)\\$|RMB|CNY|USD|EUR|HKD|JPY|GBP";
const UNIT =
  "元|块|美元|港元|港币|欧元|日元|个|件|台|人|次|天|小时|分钟|箱|吨|公斤|千克|克|斤|米|公里|" +
  "kg|mg|g|km|cm|mm|m|ml|l|ms|s|min|h|hz|kwh|mb|gb|pcs";
const TYPED = new RegExp(
  `^(?<before>[-+(]?) ?(?<currency>${CURRENCY})? ?(?<inside>[-+(]?)(?<digits>[\\d.,][\\d.,' ]*?)(?:e(?<exponent>[-+]?\\d{1,3}))?` +
    ` ?(?<scale>万亿|千万|百万|万|亿|千|%|‰)? ?(?<unit>${CURRENCY}|${UNIT})?(?<after>[-)]?)$`,
  "i",
);
const PLAIN = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const GROUPED = /^-?[1-9]\d{0,2}(?:,\d{3})+\.\d+$/; // With PLAIN, it spares most cells the slow TYPED.
const WITH_POINT = /^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d{0,3}(?:,\d{4})+)(?:\.\d+)?$/;
const WITH_COMMA = /^(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?$/;
const POWERS = new Map(Object.entries({ 万亿: 12, 亿: 8, 千万: 7, 百万: 6, 万: 4, 千: 3, "%": -2, "‰": -3 }));
const SAME_UNITS = new Map(
  Object.entries({
    元: "¥",
    块: "¥",
    rmb: "¥",
    cny: "¥",
    usd: "$",
    us$: "$",
    美元: "$",
    eur: "€",
    欧元: "€",
  }),
);

export interface TypedNumber {
  /** Its value if the point is the decimal mark, and if the comma is. `1,234` has both. */
  point: string | undefined;
  comma: string | undefined;
  /** Such as 万 or %. The values have it applied. */
  scale?: string;
  unit?: string;
  inBrackets?: boolean;
}

export function parseNumber(cell: string | number): TypedNumber | undefined {
  if (typeof cell === "number") {
    const text = String(cell);
    const at = text.indexOf("e");
    const value = at === -1 ? text : shifted(text.slice(0, at), Number(text.slice(at + 1)));
    return { point: value, comma: value };
  }
  if (PLAIN.test(cell) && !/\.\d{3}$/.test(cell))
    return { point: cell, comma: cell.includes(".") ? undefined : cell };
  if (GROUPED.test(cell)) return { point: cell.replaceAll(",", ""), comma: undefined };
  if (cell.length > 50 || !/[\d０-９]/.test(cell)) return undefined;
  const typed = TYPED.exec(cell.normalize("NFKC").replace(/[−–—]/g, "-").replaceAll("’", "'"))?.groups;
  if (typed === undefined) return undefined;
  const { before = "", currency, inside = "", digits = "", exponent = "0", scale, after = "" } = typed;
  const signs = before + inside + after;
  if (!["", "+", "-", "()"].includes(signs)) return undefined;
  const sign = signs === "-" || signs === "()" ? "-" : "";
  const power = Number(exponent) + (POWERS.get(scale ?? "") ?? 0);
  const point = WITH_POINT.test(digits) ? shifted(sign + digits.replace(/[,' ]/g, ""), power) : undefined;
  const comma = WITH_COMMA.test(digits)
    ? shifted(sign + digits.replace(/[.' ]/g, "").replace(",", "."), power)
    : undefined;
  const unit = (currency ?? typed["unit"])?.toLowerCase();
  if (point === undefined && comma === undefined) return undefined;
  return { point, comma, scale, unit: SAME_UNITS.get(unit ?? "") ?? unit, inBrackets: signs === "()" };
}

/** A decimal number times a power of ten. */
export function shifted(decimal: string, power: number): string {
  const sign = decimal.startsWith("-") ? "-" : "";
  const [whole = "", fraction = ""] = decimal.slice(sign.length).split(".");
  const at = whole.length + power;
  const digits = "0".repeat(Math.max(-at, 0)) + (whole + fraction).padEnd(at, "0");
  const [left, right] = [digits.slice(0, Math.max(at, 0)), digits.slice(Math.max(at, 0))];
  return `${sign}${left.replace(/^0+/, "") || "0"}${right && `.${right}`}`;
}

/** The power of ten that a scale such as 万 stands for. */
export function powerOf(scale: string): number {
  return POWERS.get(scale) ?? 0;
}

/** 0 for a cell that is no number. */
export function amountOf(cell: Cell): number {
  if (typeof cell === "number") return cell;
  const typed = typeof cell === "string" ? parseNumber(cell) : undefined;
  return Number(typed?.point ?? typed?.comma ?? 0);
}

/** Allows for a sum that was rounded to cents. */
export function isSameAmount(sum: number, value: number): boolean {
  return Math.abs(sum - value) < 0.006 + Math.abs(value) * 1e-10;
}
