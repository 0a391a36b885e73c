import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCrew } from "../../../src/cli/crew.js";
import { openCommandStore } from "../../../src/store/command-store.js";
import { cli } from "../../cli/support.js";
import { addRun, DAY_MS, endRuns } from "../../store/samples.js";
import { tempDir } from "../../support/files.js";
import { used } from "../flows/stats/support.js";
import { ended, SETTINGS, stage } from "./support.js";

test("stats prints in the crew's language, for a period, and for every chat or for one", async () => {
  const dir = tempDir({ "crew.yaml": JSON.stringify({ ...SETTINGS, language: "zh" }) });
  const store = await openCommandStore(loadCrew(dir, {}));
  const unpriced = ended(Date.now() - 10 * DAY_MS, { root: used(5, 5, 0, "other") });
  for (const run of [unpriced, ended(Date.now()), ended(Date.now(), { chat: "oc_other", ...stage() })]) {
    await store.update(run.place.chat, addRun(run.id));
    await store.archive(run);
    await store.update(run.place.chat, endRuns);
  }
  await store.close();

  const stats = (...args) => cli(["--dir", dir, "stats", ...args]);
  const [week, one, unknown, badDays, run] = await Promise.all([
    stats("--days", "7"),
    stats("--json", "--chat", "oc_other"),
    stats("--chat", "oc_typo"),
    stats("--days", "99999"),
    cli(["--dir", dir, "runs", unpriced.id]),
  ]);
  expect(week.stdout).toMatch(/^ +请求 +2 +2 +0 +0 +1s +1s +22,000 +0% +0\.06$/m);
  expect(week.stdout).toMatch(/^ +合计 +1 +100% \(1\/1\) .* 11,000 +0\.03$/m);
  expect(JSON.parse(one.stdout)).toMatchObject({
    period: { days: 30 },
    requests: { count: 1 },
    total: { all: { stages: 1, wallMs: 1000 } },
    byStage: { apply: { withoutDuel: { firstPass: { count: 1, of: 1, rate: 1 } } } },
    runsSearchedMax: 100_000,
    priced: true,
    unpriced: [],
  });
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no chat "oc_typo"') });
  expect(badDays.stderr).toContain("from 1 to 3660");
  expect(run.stdout).toMatch(/^Cost +unknown \(no price for other\)$/m);
});

test("a crew that has never run has empty figures, and gets no data folder", async () => {
  const dir = tempDir();
  const { stdout } = await cli(["--dir", dir, "stats", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    requests: { count: 0 },
    total: { all: { stages: 0, cost: null } },
  });
  expect(existsSync(join(dir, "data"))).toBe(false);
});
