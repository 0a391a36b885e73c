import { describe, expect, test } from "vitest";
import { replay } from "../../../src/features/flows/stages/replay.js";
import { stageFlow } from "../../../src/features/flows/stages/stage-flow.js";
import { documentsOf, finding, FOLDER, project } from "./support.js";

const PASSED = { kind: "passed" };
const DESIGN = `${FOLDER}/design.md`;
const failed = (gate) => ({ kind: "failed", gate });
const writes = (path, text = "new") => ({ files: { [path]: text } });
const problems = (findings) => findings.map(({ problem }) => problem);

function applied(options = {}) {
  const shop = project(options);
  shop.run("apply");
  return shop;
}

// A stage that is under way is stored as the results of its effects. These are the effects that format 1 saved.
describe("a stage that format 1 began goes on", () => {
  const FIND = "load fetchBase filesIn filesIn";
  const READS = "save openTree delegate dropTrees";
  const WRITES = "save openTree delegate collect redLined dropTrees";
  const END = "save changed";
  const REVIEWS = "save openTree openTree delegate collect redLined collect redLined dropTrees";
  const HUNTS = "save openTree openTree delegate dropTrees";
  const CODES = `${FIND} settings ${READS} changed ${WRITES} save changed`;

  test.each([
    [
      "propose",
      false,
      `fetchBase branches filesIn openTree delegate collect redLined dropTrees changed filesIn save ${END}`,
    ],
    ["review", false, `${FIND} ${READS} ${REVIEWS} ${WRITES} ${END}`],
    ["apply", false, `${CODES} ${WRITES} changed save ${END}`],
    ["apply", true, `${CODES} ${HUNTS} changed save ${END}`],
    [
      "verify",
      false,
      `load filesIn save ${READS} save openTree test delegate dropTrees readFile writeFile save save ${END}`,
    ],
  ])("%s, duel: %s, from any step", (stage, duel, names) => {
    const options = { hasTest: false, ...(stage === "propose" && { files: {} }) };
    const { steps, verdict } = (stage === "verify" ? applied(options) : project(options)).run(
      stage,
      {},
      { duel },
    );
    const old = steps.filter(({ move }) => !["hasTest", "weakenedTests"].includes(move));
    expect([old.map(({ move }) => move).join(" "), verdict]).toEqual([names, PASSED]);

    const replayed = (count) =>
      replay(stageFlow(stage, { subject: "login", duel }, "en").flow, old.slice(0, count));
    for (const count of old.keys()) expect(replayed(count).done).toBe(false);
    expect(replayed(old.length).value.verdict).toEqual(PASSED);
  });

  test("but the results of other effects, or of other tasks, are not replayed", () => {
    const flow = () => stageFlow("apply", { subject: "login", duel: false }, "en").flow;
    const { steps } = project().run("apply");
    const upTo = steps.slice(0, steps.findIndex(({ move }) => move === "delegate") + 1);
    const from = (tasks) => replay(flow(), [...upTo.slice(0, -1), { ...upTo.at(-1), tasks }]);
    expect([from(["packet"])?.done, from(["rule"])]).toEqual([false, undefined]);
    expect(replay(flow(), [{ move: "branches", result: [] }])).toBeUndefined();
  });
});

test.each([
  ["review", "nope", { kind: "unknown-change", known: ["half", "login"] }],
  ["apply", "../../etc", { kind: "bad-name" }],
  ["verify", "a..b", { kind: "bad-name" }],
  ["apply", "archive", { kind: "bad-name" }],
  [
    "apply",
    "half",
    { kind: "missing-documents", missing: ["design.md", "tasks.md", "specs/<capability>/spec.md"] },
  ],
  ["verify", "login", { kind: "not-applied" }],
])("%s %s is refused, and changes nothing", (stage, subject, refusal) => {
  const shop = project({ files: { ...documentsOf("login"), "openspec/changes/half/proposal.md": "x" } });
  const { refused, handedOut } = shop.run(stage, {}, { subject });
  expect([refused, handedOut, shop.changes]).toEqual([refusal, [], {}]);
});

test("a change that is only in the chat's folder is adopted", () => {
  const shop = project({ files: {}, uncommitted: documentsOf("login") });
  expect(shop.run("review").verdict).toEqual(PASSED);
  expect(shop.head()).toEqual(documentsOf("login"));
});

