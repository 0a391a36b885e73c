import type { Crew } from "../../config/crew.js";
import { denialReason, outsiderReason } from "../../config/rights.js";
import type { Request } from "../../core/events.js";
import type { ChatId, RunId } from "../../core/state.js";
import type { BotContext } from "../../runtime/feature.js";
import { runIdOf } from "../../runtime/run-id.js";
import { TITLE_LENGTH_MAX } from "../../runtime/turn/plans.js";
import { findRun } from "../../store/runs.js";
import { storeText } from "../../store/texts.js";
import { type Ms, sleep } from "../../support/clock.js";
import { KeyedMutex } from "../../support/mutex.js";
import { scoped } from "../../support/scoped.js";
import { oneLine } from "../../support/text.js";
import { dateOf } from "../../support/time.js";
import { isWorkingDay, yearWithoutHolidays } from "../../support/working-days.js";
import { openCalendar } from "./calendar.js";
import { changeSchedules, isPaused, markMissed, readList, type Schedule, takeMissed } from "./list.js";
import { tellOfStranded } from "./stranded.js";
import { tellMaker } from "./tell-maker.js";
import { SCHEDULE_WORDS } from "./words.js";

// Timers stop while the host is suspended, so the clock is compared this often. That needs no read of the store.
const TIMER_MS_MAX = 30_000;
const PAUSE_AFTER_ERROR_MS = 15_000;

/** Starts a run for each occurrence of this bot's schedules. */
export class Scheduler {
  /** When to check each chat that has schedules of this bot. Infinity if it has only missed ones. */
  readonly #dueAt = new Map<ChatId, Ms>();
  /** A chat's checks run one at a time, so that the last one sets `#dueAt`. */
  readonly #checks = new KeyedMutex();
  #cancelTimer: (() => void) | undefined;
  /** The chats whose schedules may have moved on by a clock that was ahead. */
  readonly #toRewind = new Set<ChatId>();
  #latestTime: Ms = -Infinity;

  constructor(private readonly runtime: BotContext) {}

