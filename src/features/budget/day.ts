import { z } from "zod";
import type { Limits } from "../../core/limits.js";
import type { DocumentKind } from "../../store/store.js";
import type { Ms } from "../../support/clock.js";
import { localTime } from "../../support/time.js";

/** Stands for the whole crew where a cap is otherwise a person's union_id. */
export const WHOLE_CREW = "crew";

/** Stands in a row for a chat that has been deleted. */
export const DELETED_CHATS = "deleted";

/** `cached` is a part of `input`. `total` can exceed the other counts, since some providers add reasoning only there. */
const spendSchema = z.object({
  chat: z.string(),
  /** The requester's union_id. A foreign bot counts as a person. */
  person: z.string(),
  model: z.string(),
  input: z.number(),
  output: z.number(),
  cached: z.number(),
  total: z.number(),
});
export type Spend = z.infer<typeof spendSchema>;

const daySchema = z.object({
  /** One row for each chat, person and model. */
  rows: z.array(spendSchema),
  /** By union_id. */
  names: z.record(z.string(), z.string()),
  /** Whose caps an admin has lifted. */
  lifted: z.array(z.string()),
  /** For each process, the number of its last entry that is in `rows`. */
  added: z.record(z.string(), z.number()),
});
export type Day = z.infer<typeof daySchema>;

/** What the crew has spent on one day. It is stored under `CREW_CHAT`, with the date as its key. */
export const SPEND: DocumentKind<Day> = {
  name: "spend",
  schema: daySchema,
  empty: () => ({ rows: [], names: {}, lifted: [], added: {} }),
};

/** One spending of a process, which numbers them in order. */
export interface Entry {
  number: number;
  date: string;
  name: string;
  spend: Spend;
}

/** Such as 2030-01-07. */
export function dateOf(at: Ms, timezone: string): string {
  return localTime(at, timezone).split(" ")[1] ?? "";
}

/** Adds the entries that the day does not hold yet, so a write whose outcome is unknown can be repeated. */
export function withEntries(day: Day, writer: string, entries: readonly Entry[]): Day {
  let last = day.added[writer] ?? 0;
  if (entries.every(({ number }) => number <= last)) return day;
  const [rows, names] = [[...day.rows], { ...day.names }];
  for (const { number, name, spend } of entries) {
    if (number <= last) continue;
    last = number;
    names[spend.person] = name;
    addRow(rows, spend);
  }
  return { ...day, rows, names, added: { ...day.added, [writer]: last } };
}

/** The chat's tokens stay, since the caps count them. Its id goes, and so do the names of those who spent only there. */
export function withoutChat(day: Day, deleted: string): Day {
  if (!day.rows.some(({ chat }) => chat === deleted)) return day;
  const rows: Spend[] = [];
  for (const row of day.rows) addRow(rows, row.chat === deleted ? { ...row, chat: DELETED_CHATS } : row);
  const named = new Set(rows.filter(({ chat }) => chat !== DELETED_CHATS).map(({ person }) => person));
  const names = Object.entries(day.names).filter(([person]) => named.has(person));
  return { ...day, rows, names: Object.fromEntries(names) };
}

function addRow(rows: Spend[], spend: Spend): void {
  const at = rows.findIndex(
    ({ chat, person, model }) => chat === spend.chat && person === spend.person && model === spend.model,
  );
  const row = rows[at];
  if (row) rows[at] = sum(row, spend);
  else rows.push(spend);
}

function sum(row: Spend, { input, output, cached, total }: Spend): Spend {
  return {
    ...row,
    input: row.input + input,
    output: row.output + output,
    cached: row.cached + cached,
    total: row.total + total,
  };
}

export interface Cap {
  /** A union_id, or `WHOLE_CREW`. */
  of: string;
  setting: "tokensPerPersonPerDay" | "tokensPerDay";
  limit: number;
  spent: number;
  isLifted: boolean;
}

/** The two caps that a person's request falls under: their own, and the crew's. */
export function capsOf(day: Day, person: string, limits: Limits): Cap[] {
  const capOf = (of: string, setting: Cap["setting"]): Cap => ({
    of,
    setting,
    limit: limits[setting],
    spent: day.rows.reduce((total, row) => total + (covers(of, row.person) ? row.total : 0), 0),
    isLifted: day.lifted.includes(of),
  });
  return [capOf(person, "tokensPerPersonPerDay"), capOf(WHOLE_CREW, "tokensPerDay")];
}

export function covers(of: Cap["of"], person: string): boolean {
  return of === WHOLE_CREW || of === person;
}
