import { withoutTexts } from "../../core/erase.js";
import type { ChatId, Run, RunId } from "../../core/state.js";
import { kindOf, outcomeOf, summarize, type Summary } from "../../core/summary.js";
import type { Ms } from "../../support/clock.js";
import { searchWords } from "../../support/search.js";
import { decode, decodeOrSkip, encode, encodeChecked, FORMAT } from "../format.js";
import { STORED_RUN, STORED_SUMMARY } from "../migrations/index.js";
import { messageKey, messageKeys, escapeId, unescapeId } from "../names.js";
import { matches, statusBehind, textsOfRun, textsOfSummary } from "../query.js";
import { BadCursorError, type RunPage, type RunQuery } from "../store.js";
import type { Chats } from "./chats.js";
import type { Query } from "./connection.js";
import type { Database } from "./database.js";
import { dataOrThrow, decodeRows } from "./rows.js";
import { getStep, lockSteps } from "./steps.js";

const ERASED_AT_ONCE = 200;
const INDEXED_AT_ONCE = 200;
const READ_AT_ONCE = 500;

/** Adds the run, unless it is there. False if it was. */
export async function insertRun(query: Query, run: Run, at: Ms): Promise<boolean> {
  const summary = summarize(run);
  const { short, long } = await textsOfRun(summary, run, (key) => getStep(query, run.id, key));
  const added = await query(
    `with record as (insert into crew_runs values ($1, $2) on conflict do nothing returning run),
     messages as (insert into crew_messages select unnest($3::text[]), run from record on conflict do nothing),
     summary as (
       insert into crew_summaries (run, at, chat, status, outcome, kind, searched, searched_long, value)
       select run, $4, $5, $6, $7, $8, $9, $10, $11 from record on conflict do nothing
     )
     select from record`,
    [
      escapeId(run.id),
      encodeChecked(`The run ${run.id}`, run, STORED_RUN),
      Object.keys(run.messages).map(messageKey),
      at,
      escapeId(run.place.chat),
      summary.status,
      summary.outcome,
      summary.kind,
      Buffer.from(short),
      Buffer.from(long),
      encode(summary, FORMAT),
    ],
  );
  return added.length > 0;
}

export async function archivedRun(query: Query, id: RunId): Promise<Run | undefined> {
  const [row] = await query<{ value: string }>("select value from crew_runs where run = $1", [escapeId(id)]);
  const where = `The run ${escapeId(id)} in crew_runs`;
  return row && dataOrThrow(where, decode(where, row.value, STORED_RUN));
}

/** A damaged run does not throw, because the new message that quotes it would be lost. */
export async function runByMessage(
  { query, log }: Database,
  chat: ChatId | undefined,
  messageId: string,
): Promise<Run | undefined> {
  const [row] = await query<{ run: string; value: string }>(
    "select run, value from crew_messages join crew_runs using (run) where key = any($1) limit 1",
    [messageKeys(chat, messageId)],
  );
  if (row === undefined) return undefined;
  const where = `The run ${row.run} in crew_runs`;
  const run = decodeOrSkip(where, row.value, STORED_RUN);
  if (run === undefined) log.error({ run: row.run }, `${where} is damaged. Restore it from a backup.`);
  return chat === undefined || run?.place.chat === chat ? run : undefined;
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
           update crew_summaries set erased = true, value = $3, searched = $4, searched_long = '' where run = $1`,
          [
            row.run,
            run && encodeChecked(`The run ${run.id}`, withoutTexts(run), STORED_RUN),
            untitled ? encode(untitled, FORMAT) : "",
            Buffer.from(untitled ? textsOfSummary(untitled).short : ""),
          ],
        ),
      );
      count++;
    }
  }
}

/** A cursor is the `at` and `seq` of the page's first run. */
export async function findRuns(database: Database, { text = "", ...wanted }: RunQuery): Promise<RunPage> {
  const { status, kinds, chat, since = 0, cursor, count } = wanted;
  if (cursor !== undefined && !/^\d{1,16}\.\d{1,16}$/.test(cursor)) throw new BadCursorError();
  const words = searchWords(text).map((word) => Buffer.from(word));
  if (words.length > 0) await indexOlderRuns(database);
  const hasWords = words.map(
    (_, at) => `and (position($${at + 9} in searched) > 0 or position($${at + 9} in searched_long) > 0)`,
  );
  const runs: Summary[] = [];
  let damaged: RunPage["damaged"];
  // A row may be damaged, or be an older one that only `matches` can judge. So one query may not fill the page.
  for (let from = cursor, size = count + 1; ; size = Math.max(size, READ_AT_ONCE)) {
    const [at, seq] = from?.split(".") ?? [];
    const rows = await database.query<{ cursor: string; run: string; value: string }>(
      `select at || '.' || seq as cursor, run, value from crew_summaries
       where ($1::bigint is null or (at, seq) <= ($1, $2::bigint)) and ($3::text is null or chat = $3)
         and ($4::text is null or coalesce(outcome = $4, status = $5))
         and ($6::text[] is null or kind is null or kind = any($6)) and at >= $8 ${hasWords.join(" ")}
       order by at desc, seq desc limit $7`,
      [
        at,
        seq,
        chat === undefined ? null : escapeId(chat),
        status,
        status && statusBehind(status),
        kinds,
        size + 1,
        Math.ceil(since),
        ...words,
      ],
    );
    for (const row of rows.slice(0, size)) {
      const run = decodeOrSkip("A row of crew_summaries", row.value, STORED_SUMMARY);
      if (run === undefined) (damaged ??= []).push(unescapeId(row.run));
      if (run === undefined || !matches(run, wanted)) continue;
      if (runs.length === count) return { runs, next: row.cursor, damaged };
      runs.push(run);
    }
    from = rows[size]?.cursor;
    if (from === undefined) return { runs, damaged };
  }
}

/** Fills in the rows that were written before requests and answers could be searched. */
async function indexOlderRuns(database: Database): Promise<void> {
  while (
    (await database.query("select from crew_summaries where kind is null order by at limit 1")).length > 0
  ) {
    // The locks keep it from copying a text that is being pruned or erased.
    await database.transaction(async (query) => {
      await lockSteps(query);
      const rows = await query<{ run: string; summary: string; record: string | null }>(
        `select run, value as summary, (select value from crew_runs where run = listed.run) as record
         from crew_summaries listed where kind is null order by at limit ${INDEXED_AT_ONCE} for update`,
      );
      const filled: unknown[][] = [];
      for (const row of rows) {
        const summary = decodeOrSkip("A row of crew_summaries", row.summary, STORED_SUMMARY);
        // The record may be from before an erasure that this query has waited for. The locked row is never stale.
        const run = summary?.title
          ? decodeOrSkip("A row of crew_runs", row.record ?? "", STORED_RUN)
          : undefined;
        const texts = summary && (await textsOfRun(summary, run, (key) => getStep(query, summary.id, key)));
        const { short = "", long = "" } = texts ?? {};
        filled.push([
          row.run,
          summary ? outcomeOf(summary) : "",
          summary ? kindOf(summary) : "",
          Buffer.from(short),
          Buffer.from(long),
        ]);
      }
      await query(
        `update crew_summaries set outcome = o, kind = k, searched = s, searched_long = l
         from unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::bytea[]) filled (r, o, k, s, l) where run = r`,
        [0, 1, 2, 3, 4].map((column) => filled.map((values) => values[column])),
      );
    });
  }
}
