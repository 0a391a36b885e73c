import { setImmediate } from "node:timers/promises";
import { Mutex } from "async-mutex";
import type { LRUCache } from "lru-cache";
import type { ChatId, Run, RunId } from "../../core/state.js";
import { DatabaseError, type Store } from "../../store/store.js";
import { lruCache } from "../../support/cache.js";
import type { Clock, Ms } from "../../support/clock.js";

/** Bounds the memory that one period takes. Past it, the figures say that older runs are left out. */
export const RUNS_MAX = 100_000;

const KINDS = ["request", "trigger"] as const;
const PAGE_RUNS = 2000;
const LISTINGS_MAX = 8;
/** A list is then made anew, which drops the runs of a deleted chat. */
const LISTING_LIFE_MS = 5 * 60_000;
/** A run can appear in the archive a little after the time that it is listed under. */
const WRITE_DELAY_MS_MAX = 60_000;

interface Listing {
  /** Newest first. */
  ids: RunId[];
  /** Every run that was archived before this time is in `ids`. */
  completeUntil: Ms;
}

export interface ReadRuns<Digest> {
  digests: Digest[];
  damaged: RunId[];
  /** There were more than `runsMax`, and the oldest are left out. */
  isCut: boolean;
}

/** Reads archived runs, and keeps a digest of each. An archived run does not change, so a second call reads only the new ones. */
export class RunReader<Digest extends {}> {
  readonly #reading = new Mutex();
  readonly #listings: LRUCache<string, Listing>;
  readonly #digests: LRUCache<RunId, Digest>;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly digestOf: (run: Run) => Digest,
    private readonly runsMax = RUNS_MAX,
  ) {
    this.#listings = lruCache(LISTINGS_MAX, { clock, afterMs: LISTING_LIFE_MS });
    this.#digests = lruCache(runsMax);
  }

  /** The requests and triggered runs that were archived at `since` or later, in one chat or in all. */
  read(since: Ms, chat?: ChatId): Promise<ReadRuns<Digest>> {
    return this.#reading.runExclusive(async () => {
      const ids = await this.#list(since, chat);
      const found: ReadRuns<Digest> = { digests: [], damaged: [], isCut: ids.length > this.runsMax };
      // Oldest first, so that a full cache drops the run that has left the list, and not the next to be read.
      for (const id of ids.slice(0, this.runsMax).toReversed()) {
        try {
          const digest = this.#digests.get(id) ?? (await this.#load(id));
          if (digest) found.digests.push(digest);
        } catch (error) {
          if (error instanceof DatabaseError) throw error;
          found.damaged.push(id);
        }
      }
      return found;
    });
  }

  /** Undefined for a record that the operator has deleted. */
  async #load(id: RunId): Promise<Digest | undefined> {
    await setImmediate(); // A long read must not hold up the rest of the process.
    const run = await this.store.archived(id);
    const digest = run && this.digestOf(run);
    this.#digests.set(id, digest);
    return digest;
  }

  /** At most one more than `runsMax`. */
  async #list(since: Ms, chat: ChatId | undefined): Promise<RunId[]> {
    const key = JSON.stringify([since, chat]);
    const listing = this.#listings.get(key) ?? { ids: [], completeUntil: since };
    if (!this.#listings.has(key)) this.#listings.set(key, listing);

    const now = this.clock.now();
    const query = { since: listing.completeUntil, chat, kinds: KINDS, count: PAGE_RUNS };
    const added: RunId[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.store.runs({ ...query, cursor });
      added.push(...page.runs.map(({ id }) => id));
      cursor = page.next;
    } while (cursor !== undefined && added.length <= this.runsMax);
    listing.ids = [...new Set([...added, ...listing.ids])].slice(0, this.runsMax + 1);
    listing.completeUntil = Math.max(since, now - WRITE_DELAY_MS_MAX);
    return listing.ids;
  }
}
