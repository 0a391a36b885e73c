import { CRASHES_MAX } from "../../core/attempts.js";
import type { Due } from "../../core/due.js";
import type { Attempt } from "../../core/events.js";
import type { ChatId } from "../../core/state.js";
import { priorityOf } from "../../core/tasks.js";
import { sleep } from "../../support/clock.js";
import { FairShare } from "../../support/fair-share.js";
import { memoized } from "../../support/memo.js";
import type { BotContext } from "../feature.js";
import { runAttempt } from "./attempt.js";

const PAUSE_AFTER_ERROR_MS = 1000;

interface QueuedTask {
  key: string;
  chat: ChatId;
  person: string;
  attempt: Attempt;
  /** Within one person's share, requests come first, then tasks by their priority. */
  rank: number;
  /** A command needs no model, so it takes no slot and never queues. */
  isCommand: boolean;
  createdAt: number;
  /** One more crash would fail it. */
  isNearCrashLimit: boolean;
}

interface ActiveTask {
  entry: QueuedTask;
  controller: AbortController;
  claimed: boolean;
  done: Promise<void>;
}

/** A bot's slots, and the queue for them. The queue is only a view of what the store says is due. */
export class Slots {
  readonly #queue = new Map<string, QueuedTask>();
  readonly #turns = new Map<string, ActiveTask>();
  readonly #share: FairShare;

  constructor(
    private readonly runtime: BotContext,
    private readonly wake: (chat: ChatId) => void,
  ) {
    this.#share = new FairShare(runtime.crew.limits.concurrentTurns);
  }

  get counts(): { turns: number; queued: number } {
    return { turns: this.#turns.size, queued: this.#queue.size };
  }

  /** The chats that have a turn. */
  get chats(): ChatId[] {
    return [...this.#turns.values()].map(({ entry }) => entry.chat);
  }

  /**
   * Call this before reading a chat, and call its result with the work that is due there. That aborts the turns
   * which are no longer due, except those claimed after the read began: the read may have missed them.
   */
  prepare(chat: ChatId): (work: Due["work"]) => void {
    const earlier = [...this.#turns.values()].filter((turn) => turn.claimed && turn.entry.chat === chat);
    return (work) => {
      const keys = new Set(work.map((due) => queuedTaskOf(due).key));
      for (const turn of earlier) if (!keys.has(turn.entry.key)) turn.controller.abort();
      for (const [key, entry] of this.#queue)
        if (entry.chat === chat && !keys.has(key)) this.#queue.delete(key);
      this.add(work);
    };
  }

  /** Starts this work, or queues it. */
  add(work: Due["work"]): void {
    for (const due of work) {
      const entry = queuedTaskOf(due);
      if (this.#turns.has(entry.key) || this.#queue.get(entry.key) === entry) continue;
      if (entry.isCommand) this.#start(entry);
      else this.#queue.set(entry.key, entry);
    }
    this.#fill();
  }

  async stop(): Promise<void> {
    const turns = [...this.#turns.values()];
    for (const turn of turns) turn.controller.abort();
    await Promise.all(turns.map((turn) => turn.done));
  }

  #fill(): void {
    if (this.runtime.stopping.aborted || this.#queue.size === 0) return;
    for (let entry; (entry = this.#next());) this.#start(entry);
    const { queuedTasks } = this.runtime.crew.limits;
    if (this.#queue.size <= queuedTasks) return;
    // A full queue fails only tasks that have never started.
    const unstarted = [...this.#queue.values()].filter((entry) => entry.attempt.attempt === 0);
    for (const entry of roundRobin(unstarted).slice(queuedTasks)) {
      this.#queue.delete(entry.key);
      this.runtime
        .commit(entry.chat, { type: "queueFull", ...entry.attempt })
        .catch((error: unknown) =>
          this.runtime.log.error(
            { err: error, chat: entry.chat },
            "could not fail a task that the queue has no room for",
          ),
        );
    }
  }

  #next(): QueuedTask | undefined {
    // Tasks near the crash limit run one at a time, so that one that kills the process cannot make another fail.
    const isRisky = [...this.#turns.values()].some((turn) => turn.entry.isNearCrashLimit);
    const waiting = [...this.#queue.values()].filter((entry) => !(isRisky && entry.isNearCrashLimit));
    return this.#share.next(waiting, (a, b) => b.rank - a.rank || a.createdAt - b.createdAt);
  }

  #start(entry: QueuedTask): void {
    const turn: ActiveTask = {
      entry,
      controller: new AbortController(),
      claimed: false,
      done: Promise.resolve(),
    };
    const release = entry.isCommand ? undefined : this.#share.take(entry);
    this.#queue.delete(entry.key);
    this.#turns.set(entry.key, turn);
    turn.done = this.#work(turn).finally(() => {
      release?.();
      this.#turns.delete(entry.key);
      this.wake(entry.chat);
      this.#fill();
    });
  }

  async #work(turn: ActiveTask): Promise<void> {
    const { chat, attempt } = turn.entry;
    const { runtime } = this;
    try {
      const run = (await runtime.commit(chat, { type: "claimed", ...attempt }))?.runs[attempt.run];
      const task = run?.tasks[attempt.task];
      if (run === undefined || task?.state !== "running") return;
      turn.claimed = true;
      await runAttempt(run, task, turn.controller, runtime);
    } catch (error) {
      runtime.log.error(
        { err: error, chat, run: attempt.run, task: attempt.task },
        "could not work on the task",
      );
      await sleep(runtime.clock, PAUSE_AFTER_ERROR_MS, runtime.stopping);
    }
  }
}

/** Everyone's oldest task, then everyone's second, and so on, so that a cut at the end hits those who queue most. */
function roundRobin(entries: QueuedTask[]): QueuedTask[] {
  const counts = new Map<string, number>();
  const countOf = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
  return entries
    .toSorted((a, b) => a.createdAt - b.createdAt)
    .map((entry) => ({ entry, ofPerson: countOf(entry.person), ofChat: countOf(entry.chat) }))
    .toSorted((a, b) => a.ofPerson + a.ofChat - b.ofPerson - b.ofChat)
    .map(({ entry }) => entry);
}

const queuedTaskOf = memoized(({ run, task }: Due["work"][number]): QueuedTask => ({
  key: `${run.id}/${task.id}`,
  chat: run.place.chat,
  person: run.requester.unionId,
  attempt: { run: run.id, task: task.id, attempt: task.attempt },
  rank: task.via === "request" ? Number.MAX_SAFE_INTEGER : priorityOf(task),
  isCommand: task.executor.kind === "command" || task.executor.kind === "job",
  createdAt: task.createdAt,
  isNearCrashLimit: task.crashes + Number(task.state === "running") >= CRASHES_MAX - 1,
}));
