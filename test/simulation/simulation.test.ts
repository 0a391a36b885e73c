import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "../cli/support.js";
import { ROOT_DIR } from "../support/files.js";

const simulate = (...args) =>
  launch(join(ROOT_DIR, "test/simulation/run.js"), args, { NODE_ENV: "production" }).ended;

test(
  "the promises hold under a hostile model and every fault, for 2,000 seeds",
  { timeout: 300_000 },
  async () => {
    expect(await simulate("--seeds", "2000")).toEqual({
      code: 0,
      stdout: expect.stringContaining("held for 2000 seeds"),
      stderr: "",
    });
  },
);

test("a seed replays exactly", async () => {
  const log = async () => (await simulate("--seed", "7")).stdout.split("\n").slice(0, -2);
  const [first, second] = await Promise.all([log(), log()]);
  expect(first.length).toBeGreaterThan(20);
  expect(second).toEqual(first);
});