describe("propose", () => {
  const whole = { files: documentsOf("logout") };
  const half = writes("openspec/changes/logout/proposal.md");
  const missing = ["design.md", "tasks.md", "specs/<capability>/spec.md"];
  const two = { files: { ...documentsOf("a"), ...documentsOf("b") } };

  test.each([
    ["a whole change", [whole], 1, PASSED],
    ["half, then the rest", [half, whole], 2, PASSED],
    ["half, twice", [half], 2, failed({ kind: "missing-documents", missing })],
    ["a name that is taken", [writes(DESIGN)], 2, failed({ kind: "name-taken", name: "login" })],
    ["two changes", [two], 2, failed({ kind: "not-one-change", names: ["a", "b"] })],
    ["two changes, then one", [two, whole], 2, PASSED],
    ["nothing", [{}], 2, failed({ kind: "not-one-change", names: [] })],
    ["no result", [{ ...whole, undelivered: true }], 1, failed({ kind: "task", role: "lead" })],
  ])("%s", (_, propose, tries, expected) => {
    const shop = project();
    const { verdict, handedOut, next } = shop.run("propose", { propose }, { subject: "a wish" });
    expect([verdict, handedOut.length]).toEqual([expected, tries]);
    expect([Object.keys(shop.changes), next.stage]).toEqual(
      expected === PASSED ? [["logout"], "review"] : [[], "propose"],
    );
  });

  test("the second try is told what the first lacked, and which names are taken", () => {
    const { descriptions } = project().run("propose", { propose: [half, whole] }, { subject: "a wish" });
    expect(descriptions("propose")[1]).toMatchObject({ subject: "a wish", taken: ["login"], missing });
  });
});

describe("review", () => {
  const clash = {
    "review-direction": writes(DESIGN, "sessions"),
    "review-feasibility": writes(DESIGN, "tokens"),
  };
  const conflict = {
    kind: "conflict",
    files: [{ path: DESIGN, text: expect.stringMatching(/sessions[^]*tokens/) }],
  };

  test.each([
    [
      "edits to two files are merged",
      { ...clash, "review-feasibility": writes(`${FOLDER}/tasks.md`) },
      PASSED,
      "sessions",
    ],
    ["a conflict that the lead leaves goes to the person", clash, conflict, "how"],
    ["a conflict that the lead settles", { ...clash, merge: writes(DESIGN, "both") }, PASSED, "both"],
    [
      "a merge that fails",
      { ...clash, merge: { ...writes(DESIGN, "both"), status: "failed" } },
      conflict,
      "how",
    ],
    [
      "one reviewer's failure keeps the other's edits",
      { "review-direction": { status: "blocked" }, "review-feasibility": writes(DESIGN, "tokens") },
      failed({ kind: "task", role: "lead" }),
      "tokens",
    ],
    [
      "a document may not be deleted",
      { "review-feasibility": { files: { [DESIGN]: undefined } } },
      failed({ kind: "missing-documents", missing: ["design.md"] }),
      "how",
    ],
  ])("%s", (_, tasks, verdict, design) => {
    const shop = project();
    expect([shop.run("review", tasks).verdict, shop.head()[DESIGN]]).toEqual([verdict, design]);
  });

  test("both reviewers get the scope at once, and the lead gets the conflicts", () => {
    const { effects, descriptions } = project().run("review", {
      ...clash,
      scope: { summary: "against src" },
    });
    const rounds = effects
      .filter(({ name }) => name === "delegate")
      .map(({ args }) => args[0].map(({ description }) => description.context));
    expect(rounds[1]).toEqual(["against src", "against src"]);
    expect(descriptions("merge")[0].conflicts).toEqual([DESIGN]);
  });

  test("code is dropped, and a hazard suggests a duel", () => {
    const { summary, files, next } = project().run("review", {
      "review-direction": writes("notes.txt"),
      merge: { hazards: ["concurrency"] },
    });
    expect([summary.dropped, files, next]).toEqual([["notes.txt"], [], { stage: "apply", duel: true }]);
  });
});