  /** Reads every chat's schedules once. Timers go on from there until the bot stops. */
  async start(): Promise<void> {
    const { store, clock, log, stopping } = this.runtime;
    stopping.addEventListener("abort", () => this.#cancelTimer?.());
    while (!stopping.aborted) {
      try {
        for (const chat of await store.chats()) {
          this.#toRewind.add(chat);
          await this.#check(chat);
          await tellOfStranded(chat, this.runtime).catch((err: unknown) =>
            log.error({ err, chat }, "could not look for the schedules of removed bots"),
          );
        }
        return;
      } catch (error) {
        log.error({ err: error }, "could not list the chats for their schedules; will try again");
        await sleep(clock, PAUSE_AFTER_ERROR_MS, stopping);
      }
    }
  }

  /** Call it when the chat's schedules may have changed. */
  wake(chat: ChatId): void {
    void this.#check(chat);
  }

  /** For a chat that the bot has been removed from. */
  async removeOwnSchedules(chat: ChatId): Promise<void> {
    const { store, bot } = this.runtime;
    await changeSchedules(store, chat, (schedule) => (schedule.bot === bot.id ? undefined : schedule));
    await takeMissed(store, chat, (schedule) => schedule.bot === bot.id, { revive: false });
    this.wake(chat);
  }

  /** Never rejects. */
  #check(chat: ChatId): Promise<void> {
    const { log, stopping } = this.runtime;
    return this.#checks.runExclusive(chat, async () => {
      try {
        if (stopping.aborted) return;
        if (this.#toRewind.has(chat)) await this.#rewind(chat);
        this.#toRewind.delete(chat);
        this.#setNextCheck(chat, await this.#fireWhatIsDue(chat));
      } catch (error) {
        if (!stopping.aborted) log.error({ err: error, chat }, "could not run the schedules; will try again");
        this.#setNextCheck(chat, this.#now() + PAUSE_AFTER_ERROR_MS);
      }
    });
  }

  /** Reads the clock, and remembers its latest time, by which the timer notices that it has been put back. */
  #now(): Ms {
    const now = this.runtime.clock.now();
    this.#latestTime = Math.max(this.#latestTime, now);
    return now;
  }

  #setNextCheck(chat: ChatId, at: Ms | undefined): void {
    if (at !== undefined) this.#dueAt.set(chat, at);
    else if (!this.#dueAt.delete(chat)) return;
    this.#setTimer();
  }

  #setTimer(): void {
    const { clock, stopping } = this.runtime;
    this.#cancelTimer?.();
    if (this.#dueAt.size === 0 || stopping.aborted) return;
    const first = [...this.#dueAt.values()].reduce((a, b) => Math.min(a, b));
    this.#cancelTimer = clock.after(Math.min(first - this.#now(), TIMER_MS_MAX), () => {
      const now = clock.now();
      const wentBack = now < this.#latestTime;
      this.#latestTime = now;
      for (const [chat, at] of this.#dueAt) {
        if (wentBack) this.#toRewind.add(chat);
        if ((wentBack || at <= now) && this.#dueAt.delete(chat)) this.wake(chat);
      }
      this.#setTimer();
    });
  }

  /** Puts each schedule back to its first occurrence that is not too late. A run's id keeps one from firing twice. */
  async #rewind(chat: ChatId): Promise<void> {
    const { store, bot, crew } = this.runtime;
    const { schedules, missed = [] } = await readList(store, chat);
    const now = this.#now();
    const earliest = now - crew.limits.lateRequestSeconds * 1000;
    const isRevived = (schedule: Schedule): boolean => schedule.bot === bot.id && schedule.nextAt >= earliest;
    if (missed.some(isRevived)) await takeMissed(store, chat, isRevived, { revive: true });

    for (const schedule of schedules) {
      const { id, bot: owner, cron, nextAt, timezone, createdAt } = schedule;
      if (owner !== bot.id || cron === undefined || timezone !== crew.timezone) continue;
      const from = Math.max(earliest, Math.min(createdAt, now));
      const [first = nextAt] = (await openCalendar(crew)).upcoming(schedule, from, 1);
      if (first < nextAt)
        await changeSchedules(store, chat, (each) => (each.id === id ? { ...each, nextAt: first } : each));
    }
  }

  /** Gives the time of the chat's next occurrence. Undefined if this bot has nothing there. */
  async #fireWhatIsDue(chat: ChatId): Promise<Ms | undefined> {
    const { store, bot, crew } = this.runtime;
    const isOwn = (schedule: Schedule): boolean => schedule.bot === bot.id;
    // One at a time, from a fresh list, so that a schedule which was removed meanwhile does not fire.
    for (;;) {
      const { schedules, missed = [] } = await readList(store, chat);
      const own = schedules.filter(isOwn);
      if (own.length === 0) return missed.some(isOwn) ? Infinity : undefined;
      const due = own.find(
        (each) => each.nextAt <= this.#now() || each.timezone !== crew.timezone || isDayOff(each, crew),
      );
      if (due === undefined) return Math.min(...own.map(({ nextAt }) => nextAt));
      // The run starts before the schedule moves on. After a crash between the two, its id shows it to be a duplicate.
      const nextAt = await this.#fire(due);
      if (nextAt === "missed") {
        await markMissed(store, chat, due.id);
        continue;
      }
      await changeSchedules(store, chat, (schedule) => {
        if (schedule.id !== due.id) return schedule;
        return nextAt === undefined ? undefined : { ...schedule, nextAt, timezone: crew.timezone };
      });
    }
  }

  /** Starts the run of the latest occurrence, if one is due, and gives the time of the next. `missed` is for a one-off. */
  async #fire(schedule: Schedule): Promise<Ms | "missed" | undefined> {
    const { crew, store } = this.runtime;
    const { id, cron, place, maker } = schedule;
    const calendar = await openCalendar(crew);
    const now = this.#now();
    // Only the crew's time zone or its holidays have changed.
    if (schedule.nextAt > now)
      return cron === undefined ? schedule.nextAt : calendar.upcoming(schedule, now, 1)[0];
    if (isDayOff(schedule, crew)) return calendar.upcoming(schedule, schedule.nextAt, 1)[0];

    const { at, nextAt } = calendar.latest(schedule, now);
    const log = this.runtime.log.child({ chat: place.chat, schedule: id });
    const late = now - at > crew.limits.lateRequestSeconds * 1000;
    const occurrence = occurrenceIdOf(schedule, at, this.runtime);
    if (late && (await findRun(store, await store.read(place.chat), occurrence))) return nextAt;
    const company = await this.runtime.companies.ofRequester(maker, place.chat);
    // A maker whose company is unknown may be a colleague, so the chat is told why nothing ran.
    const barred = denialReason(
      crew,
      place,
      company === "unknown" ? { unionId: maker.unionId } : { ...maker, company },
    );
    if (barred) log.warn({ reason: barred.reason }, "schedule skipped");
    else if (!isPaused(schedule)) {
      const request = await requestOf({ ...schedule, maker: { ...maker, company } }, at, late, this.runtime);
      if (await this.runtime.commit(place.chat, { type: "requested", request }))
        log.info({ run: request.run, declined: request.declined }, "schedule fired");
      await tellOfMissingHolidays(schedule, at, this.runtime);
    }
    return late && cron === undefined ? "missed" : nextAt;
  }
}

