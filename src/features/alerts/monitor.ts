import { Mutex } from "async-mutex";
import { CREW_CHAT } from "../../core/state.js";
import type { EndpointResult } from "../../model/model.js";
import type { BotId } from "../../protocol/message.js";
import type { BotContext } from "../../runtime/feature.js";
import { statusOf } from "../../store/bot-status.js";
import type { Ms } from "../../support/clock.js";
import { scoped } from "../../support/scoped.js";
import { type BotHistory, type BotSighting, judgeBot, settleMsOf, withCrash } from "./bot-health.js";
import { deliverNotices, keyOf } from "./deliver.js";
import { ALERTS, type Alerts, type Observation, type Problem, withObservations } from "./incidents.js";
import { judgeCall, subjectOfKey } from "./model-health.js";

const PERIOD_MS_MAX = 15_000;

/** One process's watch over the whole crew. Every bot has one, and the stored incidents make them agree. */
class Monitor {
  readonly periodMs: number;
  readonly #startedAt: Ms;
  readonly #checking = new Mutex();
  readonly #histories = new Map<BotId, BotHistory>();
  /** For each key and model, the latest call since the last check. */
  readonly #calls = new Map<string, Observation>();
  /** As of the last check. */
  #alerts = ALERTS.empty();
  #lookedAt: Ms;
  #isStartRecorded = false;
  #isCheckQueued = false;

  constructor(private readonly runtime: BotContext) {
    this.#startedAt = this.#lookedAt = runtime.clock.now();
    this.periodMs = Math.min(PERIOD_MS_MAX, settleMsOf(runtime.crew.limits) / 4);
  }

