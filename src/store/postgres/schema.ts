import { DatabaseError, NewerFormatError } from "../store.js";
import type { Query } from "./connection.js";

/**
 * The schema's version is the number of these that have run. Add to the list, and never change an entry.
 *
 * Ids are escaped by `escapeId`, and values as JSON in `text`: `jsonb` would refuse NUL and lone
 * surrogates, and reorder keys.
 */
const MIGRATIONS = [
  `create table crew_chats (
     chat text primary key,
     id text, -- As JSON, since a long id's name is a hash.
     live boolean not null default false,
     origin text -- A hash of what \`migrate\` last copied.
   );
   create index on crew_chats (chat) where live;
   create table crew_journal (
     chat text,
     seq bigint generated always as identity,
     stamp uuid not null unique,
     entry text not null,
     primary key (chat, seq)
   );
   create table crew_documents (chat text, kind text, key text, value text, primary key (chat, kind, key));
   create table crew_steps (run text, key text, at bigint not null, value text not null, primary key (run, key));
   create table crew_runs (run text primary key, value text not null);
   create table crew_summaries (
     run text primary key,
     at bigint not null,
     seq bigint generated always as identity,
     chat text not null,
     status text not null,
     searched bytea not null,
     value text not null
   );
   create index on crew_summaries (at, seq);
   create index on crew_summaries (chat, at, seq);
   create table crew_messages (key text primary key, run text not null);
   create table crew_presences (bot text primary key, value text not null);
   create table crew_occupants (
     bot text primary key,
     holder text not null,
     at timestamptz not null,
     unique (holder, bot) -- As a key, the holder cannot change while a writer has its key-share lock.
   );
   create table crew_standbys (holder text primary key, value text not null, at timestamptz not null);
   create table crew_receipts (id uuid primary key, at timestamptz not null default now());`,
  // Format 2 changes no table, as values are converted on read. The version makes an older release refuse to start.
  "select",
  `create table crew_damaged (
     id uuid primary key,
     at timestamptz not null default now(),
     chat text not null,
     kind text, -- Null for the chat's state.
     key text,
     rolled_back boolean not null,
     value text not null
   );
   alter table crew_summaries add erased boolean not null default false;
   create index on crew_summaries (at) where not erased;`,
  `alter table crew_chats add waiting boolean not null default false; -- Its runs only wait for people.
   create index on crew_chats (chat) where live and not waiting;`,
  `alter table crew_summaries
     add outcome text,
     add kind text, -- Null for an older row, whose request and answer the next search adds to its searched texts.
     add searched_long bytea not null default ''; -- The texts that are pruned with the steps.
   create index on crew_summaries (at) where kind is null;`,
];

/** Brings the schema up to date. Of several processes that start at once, one does and the others wait. */
export async function prepareSchema(query: Query, address: string): Promise<void> {
  if ((await versionOf(query, address)) === MIGRATIONS.length) return;
  const [server] = await query<{ encoding: string }>("select current_setting('server_encoding') as encoding");
  if (server?.encoding !== "UTF8" && server?.encoding !== "SQL_ASCII") {
    throw new DatabaseError({
      zh: `${address} 的编码是 ${server?.encoding}。请用 UTF8 创建数据库。`,
      en: `The encoding of ${address} is ${server?.encoding}. Create it with UTF8.`,
    });
  }
  await query("begin");
  await query("select pg_advisory_xact_lock(hashtext('crew_schema'))");
  await query("create table if not exists crew_schema (version integer primary key)");
  const version = await versionOf(query, address);
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < version) continue;
    await query(migration);
    await query("insert into crew_schema values ($1)", [index + 1]);
  }
  await query("commit");
}

async function versionOf(query: Query, address: string): Promise<number> {
  if ((await query("select where to_regclass('crew_schema') is not null")).length === 0) return 0;
  const [row] = await query<{ version: number | null }>("select max(version) as version from crew_schema");
  const version = row?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new NewerFormatError({
    zh: `${address} 的表结构是版本 ${version}，而当前的 feishu-crew 只认识到版本 ${MIGRATIONS.length}。请升级 feishu-crew，或恢复本版本写的备份。`,
    en:
      `The schema of ${address} has version ${version}, and this version of feishu-crew knows ${MIGRATIONS.length}. ` +
      "Upgrade feishu-crew, or restore a backup that this version wrote.",
  });
}