/** Whether the operator has made a holiday of the next occurrence since that was worked out. */
function isDayOff({ workdays, nextAt }: Schedule, crew: Crew): boolean {
  return workdays === true && !isWorkingDay(dateOf(nextAt, crew.timezone), crew);
}

/** The notice's id holds the year, so it is posted once a year. */
async function tellOfMissingHolidays(schedule: Schedule, at: Ms, runtime: BotContext): Promise<void> {
  const { crew, store } = runtime;
  const { id, bot, place, workdays } = schedule;
  const year = workdays && yearWithoutHolidays(at, crew);
  if (!year) return;
  const run = runIdOf(store.storedIdOf(bot), `${place.chat}/${id}/holidays/${year}`);
  await tellMaker(schedule, run, "ℹ️", SCHEDULE_WORDS[crew.language].noHolidays(id, year), runtime);
}

function occurrenceIdOf({ id, place, bot }: Schedule, at: Ms, { store }: BotContext, suffix = ""): RunId {
  return runIdOf(store.storedIdOf(bot), `${place.chat}/${id}/${at}${suffix}`);
}

async function requestOf(schedule: Schedule, at: Ms, late: boolean, runtime: BotContext): Promise<Request> {
  const { crew, bot, store } = runtime;
  const { id, text, place, maker, messageId, consent, mentioned } = schedule;
  const words = SCHEDULE_WORDS[crew.language];
  // The notice of a miss has an id of its own, so that the occurrence can still run if the clock was wrong.
  const run = occurrenceIdOf(schedule, at, runtime, late ? "/missed" : "");
  const title = oneLine(text, TITLE_LENGTH_MAX);
  const { lateRequestSeconds } = crew.limits;
  const unverified = outsiderReason(crew, maker) && words.unverified(id, title);
  const detail = late ? words.missed(id, title, lateRequestSeconds) : unverified;
  return {
    run,
    owner: bot.id,
    requester: maker,
    place,
    messageId,
    sentAt: at,
    origin: { kind: "trigger", feature: "schedules", id, ownTextOnly: schedule.ownTextOnly },
    cards: crew.cards,
    botThread: crew.threads,
    title,
    input: await storeText(store, run, words.due(id, text)),
    consent,
    mentioned,
    alwaysDelegates: bot.delegation === "always",
    declined: detail ? { kind: "other", detail } : undefined,
  };
}

export const schedulerOf = scoped((runtime: BotContext) => new Scheduler(runtime));
