import { expect, test } from "vitest";
import { graphOf } from "../../src/console/graph.js";
import { rulesOf } from "../../src/console/rules.js";
import { spansOf } from "../../src/console/spans.js";
import { layOut } from "../../src/console/web/components/layout.js";
import { en } from "../../src/runtime/wording/en.js";
import { chatWith, spec } from "../core/support.js";
import { runOf } from "./support.js";

test("the critical path goes through dependencies, rounds and subagents, and past notices", () => {
  const { after, last, critical } = graphOf(
    runOf("r", [
      ["t1", 1, 10],
      ["t2", 1, 30],
      ["t3", 1, 40, { needs: ["t1", "t2"] }],
      ["t4", 1, 35],
      ["t5", 5, 25, { parent: "t2", via: "inside" }],
      ["t6", 50, 60],
      ["t7", 50, 99, { via: "notice" }],
    ]),
  );
  expect([after.get("t1"), after.get("t5"), after.get("t6"), last]).toEqual([
    ["t0"],
    ["t2"],
    ["t3", "t4"],
    ["t6"],
  ]);
  expect([...critical].toSorted()).toEqual(["t0", "t2", "t3", "t5", "t6"]);
});

test("a task that was cancelled early does not hide the dependency that went on", () => {
  const run = runOf("r", [
    ["t1", 1, 10],
    ["t2", 1, 90],
    ["t3", 1, 10, { needs: ["t1", "t2"] }],
    ["t4", 1, 50],
  ]);
  expect([...graphOf(run).critical]).toEqual(["t0", "t2"]);
});

test("the tasks of an amendment join the round that is under way", () => {
  const it = chatWith();
  const inside = (name, fields) => spec(name, { openId: undefined, ...fields });
  it.plan(inside("a"), inside("b"), inside("c", { needs: ["b"] }));
  it.finish("t2", { status: "failed" });
  it.now = 10;
  const reassign = [{ task: "t2", assignee: "a" }];
  it.apply({ type: "amended", run: "r", said: "", consent: [], cancel: [], reassign, add: [] });
  // The old t3 needs t4 now, so a t4 that followed it would close a circle.
  expect(Object.fromEntries(graphOf(it.run()).after)).toEqual({
    t1: ["t0"],
    t2: ["t0"],
    t3: ["t4"],
    t4: ["t0"],
    t5: ["t4"],
  });
});

test("the tasks that a retry repeats do not follow those that it carried over", () => {
  const tasks = [
    ["t1", 1, 10],
    ["t2", 50, 60],
    ["t3", 50, 70, { needs: ["t1"] }],
  ];
  const { after, critical } = graphOf({ ...runOf("r", tasks), retries: "old", createdAt: 50 });
  expect([after.get("t2"), [...critical]]).toEqual([["t0"], ["t0", "t3"]]);
});

test("a run's log tells where each task's time went, and that one crashed", () => {
  const it = chatWith();
  const question = { on: "person", who: "admin", text: "?", code: "1234" };
  const moves = {
    1: () => it.claim("t0"),
    2: () =>
      it.step("t0", {
        waits: { w: { on: "tasks", tasks: [spec("web"), spec("@art", { needs: ["web"] })] } },
      }),
    3: () => it.post("task/t1"),
    4: () => it.claim("t1"),
    5: () => it.apply({ type: "released", ...it.attempt("t1") }),
    6: () => it.claim("t1"),
    7: () => it.step("t1", { waits: { q: question } }),
    8: () => it.apply({ type: "answered", run: "r", code: "1234", answer: { kind: "approved", by: "Bo" } }),
    9: () => it.claim("t1"),
    10: () => it.claim("t1"),
    11: () => it.step("t1", { report: { status: "done" } }),
    12: () => it.post("task/t2"),
    13: () => it.apply({ type: "reported", run: "r", task: "t2", messageId: "om_art", text: "drawn" }),
    14: () => it.claim("t0"),
  };
  for (const [at, move] of Object.entries(moves)) {
    it.now = Number(at);
    expect(move(), at).toBe(true);
  }
  const spent = (task) =>
    spansOf(task, it.run(), 20)
      .map(({ kind, to }) => `${kind} ${to}`)
      .join(", ");
  expect(Object.values(it.run().tasks).map(spent)).toEqual([
    "queued 1, working 2, tasks 13, queued 14, working 20",
    "queued 4, working 5, down 6, working 7, person 8, queued 9, down 10, working 11",
    "blocked 11, queued 12, working 13",
  ]);
  expect(rulesOf(it.run(), { bots: [] }, en)).toMatchObject([{ at: 10, task: "t1", kind: "crash" }]);
});

test("an ignored tag, a time-out and a report by code are listed in order", () => {
  const limit = { kind: "limit", setting: "taskTimeoutSeconds", value: 60 };
  const run = runOf("r", [
    ["t1", 1, 60, { report: { status: "timed-out", reason: limit } }],
    [
      "t2",
      2,
      20,
      { via: "inside", report: { status: "failed", reason: { kind: "model", fault: "empty", detail: "" } } },
    ],
  ]);
  run.log = [{ at: 90, task: "t0", type: "tags-ignored", names: "Web" }];
  expect(rulesOf(run, { bots: [{ id: "web" }] }, en)).toMatchObject([
    { task: "t2", kind: "subagent" },
    { task: "t2", kind: "reported" },
    { task: "t1", kind: "timed-out", text: expect.stringContaining("taskTimeoutSeconds") },
    { task: "t0", kind: "named", text: "Web" },
  ]);
});

test("in the drawing, an edge that passes a row goes beside its nodes", () => {
  const nodes = Object.entries({ a: [], b: ["a"], c: ["a", "b"] }).map(([id, after]) => ({ id, after }));
  const { boxes, edges, nodeWidth } = layOut(nodes, 400);
  const { path } = edges.find(({ from, to }) => from.id === "a" && to.id === "c");
  const [, passesAt] = /([\d.]+) [\d.]+v/.exec(path);
  expect(Math.abs(passesAt - boxes[1].x)).toBeGreaterThan(nodeWidth / 2);
});