describe("apply", () => {
  const code = writes("src/login.js");
  const coder = failed({ kind: "task", role: "coder" });

  test.each([
    ["code", code, PASSED, ["src/login.js"]],
    [
      "a red line",
      { files: { ...code.files, "test/a.js": "" } },
      failed({ kind: "red-line", role: "coder", paths: ["test/a.js"] }),
      [],
    ],
    ["no work", {}, failed({ kind: "no-work" }), []],
    ["only the spec", writes(`${FOLDER}/specs/auth/spec.md`), failed({ kind: "no-work" }), []],
    ["code and the spec", { files: { ...code.files, [DESIGN]: "bent" } }, PASSED, ["src/login.js"]],
    ["blocked", { status: "blocked" }, coder, []],
    ["code without a result", { ...code, undelivered: true }, coder, ["src/login.js"]],
  ])("the coder gives %s", (_, implement, verdict, files) => {
    const shop = project();
    expect(shop.run("apply", { implement })).toMatchObject({ verdict, files });
    expect(shop.changes["login"].applied).toBe(verdict === PASSED);
  });

  test.each([
    ["finds nothing", {}, PASSED, false],
    ["fixes the code", writes("src/login.js", "fixed"), PASSED, true],
    ["removes all the code", { files: { "src/login.js": undefined } }, failed({ kind: "no-work" }), true],
    ["fails", { status: "failed" }, failed({ kind: "task", role: "debug" }), undefined],
  ])("debug %s", (_, inspect, expected, rescued) => {
    const { verdict, record } = project().run("apply", { inspect });
    expect([verdict, record.rescued]).toEqual([expected, rescued]);
  });

  test("a failed setup ends the stage, unless the change's own code may have broken it", () => {
    const gate = failed({ kind: "setup", output: "broken" });
    expect(project({ setup: () => "broken" }).run("apply")).toMatchObject({
      verdict: gate,
      handedOut: ["packet"],
    });

    const shop = project({ setup: (files) => (files["state"] === "broken" ? "broken" : undefined) });
    expect(shop.run("apply", { implement: writes("state", "broken") }).verdict).toEqual(gate);
    const { verdict, descriptions } = shop.run("apply", { implement: writes("state", "mended") });
    expect([verdict, descriptions("implement")[0].setupFailure]).toEqual([PASSED, "broken"]);
  });
});

describe("a duel", () => {
  const at = (line) => finding(`bug at ${line}`, { location: `src/login.js:${line}` });
  const rejecting = (ids) => (description) => ({
    rulings: description.claims.map(({ id }) => ({
      id,
      verdict: ids.includes(id) ? "rejected" : "upheld",
      reason: "read it",
    })),
  });
  const duel = (lists, rejected = [], overruled = [], debugBots = 1) =>
    project({ debugBots }).run(
      "apply",
      {
        hunt: lists.map((lines) => ({ findings: lines.map(at) })),
        "cross-check": rejecting(rejected),
        rule: rejecting(overruled),
      },
      { duel: true },
    );

  test.each([
    ["nothing found", [[], []], [], [], "", 0],
    ["found by both", [[1], [1]], [], [], "cross-check cross-check fix", 1],
    ["found by one, and disproved", [[1], []], ["1.1"], [], "cross-check", 0],
    ["found by one, and upheld by the lead", [[1], []], [], [], "cross-check rule fix", 1],
    ["found by one, and rejected by the lead", [[1], []], [], ["1.1"], "cross-check rule", 0],
    ["found by both, and disproved once", [[1], [1]], ["1.1"], [], "cross-check cross-check rule fix", 1],
  ])("%s", (_, lists, rejected, overruled, later, confirmed) => {
    const { handedOut, summary } = duel(lists, rejected, overruled);
    expect(handedOut.join(" ")).toBe(`packet implement hunt hunt ${later}`.trim());
    expect(summary.duel).toMatchObject({ reviewers: 2, confirmed });
  });

  test.each([
    [["a.js:127"], ["a.js:126-127"], 1, false],
    [["`./src/a.js:127:5`"], ["a.js#L120-L130"], 1, false],
    [["src/a.js 第 12 至 14 行"], ["src/a.js, line 13 (login)"], 1, false],
    [["src/v2.js：7"], ["SRC\\v2.js (5–9)"], 1, false],
    [["a.js:127"], ["a.js:128-130"], 2, true],
    [["a.js:5"], ["data.js:5"], 2, true],
    [["src/a.js:5"], ["lib/a.js:5"], 2, true],
    [["a.js"], ["a.js:5"], 2, true],
    [["a.js:10", "a.js:50"], ["a.js:1-200"], 2, false],
  ])("%j and %j are %i bugs", (first, second, bugs, needsRuling) => {
    const hunt = [first, second].map((all) => ({
      findings: all.map((location) => finding("bug", { location })),
    }));
    const tasks = { hunt, "cross-check": rejecting([]), rule: rejecting([]) };
    const { summary, handedOut } = project().run("apply", tasks, { duel: true });
    expect([summary.duel, handedOut.includes("rule")]).toEqual([
      { reviewers: 2, claimed: bugs, confirmed: bugs, dropped: 0 },
      needsRuling,
    ]);
  });

  test("three hunters check in a ring, and see a claim without its reasoning", () => {
    const { assignments } = duel([[1], [2], [3]], [], [], 3);
    const checks = assignments
      .filter(({ description }) => description.kind === "cross-check")
      .map(({ botIndex, description }) => [botIndex, description.claims]);
    expect(checks).toEqual(
      [3, 1, 2].map((hunter, botIndex) => [
        botIndex,
        [{ id: `${hunter}.1`, location: `src/login.js:${hunter}`, problem: `bug at ${hunter}` }],
      ]),
    );
  });
});