  /** A call is only noted for the next check, which comes early if the call opens or ends an incident. */
  sawCall(result: EndpointResult): void {
    const { crew, clock, log } = this.runtime;
    const observation = judgeCall(result, crew);
    if (observation === undefined) return;
    this.#calls.set(`${observation.subject}/${result.endpoint.model}`, observation);
    if (this.#isCheckQueued || withObservations(this.#alerts, [observation], clock.now()) === this.#alerts)
      return;
    this.check().catch((err: unknown) => log.error({ err }, "could not check for incidents"));
  }

  /** While nothing changes, it only reads. */
  check(): Promise<void> {
    const { store, stopping, crew, bot, clock } = this.runtime;
    this.#isCheckQueued = true;
    return this.#checking.runExclusive(async () => {
      this.#isCheckQueued = false;
      if (stopping.aborted) return;
      this.#alerts = await store.readDocument(CREW_CHAT, ALERTS, "all");
      if (!this.#isStartRecorded) await this.#recordStart();
      const sightings = await this.#lookAtBots();
      await this.#record([...this.#judge(sightings), ...this.#removed()]);

      const upForMs = clock.now() - (this.#histories.get(bot.id)?.upSince ?? Infinity);
      const done = await deliverNotices(this.#alerts.notices, this.runtime, {
        connected: sightings.flatMap(({ status }) =>
          status.process === "running" && status.link?.state === "connected" ? status.id : [],
        ),
        isSettled: upForMs >= settleMsOf(crew.limits),
      });
      if (done.size === 0) return;
      await this.#update((alerts) => ({
        ...alerts,
        notices: alerts.notices.filter((notice) => !done.has(keyOf(notice))),
      }));
    });
  }

  /** Stores what the last calls have shown. Another bot, or the next start, tells the admins. */
  stop(): Promise<void> {
    return this.#checking.runExclusive(() => this.#record([]));
  }

  /** Records a crash of the bot's last process. */
  async #recordStart(): Promise<void> {
    const { crew, bot, lastPresence: last } = this.runtime;
    const [subject, at] = [this.#subjectOf(bot.id), this.#startedAt];
    // A bot that Feishu refuses exits on purpose, and an operator may start it often while fixing that.
    if (last && last.link.state !== "stopped" && last.link.state !== "failed") {
      const isAlone = crew.bots.every(({ id, app }) => id === bot.id || !app);
      const wasDown = isAlone && at - last.at >= crew.limits.alertAfterSeconds * 1000;
      const problem = { kind: "bot", cause: "gone", bot: bot.id, name: bot.name, since: last.at } as const;
      await this.#update((alerts) => {
        const crashes = { ...alerts.crashes, [subject]: withCrash(alerts.crashes[subject], at, crew.limits) };
        return withObservations(
          { ...alerts, crashes },
          wasDown ? [{ subject, at, is: "was-down", problem }] : [],
          at,
        );
      });
    }
    this.#isStartRecorded = true;
  }

  async #lookAtBots(): Promise<BotSighting[]> {
    const { crew, store, clock } = this.runtime;
    const [presences, now] = [await store.presences(), clock.now()];
    const sightings = crew.bots
      .filter(({ app }) => app)
      .map(async (bot) => {
        const [subject, presence] = [this.#subjectOf(bot.id), presences.find((each) => each.bot === bot.id)];
        const status = statusOf(
          crew,
          bot,
          { occupied: await store.isOccupied(bot.id), presence, now },
          crew.language,
        );
        return { subject, status, presence, crashes: this.#alerts.crashes[subject] };
      });
    return Promise.all(sightings);
  }

  #judge(sightings: BotSighting[]): Observation[] {
    const { crew, bot, clock } = this.runtime;
    const now = clock.now();
    // What has stalled this process, such as a suspended host or a full disk, may have stalled the others too.
    const hasStalled =
      Math.abs(now - this.#lookedAt) > this.periodMs + crew.limits.downAfterSeconds * 1000 ||
      sightings.some(({ status }) => status.id === bot.id && status.process !== "running");
    this.#lookedAt = now;
    if (hasStalled) this.#histories.clear();
    return sightings.flatMap((sighting) => {
      const { id } = sighting.status;
      const context = { now, observerStartedAt: this.#startedAt, limits: crew.limits };
      const { history, observation } = judgeBot(sighting, this.#histories.get(id) ?? {}, context);
      this.#histories.set(id, history);
      return observation ?? [];
    });
  }

  /** This process knows the settings as they were at its start, so that is the time of these observations. */
  #removed(): Observation[] {
    const isInUse = (subject: string, problem: Problem): boolean =>
      this.runtime.crew.bots.some(({ id, app, endpoints }) =>
        problem.kind === "bot"
          ? app && this.#subjectOf(id) === subject
          : endpoints.some((each) => subjectOfKey(each) === subject && problem.models.includes(each.model)),
      );
    return Object.entries(this.#alerts.incidents)
      .filter(([subject, { problem }]) => !isInUse(subject, problem))
      .map(([subject]) => ({ subject, at: this.#startedAt, is: "removed" }));
  }

  async #record(observations: Observation[]): Promise<void> {
    const calls = [...this.#calls];
    const all = [...calls.map(([, call]) => call).toSorted((a, b) => a.at - b.at), ...observations];
    await this.#update((alerts) => withObservations(alerts, all, this.runtime.clock.now()));
    for (const [key, call] of calls) if (this.#calls.get(key) === call) this.#calls.delete(key);
  }

  /** Writes only if the change does something to the last known state, and logs the notices that it adds. */
  async #update(change: (alerts: Alerts) => Alerts): Promise<void> {
    const { store, log, crew } = this.runtime;
    if (change(this.#alerts) === this.#alerts) return;
    let known = 0;
    this.#alerts = await store.updateDocument(CREW_CHAT, ALERTS, "all", (current) => {
      known = current.notices.length;
      return change(current);
    });
    const untold = crew.admins.length === 0 ? "; nobody is told, since crew.yaml has no admins" : "";
    for (const { event, problem } of this.#alerts.notices.slice(known))
      log[event === "opened" ? "error" : "warn"]({ problem }, `incident: ${event}${untold}`);
  }

  #subjectOf(bot: BotId): string {
    return `bot/${this.runtime.store.storedIdOf(bot)}`;
  }
}

export const monitorOf = scoped((runtime: BotContext) => new Monitor(runtime));
