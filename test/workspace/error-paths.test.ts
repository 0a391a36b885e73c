import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { failureText } from "../../src/features/flows/pull-requests/job.js";
import { explainInChat } from "../../src/support/explain-in-chat.js";
import { inWorkspace } from "../../src/workspace/paths.js";
import { readRecord } from "../../src/workspace/records.js";
import { tempDir } from "../support/files.js";

test("a chat is told of a damaged record or folder without the server's path", async () => {
  const dir = realpathSync(tempDir({ "data/folders/oc_1/pushes.json": "{", "disk/oc_1": "a file" }));
  symlinkSync(join(dir, "disk"), join(dir, "work"));
  const crew = { dataDir: join(dir, "data"), workspace: join(dir, "work"), language: "zh" };
  const told = (work) => work.catch((error) => failureText(error, { crew }));
  const record = await told(readRecord(join(crew.dataDir, "folders/oc_1/pushes.json"), z.unknown()));
  const folder = await told(inWorkspace(crew, "oc_1"));
  expect(record).toContain("folders/oc_1/pushes.json 已损坏");
  expect(folder).toContain("oc_1 本该是");
  expect(record + folder).not.toContain(dir);
});

test("a folder's name in the middle of a path stays", () => {
  const crew = { dataDir: "/crew-data", workspace: "/crew-work" };
  expect(explainInChat(new Error("src/crew-data/a, '/crew-data/b'"), crew).en).toBe("src/crew-data/a, 'b'");
});
