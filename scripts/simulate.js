// Runs the seeded simulation on every core: `--seeds 100000 [--from 1]`, or `--seed 42` to trace one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "2000" },
    from: { type: "string", default: "1" },
    seed: { type: "string" },
  },
});
const first = Number(values.seed ?? values.from);
const seeds = values.seed === undefined ? Number(values.seeds) : 1;
if (!Number.isInteger(first) || !Number.isInteger(seeds) || seeds < 1) {
  console.error("--seeds, --from and --seed take a whole number.");
  process.exit(2);
}

const share = Math.ceil(seeds / availableParallelism());
const exits = [];
for (let done = 0; done < seeds; done += share) {
  const child = spawn(
    process.execPath,
    [
      "node_modules/vitest/vitest.mjs",
      "run",
      "test/simulation/simulation.test.ts",
      "-t",
      "under faults",
      "--disable-console-intercept",
    ],
    {
      cwd: fileURLToPath(new URL("..", import.meta.url)),
      stdio: "inherit",
      env: {
        ...process.env,
        SIMULATE_FROM: String(first + done),
        SIMULATE_SEEDS: String(Math.min(share, seeds - done)),
        SIMULATE_TRACE: values.seed === undefined ? "" : "1",
      },
    },
  );
  exits.push(once(child, "exit"));
}
const passed = (await Promise.all(exits)).every(([code]) => code === 0);
console.log(
  passed ? `The promises held for ${seeds} seeds from ${first}.` : "A promise was broken; the seed is above.",
);
process.exit(passed ? 0 : 1);
