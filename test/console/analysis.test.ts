import { expect, test } from "vitest";
import { graphOf } from "../../src/console/graph.js";
import { rulesOf } from "../../src/console/rules.js";
import { spansOf } from "../../src/console/spans.js";
import { layOut } from "../../src/console/web/parts/layout.js";
import { en } from "../../src/view/en.js";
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

test("a wait for tasks ends with the last of them, and the rest is the queue's", () => {
  const run = runOf("r", [["t1", 10, 40]]);
  const lines = {
    2: "started",
    10: "waits for t1",
    70: "resumed",
    75: "waits for the admin (1234)",
    95: "resumed",
  };
  run.log = Object.entries(lines).map(([at, text]) => ({ at: Number(at), task: "t0", kind: "task", text }));
  run.log.splice(4, 0, { at: 90, task: "t0", kind: "message", text: "1234: approved" });
  expect(
    spansOf(run.tasks.t0, run, 500)
      .map(({ kind, to }) => `${kind} ${to}`)
      .join(", "),
  ).toBe("queued 2, working 10, tasks 40, queued 70, working 75, person 90, queued 95, working 100");
});

test("a tag made a name, a time-out and a report by code are listed in order", () => {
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
  run.log = [{ at: 90, task: "t0", kind: "rule", text: "tags became names: Web" }];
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
