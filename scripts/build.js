import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT_DIR = fileURLToPath(new URL("..", import.meta.url));
const DIST_DIR = join(ROOT_DIR, "dist");
const STAMP_FILE = join(ROOT_DIR, "node_modules", ".cache", "feishu-crew-build");
const TSC_FILE = join(ROOT_DIR, "node_modules", "typescript", "bin", "tsc");

/** Makes dist/ match src/. Types are left to `npm test`. */
export function buildIfStale() {
  const sources = filesIn(join(ROOT_DIR, "src"), ".ts").map((file) => join("src", file));
  const inputs = hashOf(ROOT_DIR, ["tsconfig.json", "package-lock.json", ...sources]);
  const stamp = () => `${inputs} ${hashOf(DIST_DIR, filesIn(DIST_DIR, ".js"))}`;
  if (read(STAMP_FILE) === stamp()) return;

  console.error("Building…");
  const outDir = fs.mkdtempSync(join(tmpdir(), "feishu-crew-build-"));
  try {
    const args = [TSC_FILE, "--noCheck", "--outDir", outDir];
    const { status } = spawnSync(process.execPath, args, { cwd: ROOT_DIR, stdio: ["ignore", 2, 2] });
    if (status !== 0) throw new Error("The build failed. Fix what tsc reports above, then try again.");
    publish(outDir);
  } finally {
    fs.rmSync(outDir, { recursive: true, force: true });
  }
  replace(STAMP_FILE, stamp());
}

/** File by file, since bots may be running from dist/ and must never find it empty or half written. */
function publish(outDir) {
  const built = filesIn(outDir, ".js");
  for (const file of built) {
    const text = read(join(outDir, file));
    if (text !== read(join(DIST_DIR, file))) replace(join(DIST_DIR, file), text);
    if (text.startsWith("#!")) fs.chmodSync(join(DIST_DIR, file), 0o755);
  }
  for (const file of filesIn(DIST_DIR, ".js"))
    if (!built.includes(file)) fs.rmSync(join(DIST_DIR, file), { force: true });
}

function replace(file, text) {
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(draft, text);
  fs.renameSync(draft, file);
}

function read(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
}

function filesIn(dir, extension) {
  const entries = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, encoding: "utf8" }) : [];
  return entries.filter((entry) => entry.endsWith(extension)).toSorted();
}

function hashOf(dir, files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0${read(join(dir, file))}\0`);
  return hash.digest("hex");
}
