import { expect, test } from "vitest";
import { DEFAULT_LIMITS as limits } from "../../../src/core/limits.js";
import { judgeBot, withCrash } from "../../../src/features/alerts/bot-health.js";
import { ALERTS, withObservations } from "../../../src/features/alerts/incidents.js";

const MINUTE = 60_000;

const fails = (minute, model = "big") => ({
  subject: "key",
  at: minute * MINUTE,
  is: "failing",
  problem: { kind: "model", cause: "balance", host: "h", models: [model], since: 0, detail: "" },
});
const works = (minute, model = "big", isFallback = false) => ({
  subject: "key",
  at: minute * MINUTE,
  is: "recovered",
  call: { model, isFallback },
});

/** Each notice as `event@minute`, with a check every minute. An observation is made at `seenAt`, by default at once. */
function noticesOf(observations, minutes = 600) {
  let alerts = ALERTS.empty();
  for (let now = 0; now <= minutes * MINUTE; now += MINUTE) {
    const made = observations.filter(({ at, seenAt = at }) => seenAt === now);
    alerts = withObservations(alerts, made, now);
  }
  return alerts.notices.map(({ event, at }) => `${event}@${at / MINUTE}`);
}

test.each([
  ["many failures are one incident", [fails(1), fails(2), fails(3, "small"), works(5), works(6)], [1, 5]],
  [
    "a success that began before the failure ends nothing",
    [fails(2), { ...works(1), seenAt: 3 * MINUTE }],
    [2],
  ],
  [
    "a failure that began before the success opens nothing",
    [fails(1), works(3), { ...fails(2), seenAt: 4 * MINUTE }],
    [1, 3],
  ],
  ["another model's success with the key ends it", [fails(1), works(2, "small")], [1, 2]],
  ["a fallback's success with the key does not", [fails(1), works(1, "small", true)], [1]],
  [
    "nor does another model's, once it has come back",
    [fails(1), works(2, "small"), fails(3), works(4, "small")],
    [1, 2, 3],
  ],
  [
    "a repeat ends after ten quiet minutes",
    [fails(1), works(2), fails(3), works(4), fails(9), works(10)],
    [1, 2, 3, 20],
  ],
  ["one that comes hours later is no repeat", [fails(1), works(2), fails(200), works(201)], [1, 2, 200, 201]],
])("%s", (_, observations, minutes) => {
  expect(noticesOf(observations)).toEqual(minutes.map((at, n) => `${n % 2 ? "recovered" : "opened"}@${at}`));
});

test("two models that fail before one check make one incident, whatever was tried out before", () => {
  const [big, small] = [fails(1), fails(1, "small")];
  withObservations(ALERTS.empty(), [big], MINUTE); // As the monitor does for each call. Immer freezes what it returns.
  const { incidents, notices } = withObservations(ALERTS.empty(), [big, small], MINUTE);
  expect([incidents.key.problem.models, notices.length]).toEqual([["big", "small"], 1]);
});

test.each([2, 12, 30, 70])("a key that fails every %i minutes for ten hours does not flood", (period) => {
  const observations = Array.from({ length: 600 }, (_, minute) => (minute % period ? works : fails)(minute));
  const notices = noticesOf(observations, 700);
  expect(notices.length).toBeLessThanOrEqual(period > 60 ? 20 : 10);
  expect(notices.at(-1)).toMatch(/^recovered/);
});

test("only a process that started after the failure can say that the key is no longer in use", () => {
  const removed = (startedAt) => ({
    subject: "key",
    is: "removed",
    at: startedAt * MINUTE,
    seenAt: 9 * MINUTE,
  });
  expect(noticesOf([fails(5), removed(1)])).toEqual(["opened@5"]);
  expect(noticesOf([fails(5), removed(8)])).toEqual(["opened@5", "removed@9"]);
});

/** The first verdict against a bot that is looked at every 15 s for an hour, as `cause@second`. */
function firstAlert(sightingAt, observerStartedAt = 0) {
  let history = {};
  for (let second = 0; second < 3600; second += 15) {
    const { process = "running", state = "connected", ...more } = sightingAt(second);
    const sighting = { subject: "bot", status: { id: "a", name: "A", process, link: { state } }, ...more };
    const judged = judgeBot(sighting, history, { now: second * 1000, observerStartedAt, limits });
    if (judged.observation?.is === "failing") return `${judged.observation.problem.cause}@${second}`;
    history = judged.history;
  }
  return undefined;
}

const GONE = { process: "stopped", state: "stopped" };
const stoppedAt = (at) => () => ({ ...GONE, presence: { at, link: { state: "stopped" } } });
const crashingEvery = (period) => (second) => {
  const times = Array.from({ length: Math.floor(second / period) + 1 }, (_, n) => n * period * 1000);
  return { crashes: times.reduce((crashes, at) => withCrash(crashes, at, limits), undefined) };
};

test.each([
  ["killed", () => GONE, "gone@180"],
  ["frozen", () => ({ process: "unresponsive" }), "unresponsive@180"],
  ["cut off", () => ({ state: "reconnecting" }), "disconnected@180"],
  ["refused by Feishu", () => ({ process: "stopped", state: "failed" }), "disconnected@180"],
  [
    "connected only for moments",
    (second) => (second % 60 === 30 ? {} : { state: "reconnecting" }),
    "disconnected@180",
  ],
  ["crashing, though connected at every look", crashingEvery(20), "crashing@180"],
  ["stopped with the crew, and not back with it", stoppedAt(-5000), "gone@180"],
  ["stopped on purpose", stoppedAt(0), undefined],
  ["crashing once in five minutes", crashingEvery(300), undefined],
  ["taken over within seconds, now and then", (second) => (second % 120 === 0 ? GONE : {}), undefined],
  ["slow to come up after a reboot", (second) => (second < 170 ? GONE : {}), undefined],
])("a bot that is %s", (_, sightingAt, expected) => expect(firstAlert(sightingAt)).toBe(expected));

test("an observation that was tried out alone can still be recorded beside another model's", () => {
  const both = [fails(1), fails(1, "small")];
  for (const one of both) withObservations(ALERTS.empty(), [one], MINUTE);
  expect(withObservations(ALERTS.empty(), both, MINUTE).incidents.key.problem.models).toEqual([
    "big",
    "small",
  ]);
});
