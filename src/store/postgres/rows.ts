import type { Decoded } from "../format.js";
import type { Query } from "./connection.js";

/** No crash can damage a row, so one that is damaged has been edited. It stays for whoever did that. */
export function intact<T>(where: string, found: Decoded<T>): T {
  if ("data" in found) return found.data;
  throw new Error(`${where} is damaged (${found.damage}). Restore it from a backup, or delete it.`);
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
