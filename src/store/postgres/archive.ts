import { withoutTexts } from "../../core/erase.js";
import type { ChatId, Run, RunId } from "../../core/state.js";
import { summarize, type Summary } from "../../core/summary.js";
import type { Ms } from "../../support/clock.js";
import { decode, encode, encodeChecked, FORMAT } from "../format.js";
import { STORED_RUN, STORED_SUMMARY } from "../migrations/index.js";
import { messageKey, messageKeys, escapeId } from "../names.js";
import { matches, searchedText } from "../query.js";
import { BadCursorError, type RunPage, type RunQuery } from "../store.js";
import type { Chats } from "./chats.js";
import type { Query } from "./connection.js";
import type { Database } from "./database.js";
import { dataOrThrow, decodeRows } from "./rows.js";

const ERASED_AT_ONCE = 200;
const READ_AT_ONCE = 500;

/** Adds the run, unless it is there. False if it was. */
export async function insertRun(query: Query, run: Run, at: Ms): Promise<boolean> {
  const summary = summarize(run);
  const added = await query(
    `with record as (insert into crew_runs values ($1, $2) on conflict do nothing returning run),
     messages as (insert into crew_messages select unnest($3::text[]), run from record on conflict do nothing),
     summary as (
       insert into crew_summaries (run, at, chat, status, searched, value)
       select run, $4, $5, $6, $7, $8 from record on conflict do nothing
     )
     select from record`,
    [
      escapeId(run.id),
      encodeChecked(`The run ${run.id}`, run, STORED_RUN),
      Object.keys(run.messages).map(messageKey),
      at,
      escapeId(run.place.chat),
      summary.status,
      Buffer.from(searchedText(summary)),
      encode(summary, FORMAT),
    ],
  );
  return added.length > 0;
}

export function archivedRun(query: Query, id: RunId): Promise<Run | undefined> {
  return selectRun(query, "$1", escapeId(id));
}

export async function runByMessage(
  query: Query,
  chat: ChatId | undefined,
  messageId: string,
): Promise<Run | undefined> {
  const which = "(select run from crew_messages where key = any($1) limit 1)";
  const run = await selectRun(query, which, messageKeys(chat, messageId));
  return chat === undefined || run?.place.chat === chat ? run : undefined;
}

async function selectRun(query: Query, which: string, value: string | string[]): Promise<Run | undefined> {
  const select = `select run, value from crew_runs where run = ${which}`;
  const [row] = await query<{ run: string; value: string }>(select, [value]);
  const where = `The run ${row?.run} in crew_runs`;
  return row && dataOrThrow(where, decode(where, row.value, STORED_RUN));
}

export async function eraseTexts(
  database: Database,
  chats: Chats,
  before: Ms,
  first: (run: Summary) => Promise<void>,
): Promise<number> {
  let count = 0;
  const rewritten = new Set<ChatId>();
  for (;;) {
    const rows = await database.query<{ run: string; summary: string; record: string }>(
      `select run, listed.value as summary, recorded.value as record from crew_summaries listed
       join crew_runs recorded using (run) where not erased and at < $1 limit ${ERASED_AT_ONCE}`,
      [Math.ceil(before)],
    );
    if (rows.length === 0) return count;
    for (const row of rows) {
      const [summary] = decodeRows("crew_summaries", [{ value: row.summary }], STORED_SUMMARY);
      const [run] = decodeRows("crew_runs", [{ value: row.record }], STORED_RUN);
      if (summary) {
        await first(summary);
        const { chat } = summary.place;
        if (!rewritten.has(chat)) await chats.rewrite(chat).then(() => rewritten.add(chat));
      }
      const untitled = summary && { ...summary, title: "" };
      await database.transaction((query) =>
        query(
          `with record as (update crew_runs set value = coalesce($2, value) where run = $1)
           update crew_summaries set erased = true, value = $3, searched = $4 where run = $1`,
          [
            row.run,
            run && encodeChecked(`The run ${run.id}`, withoutTexts(run), STORED_RUN),
            untitled ? encode(untitled, FORMAT) : "",
            Buffer.from(untitled ? searchedText(untitled) : ""),
          ],
        ),
      );
      count++;
    }
  }
}

/** A cursor is the `at` and `seq` of the page's first run. */
export async function findRuns(query: Query, wanted: RunQuery): Promise<RunPage> {
  const { text, chat, since = 0, cursor, count } = wanted;
  if (cursor !== undefined && !/^\d{1,16}\.\d{1,16}$/.test(cursor)) throw new BadCursorError();
  const runs: Summary[] = [];
  for (let from = cursor, size = count + 1; ; size = Math.max(size, READ_AT_ONCE)) {
    const [at, seq] = from?.split(".") ?? [];
    const rows = await query<{ cursor: string; value: string }>(
      `select at || '.' || seq as cursor, value from crew_summaries
       where ($1::bigint is null or (at, seq) <= ($1, $2::bigint))
         and ($3::bytea is null or position($3 in searched) > 0) and ($4::text is null or chat = $4)
         and at >= $6
       order by at desc, seq desc limit $5`,
      [
        at,
        seq,
        text === undefined ? null : Buffer.from(text.toLowerCase()),
        chat && escapeId(chat),
        size + 1,
        Math.ceil(since),
      ],
    );
    for (const row of rows.slice(0, size)) {
      const [run] = decodeRows("crew_summaries", [row], STORED_SUMMARY);
      if (run === undefined || !matches(run, wanted)) continue;
      if (runs.length === count) return { runs, next: row.cursor };
      runs.push(run);
    }
    from = rows[size]?.cursor;
    if (from === undefined) return { runs };
  }
}
