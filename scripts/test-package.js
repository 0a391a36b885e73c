// Installs the package as a user would, from a tarball and from a git URL, and plays one collaboration.
// It tests the last commit, and needs the npm registry.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT_DIR = fileURLToPath(new URL("..", import.meta.url));
const STEP_MS_MAX = 600_000;

const scratch = mkdtempSync(join(tmpdir(), "feishu-crew-package-"));
const ours = /^(?:FEISHU|OPENAI|CREW)_|^npm_config_local_prefix$/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ours.test(name)));

function run(cwd, command, ...args) {
  const stdio = ["ignore", "pipe", "inherit"];
  return execFileSync(command, args, { cwd, env, stdio, encoding: "utf8", timeout: STEP_MS_MAX });
}

function folder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

function tryOut(label, source) {
  const project = folder(label);
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", source);

  const empty = folder(`${label}-crew`);
  const command = join(project, "node_modules", ".bin", "feishu-crew");
  const chat = run(empty, command, "playground", "--say", "群内协作 实现用户登录功能");
  for (const worker of ["开发", "排错", "测试"]) {
    assert.match(chat, new RegExp(`^队长 → @${worker}$`, "m"));
    assert.match(chat, new RegExp(`^${worker} → @队长$`, "m"));
  }
  assert.match(chat, /^队长 → @你$/m);
  assert.deepEqual(readdirSync(empty), [], "the playground left files in the crew's folder");
  console.log(`ok: ${label}, on Node ${process.versions.node}`);
}

try {
  const clone = join(scratch, "clone");
  run(scratch, "git", "clone", "--quiet", ROOT_DIR, clone);
  const packed = folder("packed");
  run(clone, "npm", "pack", "--loglevel=error", "--pack-destination", packed);
  tryOut("tarball", join(packed, readdirSync(packed)[0]));
  tryOut("git", `git+${pathToFileURL(clone).href}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