describe("verify", () => {
  const of = (kind, more = {}) => finding(kind, { kind, ...more });
  const once = (...findings) => ({ judge: [{ findings }, {}] });

  test.each([
    ["nothing", {}, "judge test", "passed", "push"],
    ["a bug", once(of("bug")), "judge fix judge test", "passed", "push"],
    ["a missing function", once(of("missing")), "judge", "returned", "apply"],
    ["bad structure", once(of("structure")), "judge", "returned", "apply"],
    [
      "a small fix",
      once(of("naming", { smallFix: true })),
      "judge small-fix check-fix judge test",
      "passed",
      "push",
    ],
    ["a wrong spec and a missing function", once(of("spec"), of("missing")), "judge", "returned", "review"],
    ["a wrong spec and a bug", once(of("spec"), of("bug")), "judge fix", "returned", "review"],
    [
      "a bug that stays",
      { judge: { findings: [of("bug")] } },
      "judge fix judge fix judge fix judge",
      "rework-spent",
      "verify",
    ],
    [
      "a tester's finding that the lead dismisses",
      { test: { findings: [finding("slow")] } },
      "judge test judge",
      "passed",
      "push",
    ],
    ["a tester that gives up", { test: { status: "blocked" } }, "judge test", "failed", "verify"],
  ])("finds %s", (_, tasks, expected, kind, stage) => {
    const shop = applied();
    const { handedOut, verdict, next } = shop.run("verify", tasks);
    expect([handedOut.join(" "), verdict.kind, next.stage]).toEqual([expected, kind, stage]);
    expect([shop.changes["login"].verified, shop.head()[`${FOLDER}/tasks.md`]]).toEqual(
      kind === "passed" ? [true, "- [x] 1.1 login"] : [false, "- [ ] 1.1 login"],
    );
  });

  test.each([
    [1, "exit with 1"],
    [undefined, "did not finish"],
  ])("tests that end with %s outrank everyone who says that it works", (exitCode, words) => {
    const shop = applied({
      tests: (files) => ({ exitCode: files["src/login.js"] === "code" ? exitCode : 0, output: "" }),
    });
    const { handedOut, descriptions, record } = shop.run("verify", { fix: writes("src/login.js", "fixed") });
    expect(handedOut.join(" ")).toBe("judge test judge fix judge test");
    expect(problems(descriptions("fix")[0].findings)).toEqual([expect.stringContaining(words)]);
    expect(record).toMatchObject({ outcome: "passed", reworks: 1, intercepted: true });
  });

  test("its findings go to the next stage, worst first, and apply must then do new work", () => {
    const shop = applied();
    shop.run("verify", once(of("structure", { severity: "low" }), of("missing")));
    const { descriptions, verdict } = shop.run("apply");
    expect([problems(descriptions("implement")[0].findings), verdict]).toEqual([
      ["missing", "structure"],
      failed({ kind: "no-work" }),
    ]);
    expect(shop.run("apply", { implement: writes("src/logout.js") }).verdict).toEqual(PASSED);
    expect(shop.changes["login"].carried).toEqual([]);
  });

  test("a review settles a finding about the spec, and none about the code", () => {
    const shop = applied();
    shop.run("verify", once(of("spec"), of("missing")));
    expect(problems(shop.run("review").summary.findings)).toEqual(["missing"]);
  });
});

describe("rollback", () => {
  test.each([
    [undefined, { to: 3, files: [`${FOLDER}/tasks.md`] }, { applied: true, verified: false }],
    [2, { to: 2, files: [`${FOLDER}/tasks.md`, "src/extra.js"] }, { applied: false, verified: false }],
    [9, { files: [] }, { applied: true, verified: true }],
  ])("to checkpoint %s", (checkpoint, outcome, change) => {
    const shop = project();
    shop.run("apply", { inspect: writes("src/extra.js") });
    shop.run("verify");
    expect(shop.rollback("login", checkpoint)).toMatchObject(outcome);
    expect(shop.changes["login"]).toMatchObject(change);
  });

  test.each([
    ["a..b", { kind: "bad-name" }],
    ["nope", { kind: "unknown-change", known: ["login"] }],
  ])("of %s is refused", (name, refused) => {
    expect(applied().rollback(name)).toEqual({ refused });
  });
});
