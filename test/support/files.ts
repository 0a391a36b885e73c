import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT_DIR = fileURLToPath(new URL("../..", import.meta.url));

/** A folder that is removed after the test, holding `files` (relative path → content). */
export function tempDir(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "crew-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  for (const [path, content] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

/** A folder of sample data that is kept outside the repository. Skips the test where it is absent. */
export function sharedDir(context, name) {
  const dir = join(ROOT_DIR, "..", "shared", name);
  context.skip(!existsSync(dir), `the sample data in ../shared/${name} is absent`);
  return dir;
}
