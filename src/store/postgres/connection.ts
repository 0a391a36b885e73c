import pg from "pg";
import { messageOf } from "../../support/text.js";
import { DatabaseError } from "../store.js";

/** Gives the rows. Their columns are those of our own schema, so the caller names their type. */
export type Query = <Row = unknown>(text: string, values?: unknown[]) => Promise<Row[]>;

export interface Connection {
  query: Query;
}

/** The database is unreachable, or has aborted the transaction. Trying again may succeed. */
export class TransientDatabaseError extends DatabaseError {}

const CONNECT_MS_MAX = 5000;
const QUERY_MS_MAX = 15_000;
/** The server then ends a transaction whose process is frozen or cut off, which frees its rows. */
const IDLE_IN_TRANSACTION_MS_MAX = 5000;

/** SQLSTATEs: connection, shutdown, too many clients, idle in a transaction, a time-out, deadlock, a demoted primary. */
const TRANSIENT_CODES = /^(?:08|57P0[1235]|53300|25P03|57014|55P03|40|25006)/;

export function openPool(url: string, holder: string, options: pg.PoolConfig): pg.Pool {
  const { query_timeout: queryMsMax = QUERY_MS_MAX } = options;
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_MS_MAX,
    query_timeout: queryMsMax,
    keepAlive: true,
    ...options,
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its types do not say so.
    async onConnect(client) {
      // An error between two queries would otherwise end the process. The next query reports it.
      client.on("error", () => {});
      // These are not start-up options, because options in the URL would override them.
      // The server needs its own time-out: while it waits for a lock, it does not notice that its client has left.
      await client.query(`
        set application_name = '${holder}';
        set default_transaction_isolation = 'read committed';
        set statement_timeout = ${queryMsMax};
        set idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS_MAX};
        select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`);
      await Promise.resolve(options.onConnect?.(client));
    },
  });
  return pool.on("error", () => {}); // An idle connection failed, and the pool has dropped it.
}

/** A connection whose use has failed is closed, which also rolls its transaction back. */
export async function connect<T>(pool: pg.Pool, use: (connection: Connection) => Promise<T>): Promise<T> {
  const failed = (error: unknown): never => {
    throw errorOf(error, pool.options.connectionString);
  };
  const client = await pool.connect().catch(failed);
  const query = async <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
    (await client.query(text, values).catch(failed)).rows as Row[];
  try {
    const result = await use({ query });
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

/** Names a URL's database for a message, without the password. */
export function addressOf(url: string | undefined): string {
  const { host, port, database } = new pg.Client(url);
  return `the database "${database}" at ${host}:${port}`;
}

function errorOf(error: unknown, url: string | undefined): DatabaseError {
  // A host with several addresses fails with one error for each, and no message of its own.
  const detail = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  if (error instanceof pg.DatabaseError && !TRANSIENT_CODES.test(error.code ?? "")) {
    return new DatabaseError({
      zh: `PostgreSQL（${addressOf(url)}）拒绝了请求：「${detail}」。请检查 CREW_DATABASE_URL 和该用户的权限。`,
      en: `PostgreSQL refused a request for ${addressOf(url)}: ${detail}. Check CREW_DATABASE_URL, and its user's rights.`,
    });
  }
  return new TransientDatabaseError({
    zh: `连不上数据库 ${addressOf(url)}：「${detail}」。请确认 PostgreSQL 在运行，并检查 CREW_DATABASE_URL。`,
    en: `Cannot reach ${addressOf(url)}: ${detail}. Check that PostgreSQL runs, and CREW_DATABASE_URL.`,
  });
}
