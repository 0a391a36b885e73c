import { BilingualError } from "../../support/language.js";
import { decode, type Decoded, skipDamaged, type StoredSchema } from "../format.js";
import type { Query } from "./connection.js";

/** For a damaged row that stays in place, such as a run's, without which its request would run again. */
export function dataOrThrow<T>(where: string, found: Decoded<T>): T {
  if ("data" in found) return found.data;
  throw new BilingualError({
    zh: `数据库里有一行数据已损坏（「${where}」）。请从备份恢复，或删除它。`,
    en: `${where} is damaged (${found.damage}). Restore it from a backup, or delete it.`,
  });
}

/** The values of the rows that are not damaged. */
export function decodeRows<T>(table: string, rows: { value: string }[], schema: StoredSchema<T>): T[] {
  return skipDamaged(rows.map(({ value }) => decode(`A row of ${table}`, value, schema)));
}

/** Locks the row that `select` finds, after making it with `insert` if there is none. Both take `values`. */
export async function lockRow<Row>(
  query: Query,
  { select, insert }: { select: string; insert: string },
  values: unknown[],
): Promise<Row> {
  for (;;) {
    const [row] = await query<Row>(`${select} for update`, values);
    if (row) return row;
    await query(`${insert} on conflict do nothing`, values);
  }
}
