import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT_DIR = fileURLToPath(new URL("..", import.meta.url));

// The flags undo what NODE_ENV, or the npm command that runs this script, would pass down.
const INSTALL =
  "npm ci --include=dev --ignore-scripts --global=false --dry-run=false --prefix . --no-audit --no-fund --loglevel=error";

export function installIfStale() {
  if (matchesLockfile()) return;
  console.error("Installing dependencies (up to a minute)…");
  const { status } = spawnSync(INSTALL, { cwd: ROOT_DIR, shell: true, stdio: ["ignore", "ignore", 2] });
  if (status !== 0) throw new Error("`npm ci` failed. Fix what it reports above, then try again.");
}

function matchesLockfile() {
  // npm writes this record last, so an interrupted install has none.
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(ROOT_DIR, record))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn("package-lock.json")).every(([path, wanted]) => {
    if (path === "") return true;
    const found = existsSync(join(ROOT_DIR, path)) ? installed[path] : undefined;
    return found === undefined ? wanted.optional : found.version === wanted.version;
  });
}

function packagesIn(lockfile) {
  return JSON.parse(readFileSync(join(ROOT_DIR, lockfile), "utf8")).packages;
}
