import { hostname } from "node:os";
import type { BotId } from "../../protocol/message.js";
import { sleep, systemClock } from "../../support/clock.js";
import type { Log } from "../../support/log.js";
import { encode } from "../format.js";
import { escapeId } from "../names.js";
import { DatabaseError, type Standby, standbySchema } from "../store.js";
import { TransientDatabaseError, type Query } from "./connection.js";
import type { Database } from "./database.js";
import { decodeRows } from "./rows.js";
import type { Session } from "./session.js";

const RENEW_MS = 1000;
const LEASE = "interval '6 seconds'";
/** A process that cannot renew its lease may have been replaced. After this long it gives up. */
const UNREACHABLE_MS_MAX = 30_000;

const CONNECTED = "exists (select from pg_stat_activity where application_name = holder)";
/** A lease ends early with its process's connections. After a restart of the database, the holder gets time to return. */
const HELD = `case when at < pg_postmaster_start_time() then now() < pg_postmaster_start_time() + ${LEASE}
  else now() < at + ${LEASE} and ${CONNECTED} end`;

const REPLACED = "Another process has taken over.";

/** Which process runs each bot. One that has lost its lease can no longer write. */
export class Leases {
  readonly #held = new Set<string>();
  #displace: (why: string) => void = () => {};
  readonly displaced = new Promise<string>((resolve) => (this.#displace = resolve));

  constructor(
    private readonly database: Database,
    private readonly session: Session,
    private readonly log: Log,
  ) {}

  async occupy(bot: BotId): Promise<boolean> {
    const { query, holder } = this.database;
    const name = escapeId(bot);
    // Disconnects a holder whose lease has expired: a frozen process may still have rows locked, this one too.
    await query(
      `select pg_terminate_backend(pid) from pg_stat_activity where usename = current_user and application_name =
         (select holder from crew_occupants where bot = $1 and holder <> $2 and not ${HELD})`,
      [name, holder],
    );
    const taken = await query(
      `with first as (insert into crew_occupants values ($1, $2, now()) on conflict do nothing returning bot),
       later as (
         update crew_occupants set holder = $2, at = now() where bot = $1 and (holder = $2 or not ${HELD}) returning bot
       )
       select from first union all select from later`,
      [name, holder],
    );
    if (taken.length === 0) return false;
    this.#held.add(name);
    this.database.fence = (within) => this.#fence(within);
    // Retries outlast the lease, so that an outage ends the process, for another to resume, and fails no task.
    this.database.retryForMs = 2 * UNREACHABLE_MS_MAX;
    await query("delete from crew_standbys where holder = $1 or at < now() - interval '1 hour'", [holder]);
    await query("delete from crew_receipts where at < now() - interval '1 day'");
    return true;
  }

  /** Waits as a standby until the bot is free. False if `signal` aborts first. */
  async takeOver(bot: BotId, signal: AbortSignal): Promise<boolean> {
    const { query, holder } = this.database;
    const standby = encode({ bot, host: hostname(), pid: process.pid } satisfies Standby);
    for (let logged = false; !signal.aborted; await sleep(systemClock, RENEW_MS, signal)) {
      try {
        if (await this.occupy(bot)) return true;
        await query(
          "insert into crew_standbys values ($1, $2, now()) on conflict (holder) do update set at = now()",
          [holder, standby],
        );
        if (!logged) this.log.info("another process runs this bot; standing by");
        logged = true;
      } catch (error) {
        if (!(error instanceof TransientDatabaseError)) throw error;
      }
    }
    return false;
  }

  async isOccupied(bot: BotId): Promise<boolean> {
    const select = `select from crew_occupants where bot = $1 and ${HELD}`;
    return (await this.database.query(select, [escapeId(bot)])).length > 0;
  }

  async standbys(): Promise<Standby[]> {
    const rows = await this.database.query<{ value: string }>(
      `select value from crew_standbys where now() < at + ${LEASE} and ${CONNECTED} order by value`,
    );
    return decodeRows("crew_standbys", rows, standbySchema);
  }

  /** Renews the leases and syncs the clock every second, which also keeps the session connected. */
  async renewUntilClosed(): Promise<void> {
    const { closing } = this.database;
    let failedAt: number | undefined;
    for (;;) {
      await sleep(systemClock, RENEW_MS, closing);
      if (closing.aborted) return;
      try {
        await this.#renew();
        await this.session.syncClock();
        failedAt = undefined;
      } catch (err) {
        if (closing.aborted) return;
        if (failedAt === undefined && this.#held.size > 0) this.log.warn({ err }, "cannot renew the lease");
        failedAt ??= performance.now();
        if (this.#held.size > 0 && performance.now() - failedAt > UNREACHABLE_MS_MAX) {
          this.#displace(`The database has been out of reach for ${UNREACHABLE_MS_MAX / 1000} s.`);
        }
      }
    }
  }

  async releaseAll(): Promise<void> {
    if (this.#held.size === 0) return;
    const { query, holder } = this.database;
    await query("delete from crew_occupants where holder = $1", [holder]).catch((err: unknown) =>
      this.log.warn({ err }, "could not give the lease back; it ends by itself"),
    );
  }

  async #renew(): Promise<void> {
    const { size } = this.#held;
    if (size === 0) return;
    const renew = "update crew_occupants set at = now() where holder = $1 returning bot";
    const renewed = await this.session.query(renew, [this.database.holder]);
    if (renewed.length < size && !this.database.closing.aborted) this.#displace(REPLACED);
  }

  /** Throws if a lease is lost. The row lock makes a take-over wait for this transaction, so no write lands after one. */
  async #fence(query: Query): Promise<void> {
    const { size } = this.#held;
    const held = await query("select from crew_occupants where holder = $1 for key share", [
      this.database.holder,
    ]);
    if (held.length >= size) return;
    this.#displace(REPLACED);
    throw new DatabaseError({
      zh: "另一个进程已接管这个机器人，本进程不能再写入。",
      en: `${REPLACED} This one may no longer write.`,
    });
  }
}
