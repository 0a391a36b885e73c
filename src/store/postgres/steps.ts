import { z } from "zod";
import type { RunId } from "../../core/state.js";
import type { Ms } from "../../support/clock.js";
import { BilingualError } from "../../support/language.js";
import { decode } from "../format.js";
import type { StoredStep } from "../lowdb/folder-reader.js";
import { escapeId } from "../names.js";
import type { Chats } from "./chats.js";
import type { Query } from "./connection.js";
import type { Database } from "./database.js";
import { dataOrThrow } from "./rows.js";

const PRUNED_AT_ONCE = 200; // Runs. It keeps each transaction short.

/** Adds the step, unless it is there. False if it was. */
export async function insertStep(query: Query, { run, key, at, value }: StoredStep): Promise<boolean> {
  const insert = "insert into crew_steps values ($1, $2, $3, $4) on conflict do nothing returning 1";
  return (await query(insert, [run, key, at, value])).length > 0;
}

export async function getStep(query: Query, run: RunId, key: string): Promise<unknown> {
  const names = [run, key].map(escapeId);
  const where = `The row (${names.join(", ")}) of crew_steps`;
  const [row] = await query<{ value: string }>(
    "select value from crew_steps where run = $1 and key = $2",
    names,
  );
  if (row === undefined)
    throw new BilingualError({
      zh: "保存的步骤已不存在。步骤只在运行结束后保留 retentionDays 天。",
      en: `${where} is gone. Steps are kept for retentionDays after a run.`,
    });
  return dataOrThrow(where, decode(where, row.value, z.unknown()));
}

/** Keeps every other transaction from pruning until this one ends. */
export async function lockSteps(query: Query): Promise<void> {
  await query("select pg_advisory_xact_lock(hashtext('crew_steps'))");
}

/** Also removes old steps of runs that were never stored, and does not count those. */
export async function prune(database: Database, chats: Chats, before: Ms): Promise<number> {
  // A run is archived before it leaves its chat. Looking in this order cannot miss it in both places.
  const live: string[] = [];
  for (const chat of await chats.live())
    live.push(...Object.keys((await chats.read(chat)).runs).map(escapeId));
  const old = await database.query<{ run: string; archived: boolean }>(
    `select run, listed.at is not null as archived
     from (select run, max(at) as at from crew_steps group by run) steps left join crew_summaries listed using (run)
     where coalesce(listed.at, steps.at) < $1 and (listed.at is not null or run <> all($2)) order by run`,
    [Math.ceil(before), live],
  );
  let count = 0;
  while (old.length > 0) {
    const batch = old.splice(0, PRUNED_AT_ONCE);
    const removed = await database.transaction(async (query) => {
      // Without the lock, two processes could each delete part of a run's steps, and both count the run.
      await lockSteps(query);
      const names = batch.map(({ run }) => run);
      await query(
        "update crew_summaries set searched_long = '' where run = any($1) and searched_long <> ''",
        [names],
      );
      return query<{ run: string }>(
        "with removed as (delete from crew_steps where run = any($1) returning run) select distinct run from removed",
        [names],
      );
    });
    count += batch.filter(({ run, archived }) => archived && removed.some((row) => row.run === run)).length;
  }
  return count;
}
