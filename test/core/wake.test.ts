import fc from "fast-check";
import { expect, test } from "vitest";
import { botsToWake, due } from "../../src/core/due.js";
import { chatWith, request, spec } from "./support.js";

const pick = (items, at) => items[at % items.length];
const tasksIn = (chat, state) =>
  Object.values(chat.runs).flatMap((run) =>
    Object.values(run.tasks)
      .filter((task) => task.state === state)
      .map(({ id, attempt, steps }) => ({ run: run.id, task: id, attempt, index: steps.length })),
  );

/** The events that may come next in a chat. */
function eventsFor({ chat, now }) {
  const tasks = [spec("coder"), spec("debug", { priority: "high" }), spec("tester", { needs: ["coder"] })];
  const stepOf = ({ task, index }) =>
    task === "t0" && index === 0
      ? { waits: { w: { on: "tasks", tasks } } }
      : { report: { status: "done", text: "好了" } };
  const runs = Object.keys(chat.runs);
  return [
    ...(runs.length < 3
      ? [{ type: "requested", request: request({ run: `r${now}`, messageId: `om_${now}` }) }]
      : []),
    ...tasksIn(chat, "ready").map((attempt) => ({ type: "claimed", ...attempt })),
    ...tasksIn(chat, "running").map((attempt) => ({
      type: "stepped",
      ...attempt,
      step: { saved: "k", tokens: 1, ...stepOf(attempt) },
    })),
    ...Object.keys(chat.outbox).map((post) => ({
      type: "posted",
      post,
      index: 0,
      messageId: `om_${post}`,
      last: true,
      sentAt: now,
    })),
    ...runs
      .filter((run) => chat.runs[run].tasks.t0.state === "ended")
      .map((run) => ({ type: "archived", run })),
  ];
}

const BOTS = ["lead", "coder", "debug", "tester"];
const startable = (chat, bot, now) => {
  const { work, posts, finished } = due(chat, bot, now);
  const owned = finished.filter(({ owner }) => owner === bot);
  return [
    ...work.map(({ run, task }) => `${run.id}/${task.id}`),
    ...posts.map(({ key }) => key),
    ...owned.map(({ id }) => id),
  ];
};

test("botsToWake agrees with a comparison of every run and post, and names each bot that has new work", () => {
  const [woken, applied] = [new Set(), new Set()];
  fc.assert(
    fc.property(fc.array(fc.nat(99), { minLength: 70, maxLength: 70 }), (choices) => {
      const it = chatWith();
      for (const choice of choices) {
        const before = it.chat;
        it.now += choice === 99 ? 3_600_000 : 1;
        const event = choice === 99 ? { type: "tick" } : pick(eventsFor(it), choice);
        if (it.apply(event)) applied.add(event.type);
        const bots = botsToWake(before, it.chat);
        // Copies share nothing and are not frozen, so every run counts as changed and nothing is remembered.
        expect(bots.toSorted()).toEqual(
          botsToWake(structuredClone(before), structuredClone(it.chat)).toSorted(),
        );
        const hasNewWork = (bot) => {
          const old = startable(before, bot, it.now);
          return startable(it.chat, bot, it.now).some((key) => !old.includes(key));
        };
        expect(BOTS.filter((bot) => hasNewWork(bot) && !bots.includes(bot))).toEqual([]);
        for (const bot of bots) woken.add(bot);
      }
    }),
    { seed: 1, numRuns: 10 },
  );
  expect([woken, applied.size]).toEqual([new Set(BOTS), 6]);
});
