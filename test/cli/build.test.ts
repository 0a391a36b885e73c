import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT_DIR, tempDir } from "../support/files.js";
import { launch } from "./support.js";

/** A tiny project with this one's scripts, whose lockfile is installed. */
function checkout() {
  const lockfile = JSON.stringify({ packages: { "node_modules/typescript": { version: "1.0.0" } } });
  const dir = tempDir({
    "package.json": '{"type": "module"}',
    "package-lock.json": lockfile,
    "node_modules/.package-lock.json": lockfile,
    "tsconfig.json": '{"compilerOptions": {"rootDir": "src", "types": []}, "include": ["src"]}',
    "src/a.ts": "export const a: number = 1;",
    "src/b.ts": "export const b: number = 2;",
  });
  for (const path of ["scripts", "ecosystem.config.js"])
    cpSync(join(ROOT_DIR, path), join(dir, path), { recursive: true });
  symlinkSync(join(ROOT_DIR, "node_modules", "typescript"), join(dir, "node_modules", "typescript"));
  // With an empty PATH there is no npm, so that an install fails instead of reaching a registry.
  const env = { PATH: tempDir() };
  return { dir, run: (file) => launch(join(dir, file), [], env, dir).ended };
}

test("dist/ is built when it is missing or stale, and only then", async () => {
  const { dir, run } = checkout();
  const prepare = () => run("scripts/prepare.js");
  expect(await prepare()).toEqual({ code: 0, stdout: "", stderr: "Building…\n" });
  expect(await prepare()).toEqual({ code: 0, stdout: "", stderr: "" });

  rmSync(join(dir, "src", "b.ts"));
  await prepare();
  expect(readdirSync(join(dir, "dist"))).toEqual(["a.js"]);

  writeFileSync(join(dir, "dist", "a.js"), "damaged");
  await prepare();
  expect(readFileSync(join(dir, "dist", "a.js"), "utf8")).toContain("a = 1");
});

test("a changed lockfile calls for an install, whose failure is explained", async () => {
  const { dir, run } = checkout();
  const packages = { "node_modules/typescript": { version: "2.0.0" } };
  writeFileSync(join(dir, "package-lock.json"), JSON.stringify({ packages }));
  expect(await run("scripts/prepare.js")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Installing[^]*`npm ci` failed/),
  });
});

test("ecosystem.config.js says what to do when nothing is built", async () => {
  expect(await checkout().run("ecosystem.config.js")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("npm run build"),
  });
});
