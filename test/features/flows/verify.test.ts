import { expect, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { flows } from "../../../src/features/flows/index.js";
import { statsOf } from "../../../src/features/stats/report.js";
import { LOGIN_SOURCE } from "../../support/sample-project.js";
import { deliver, finding, judging, put, quickFlowCrew, rates } from "./crew.js";

async function figures({ crew: { dir, store, clock } }) {
  const context = { features: [flows], crew: loadCrew(dir, {}), store, clock };
  return (await statsOf(context, { days: 30, language: "en" })).stats;
}

test("a bug that only the tester catches goes back to the lead; rework is bounded, and then the person decides", async () => {
  const flow = await quickFlowCrew();
  await flow.say("/apply login");
  const bug = finding("空密码能登录");
  const verified = await flow.say("/verify login", {
    test: [deliver({ status: "failed", findings: [finding("拼写", { severity: "low" }), bug] })],
    judge: { times: [judging(), judging({ ...bug, kind: "bug" })] },
  });
  expect(verified.openings("judge")[1].last).toMatch(/空密码能登录[^]*拼写/);
  expect(verified.handedOut).toEqual([
    "judge",
    "test",
    "judge",
    "fix",
    "judge",
    "fix",
    "judge",
    "fix",
    "judge",
  ]);
  expect(verified.text).toMatch(/返工 3 轮后仍有问题[^]*\(缺陷 → 排错\)：空密码能登录/);
  expect((await flow.say("/push login", {}, { from: flow.crew.bo })).text).toMatch(
    /已推送[^]*还没有通过验收/,
  );
  expect(rates((await figures(flow)).total.all)).toEqual({
    firstPass: "1/2",
    rework: "1/2",
    debugRescue: "0/1",
    testerIntercept: "1/1",
    calls: 4 + 9,
  });
});

test("code routes each kind of finding, and a suggestion carries its findings to the next stage", async () => {
  const flow = await quickFlowCrew();
  const { say } = flow;
  await say("/apply login");
  const once = (...findings) => ({ judge: { times: [judging(...findings), judging()] } });

  const missing = await say(
    "/verify login",
    once(finding("没有登出", { kind: "missing" }), finding("文件太杂", { kind: "structure" })),
  );
  expect([missing.handedOut, missing.text]).toEqual([
    ["judge"],
    expect.stringMatching(/退回[^]*`\/apply login`$/),
  ]);
  expect((await say("/apply login")).text).toMatch(/❌[^]*没有任何改动[^]*没有登出/);
  const logout = { implement: [put({ "src/logout.js": "" }), deliver()] };
  expect((await say("/apply login", logout)).openings("implement")[0].last).toMatch(/没有登出[^]*文件太杂/);

  const spec = await say(
    "/verify login",
    once(finding("规格写反了", { kind: "spec" }), finding("越界", { kind: "bug" })),
  );
  expect([spec.handedOut, spec.text]).toEqual([
    ["judge", "fix"],
    expect.stringMatching(/退回[^]*`\/review login`$/),
  ]);
  const reviewed = await say("/review login");
  expect(reviewed.openings("review-feasibility")[0].last).toContain("规格写反了");
  expect(reviewed.openings("review-feasibility")[0].last).not.toContain("越界");

  const renamed = [put({ "src/login.js": `// 登录\n${LOGIN_SOURCE}` }), deliver()];
  const small = await say("/verify login", {
    ...once(finding("名字不清楚", { kind: "naming", smallFix: true })),
    "small-fix": renamed,
  });
  expect(small.handedOut).toEqual(["judge", "small-fix", "check-fix", "judge", "test"]);
  expect(small.text).toMatch(/✅[^]*src\/login.js/);
  expect(rates((await figures(flow)).total.withoutDuel)).toEqual({
    firstPass: "3/7",
    rework: "3/7",
    debugRescue: "0/2",
    testerIntercept: "0/1",
    calls: 4 + 1 + 3 + 4 + 2 + 4 + 6,
  });
});
