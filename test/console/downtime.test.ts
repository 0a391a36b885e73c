import { expect, onTestFinished, test } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { runViewOf } from "../../src/console/run-view.js";
import { spansOf } from "../../src/console/spans.js";
import { gate, plan, startCrew, until } from "../support/in-process.js";
import { runOf } from "./support.js";

const started = (at, cause = "first") => ({ at, task: "t1", type: "started", cause });
const called = (at) => ({ at, task: "t1", type: "note", kind: "tool", text: "read" });
const released = (at) => ({ at, task: "t1", type: "released" });

test.each([
  [
    "a crash",
    [started(10), started(60, "crash")],
    [30, 55],
    "queued 10, working 30, down 55, queued 60, working 90",
  ],
  [
    "a step after the last heartbeat",
    [started(10), called(34), started(55, "crash")],
    [30, 55],
    "queued 10, working 34, down 55, working 90",
  ],
  [
    "a graceful restart",
    [started(10), released(30), started(60, "resumed")],
    [30, 55],
    "queued 10, working 30, down 55, queued 60, working 90",
  ],
  ["a bot that was down before the task", [started(60)], [-5, 55], "down 55, queued 60, working 90"],
  ["a bot that never came back", [started(10)], [5, Infinity], "queued 10, down 90"],
  [
    "a crash that is no longer recorded",
    [started(10), called(20), started(60, "crash")],
    [200, 210],
    "queued 10, working 20, down 60, working 90",
  ],
])("downtime is no work: %s", (_, log, [from, to], expected) => {
  const run = { ...runOf("r", [["t1", 0, 90, { report: { status: "failed" } }]]), log };
  const spans = spansOf(run.tasks.t1, run, 100, [{ from, to }]);
  expect(spans.map((span) => `${span.kind} ${span.to}`).join(", ")).toBe(expected);
});

test.each(["SIGKILL", "SIGTERM"])(
  "the minute after a %s is downtime, during it and later",
  async (signal) => {
    const crew = await startCrew({ apps: { lead: {}, coder: {} }, files: { "crew.yaml": "cards: off" } });
    onTestFinished(() => crew.close());
    const context = { crew: loadCrew(crew.dir, crew.env), store: crew.store, clock: crew.clock };
    const spansIn = async (run) => (await runViewOf(context, { run, live: false }, "en")).tasks[1].spans;
    const [reached, held] = [gate(), gate()];
    crew.script = ({ bot, step }) => {
      if (bot === "coder") return (reached.open(), held.then(() => "写好了"));
      return step === 0 ? plan(["coder", "写接口"]) : "好了";
    };
    const request = crew.feishu.say(crew.group(), crew.ann, "@队长 群内协作 做登录");
    await reached;
    crew.clock.advance(10_000);
    await until("a heartbeat", async () =>
      (await crew.store.presences()).some(
        ({ bot, at, startedAt }) => bot === "coder" && at > startedAt + 10_000,
      ),
    );
    await crew.kill("coder", signal);
    crew.clock.advance(60_000);
    expect((await spansIn(await crew.live(request))).at(-1).kind).toBe("down");

    held.open();
    await crew.start("coder");
    const spans = await spansIn(await crew.ended(request));
    const seconds = (wanted) =>
      spans.reduce((sum, { kind, from, to }) => sum + (kind === wanted ? (to - from) / 1000 : 0), 0);
    expect([seconds("working"), seconds("down")].map((each) => Math.floor(each / 10))).toEqual([1, 6]);
  },
);
