import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "../cli/support.js";
import { ROOT_DIR } from "../support/files.js";

const simulate = (...args) =>
  launch(join(ROOT_DIR, "test/simulation/run.js"), args, { NODE_ENV: "production" }).ended;

// `npm test` runs the 2,000 seeds themselves beside vitest.
test("a seed replays exactly", async () => {
  async function log(seed) {
    const { code, stdout } = await simulate("--seed", String(seed));
    expect(code, stdout).toBe(0);
    return stdout.split("\n").slice(0, -2);
  }
  // Any change to the simulation changes what a seed plays, so this takes the first one in which much happens.
  let [seed, first] = [0, []];
  while (first.length <= 20 && seed < 10) first = await log(++seed);
  expect(first.length).toBeGreaterThan(20);
  expect(await log(seed)).toEqual(first);
});
