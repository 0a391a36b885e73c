import { expect, test } from "vitest";
import { classifyForeignMessage } from "../../src/core/foreign.js";
import { isRemoved } from "../../src/core/membership.js";
import { chatWith, request, spec } from "./support.js";

const FAILED = { status: "failed", reason: { kind: "internal", detail: "" } };
const STOP = { type: "stopped", run: "r", reason: { kind: "stopped", by: "安然" } };
const GUEST = { unionId: "on_guest", openId: "ou_@外援", name: "外援", bot: true };
const REPORT = { type: "reported", run: "r", task: "t1", messageId: "om_report", text: "好了" };
const COPY = {
  type: "requested",
  request: request({
    run: "copy",
    requester: GUEST,
    messageId: "om_report",
    sentAt: 1,
    origin: { kind: "foreign-bot", as: "task" },
  }),
};

test.each([
  ["a report", REPORT, COPY],
  ["a task", COPY, REPORT],
])("a foreign bot's message that was taken as %s is not taken again", (_, first, second) => {
  const it = chatWith();
  it.plan(spec("@外援"));
  it.post("task/t1");
  expect([it.apply(first), it.apply(second)]).toEqual([true, false]);
});

test("a foreign bot that cannot be @-ed never works as a subagent", () => {
  const it = chatWith();
  it.plan(spec("@外援", { openId: undefined }));
  expect(it.task("t1").report).toEqual({ status: "failed", reason: { kind: "out-of-reach" } });
});

test("a report is no task after a stop that came while the task was being posted", () => {
  const it = chatWith();
  it.plan(spec("@外援"));
  it.apply({ type: "sending", post: "r/task/t1" });
  it.apply(STOP);
  expect(classifyForeignMessage(it.chat, "lead", { from: GUEST.openId, sentAt: 1 }).is).toBe("addition");
});

test.each([
  ["reassigned", { reassign: [{ task: "t1", assignee: "debug" }] }],
  ["cancelled", { cancel: ["t1"] }],
])("a retry leaves out a failed task that was then %s", (how, change) => {
  const it = chatWith({ consent: [] });
  it.plan(spec("coder"), spec("tester"));
  it.finish("t1", FAILED);
  it.apply({
    type: "amended",
    run: "r",
    said: "改",
    consent: [],
    cancel: [],
    reassign: [],
    add: [],
    ...change,
  });
  if (how === "reassigned") it.finish("t3");
  it.apply(STOP);
  it.apply({ type: "requested", request: request({ run: "again", consent: [], resumes: it.run() }) });
  expect(it.due("lead").work.map(({ task }) => task.title)).toEqual(["tester的活"]);
});

test("a foreign bot's task fails if the chat's mode takes consent back before it is posted", () => {
  const it = chatWith();
  it.plan(spec("coder"), spec("@Art", { needs: ["coder"] }));
  it.post("task/t1");
  it.apply({ type: "modeChanged", mode: "alone" });
  it.finish("t1");
  expect(it.task("t2").report).toEqual({ status: "failed", reason: { kind: "out-of-reach" } });
});

test("a foreign bot's message from before its task is no report, even after the task has timed out", () => {
  const it = chatWith();
  const kindAt = (sentAt) => classifyForeignMessage(it.chat, "lead", { from: GUEST.openId, sentAt }).is;
  it.plan(spec("@外援"));
  it.post("task/t1", { createdAt: 50 });
  expect([kindAt(49), kindAt(50)]).toEqual(["task", "report"]);

  it.tickAt(it.task("t1").deadline);
  const origin = { kind: "foreign-bot", as: "addition" };
  const older = request({ run: "older", messageId: "om_older", sentAt: 49, origin, addedBy: GUEST.openId });
  expect(it.apply({ type: "requested", request: older })).toBe(true);
  expect(kindAt(it.now + 3_600_000)).toBe("addition");
});

test("a stopped request does not repeat what went out as a remark", () => {
  const it = chatWith();
  it.claim("t0");
  it.step("t0", { partialText: "先看看" });
  it.step("t0", { remark: "先看看\n分一下工", waits: { w: { on: "tasks", tasks: [spec("coder")] } } });
  it.apply(STOP);
  expect(it.task("t0").report).toEqual({ status: "cancelled", reason: STOP.reason });
});

test.each([
  ["is added again", (at) => ({ type: "present", bot: "coder", at })],
  [
    "is addressed",
    (sentAt) => ({ type: "requested", request: request({ run: `r${sentAt}`, owner: "coder", sentAt }) }),
  ],
])("a removal is remembered until the bot %s after it", (_, seenAt) => {
  const it = chatWith();
  it.apply({ type: "removed", bot: "coder", at: 10 });
  it.apply(seenAt(9));
  expect(isRemoved(it.chat, "coder")).toBe(true);
  it.apply(seenAt(11));
  expect(isRemoved(it.chat, "coder")).toBe(false);
});

test.each([
  ["sent before it", {}, "cancelled"],
  ["sent before it, in a thread", { place: { chat: "oc_1", direct: false, thread: "omt_1" } }, "cancelled"],
  ["sent after it", { sentAt: 11 }, undefined],
  ["of someone else", { requester: { unionId: "on_bo", openId: "ou_bo", name: "柏舟" } }, undefined],
  ["made by a button", { isMessage: false }, undefined],
])("a stop that is delivered first, and a request %s", (_, fields, status) => {
  const it = chatWith({
    sentAt: 10,
    executor: { kind: "command", name: "stop", args: {} },
    stops: { all: false, ofOthers: false },
  });
  it.apply({ type: "requested", request: request({ run: "late", sentAt: 9, isMessage: true, ...fields }) });
  expect(it.chat.runs.late.tasks.t0.report?.status).toBe(status);
});

test("a stop passes over a greeting that is not posted yet, and reaches the request that it means", () => {
  const it = chatWith({ requester: { unionId: "on_bo", openId: "ou_bo", name: "柏舟" } });
  const greeting = request({ run: "greeting", messageId: undefined, answer: "大家好" });
  const stop = request({
    run: "stop",
    sentAt: 1,
    executor: { kind: "command", name: "stop", args: {} },
    stops: { all: false, ofOthers: true },
  });
  for (const each of [greeting, stop]) it.apply({ type: "requested", request: each });
  expect(Object.keys(it.chat.outbox)).toEqual(["greeting/answer/t0", "r/answer/t0"]);
  expect([it.states(), it.chat.runs.stop.stoppedRuns]).toEqual([["cancelled"], 1]);
});
