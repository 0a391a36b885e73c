import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { runs } from "../../src/cli/runs.js";
import { status } from "../../src/cli/status.js";
import { FOLDERS, RECORDING, setUp } from "../store/releases/json-output.js";
import { tempDir } from "../support/files.js";

test.each(FOLDERS)("`--json` prints for %s what the release that stored it did", async (folder) => {
  const recorded = JSON.parse(readFileSync(RECORDING, "utf8"))[folder];
  const dir = tempDir();
  setUp(dir, folder);
  const print = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => print.mockRestore());

  await status(dir, { json: true });
  await runs(dir, undefined, { limit: 99, json: true });
  for (const { id } of recorded.runs) await runs(dir, id, { limit: 99, json: true });

  expect(recorded.details.length).toBeGreaterThan(5);
  // Fields may be added. Every recorded one keeps its value, and every list its length and order.
  expect(print.mock.calls.map(([text]) => JSON.parse(text))).toMatchObject([
    recorded.status,
    recorded.runs,
    ...recorded.details,
  ]);
});
