import { expect, test } from "vitest";
import { kindOf, summarize } from "../../src/core/summary.js";
import { runOf } from "../console/support.js";

const failed = { report: { status: "failed" } };
const command = { executor: { kind: "command", name: "help", args: {} } };
const trigger = { origin: { kind: "trigger", feature: "schedules", id: "s1" } };

test.for([
  ["done", [["t1", 1, 2]], {}],
  ["partial", [["t1", 1, 2, failed]], {}],
  [
    "done",
    [
      ["t1", 1, 2, failed],
      ["t2", 3, 4, { continues: "t1" }],
    ],
    {},
  ],
  ["failed", [["t1", 1, 2, failed]], failed],
  ["stopped", [["t1", 1, 2]], { report: { status: "cancelled" } }],
])("the outcome %s, case %#", ([outcome, tasks, root]) => {
  expect(summarize(runOf("r", tasks, root)).outcome).toBe(outcome);
});

test.for([
  ["request", {}, {}],
  ["request", { executor: { kind: "job", name: "apply", args: {} } }, {}],
  ["request", {}, { origin: { kind: "foreign-bot", as: "task" } }],
  ["command", command, {}],
  ["trigger", {}, trigger],
  ["internal", command, trigger],
  ["internal", { endedAt: 0 }, {}],
  ["internal", { endedAt: 0, messageId: "om_1" }, trigger],
  ["internal", {}, { place: { chat: "crew", direct: true } }],
])("the kind %s, case %#", ([kind, root, more]) => {
  expect(summarize({ ...runOf("r", [], root), ...more }).kind).toBe(kind);
});

test.for([
  ["internal", { title: "👋" }],
  ["command", { title: "@Boss /help" }],
  ["command", { title: "@Boss 停" }],
  ["request", { title: "@Boss /push" }],
  ["request", { title: "@Boss /status 接口返回 500", tokens: 9 }],
  ["request", { title: "@Boss hello", status: "failed" }],
  ["request", { title: "@Agent fix it", endedAt: 60_000 }],
])("a summary that was stored without a kind is of the kind %s: %o", ([kind, fields]) => {
  expect(kindOf({ ...summarize(runOf("r", [])), kind: undefined, ...fields })).toBe(kind);
});
