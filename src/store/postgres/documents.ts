import { z } from "zod";
import type { ChatId } from "../../core/state.js";
import { decode, type Decoded, encodeChecked } from "../format.js";
import { escapeId, unescapeId } from "../names.js";
import { type DamagedPart, type DocumentKind, unlessNewer } from "../store.js";
import type { Query } from "./connection.js";
import { partOf, setAside } from "./damage.js";
import type { Database } from "./database.js";
import { lockRow } from "./rows.js";

/** A row that was made only to be locked has no value. */
type Row = { value: string | null };

const SCANNED_AT_ONCE = 200;

const WHERE = "where chat = $1 and kind = $2 and key = $3";
const ROW = {
  select: `select value from crew_documents ${WHERE}`,
  insert: "insert into crew_documents (chat, kind, key) values ($1, $2, $3)",
};

export async function documentKeys(query: Query, chat: ChatId, kind: string): Promise<string[]> {
  const select = "select key from crew_documents where chat = $1 and kind = $2 and value is not null";
  const rows = await query<{ key: string }>(select, [chat, kind].map(escapeId));
  return rows.flatMap(({ key }) => unescapeId(key) ?? []);
}

export async function readDocument<T>(
  database: Database,
  chat: ChatId,
  kind: DocumentKind<T>,
  key: string,
): Promise<T> {
  const names = [chat, kind.name, key].map(escapeId);
  const [row] = await database.query<Row>(ROW.select, names);
  const found = valueOf(names, kind, row);
  return "data" in found ? found.data : updateDocument(database, chat, kind, key, (current) => current);
}

export function updateDocument<T>(
  database: Database,
  chat: ChatId,
  kind: DocumentKind<T>,
  key: string,
  change: (current: T) => T,
): Promise<T> {
  const names = [chat, kind.name, key].map(escapeId);
  return database.transaction(async (query) => {
    const row = await lockRow<Row>(query, ROW, names);
    const found = valueOf(names, kind, row);
    if ("damage" in found) {
      const part = { chat: escapeId(chat), kind: escapeId(kind.name), key: escapeId(key) };
      const problem = `${whereOf(names)} is damaged (${found.damage})`;
      await setAside(query, database.log, part, { value: row.value ?? "", problem });
      await query(`update crew_documents set value = null ${WHERE}`, names);
    }
    const current = "data" in found ? found.data : kind.empty();
    const next = change(current);
    if (next !== current) {
      const value = encodeChecked(whereOf(names), next, kind.schema);
      await query(`update crew_documents set value = $4 ${WHERE}`, [...names, value]);
    }
    return next;
  });
}

export async function scanDocuments(query: Query): Promise<DamagedPart[]> {
  const found: DamagedPart[] = [];
  for (let after = ["", "", ""]; ;) {
    const rows = await query<{ chat: string; kind: string; key: string; value: string }>(
      `select chat, kind, key, value from crew_documents where (chat, kind, key) > ($1, $2, $3) and value is not null
       order by chat, kind, key limit ${SCANNED_AT_ONCE}`,
      after,
    );
    for (const row of rows) {
      after = [row.chat, row.kind, row.key];
      const where = whereOf(after);
      const decoded = await unlessNewer(() => decode(where, row.value, z.unknown()));
      if (decoded && "damage" in decoded) found.push(partOf(row, where));
    }
    if (rows.length < SCANNED_AT_ONCE) return found;
  }
}

function valueOf<T>(names: string[], kind: DocumentKind<T>, row: Row | undefined): Decoded<T> {
  if (row === undefined || row.value === null) return { data: kind.empty() };
  return decode(whereOf(names), row.value, kind.schema);
}

function whereOf(names: string[]): string {
  return `The row (${names.join(", ")}) of crew_documents`;
}
