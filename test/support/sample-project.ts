import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./files.js";

const TARBALL = "vendor/tiny-hash-1.0.0.tgz";

export const AGENTS_TEXT = "Never keep a password as plain text: hash it with tiny-hash.";

/** A src/login.js that passes the sample's tests. */
export const LOGIN_SOURCE = `import { hash } from "tiny-hash";
import { users } from "./users.js";

export function login(name, password) {
  return users.get(name) === hash(password);
}
`;

const DEPENDENCY = {
  "package/package.json": json({ name: "tiny-hash", version: "1.0.0", type: "module", main: "index.js" }),
  "package/index.js": `import { createHash } from "node:crypto";

export const hash = (text) => createHash("sha256").update(text).digest("hex");
`,
};

const SOURCES = {
  ".gitignore": "node_modules/\n",
  ".npmrc": "audit=false\nfund=false\nupdate-notifier=false\n",
  "AGENTS.md": `${AGENTS_TEXT}\n`,
  "src/users.js": `import { hash } from "tiny-hash";

export const users = new Map([["ada", hash("lovelace")]]);
`,
  "test/login.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { login } from "../src/login.js";

test("the right password logs in", () => assert.equal(login("ada", "lovelace"), true));
test("a wrong password does not", () => assert.equal(login("ada", "babbage"), false));
test("an unknown user does not", () => assert.equal(login("bob", "lovelace"), false));
`,
};

/** Git as a person would run it in `dir`, without this machine's settings. */
export function git(dir, ...args) {
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], {
    cwd: dir,
    env,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

/** A person's `checkout` with one commit of `files` on main, and the bare `origin` that has it too. */
export function repository(files, prepare = (_checkout) => {}) {
  const checkout = realpathSync(tempDir(files));
  const origin = join(realpathSync(tempDir()), "origin.git");
  git(checkout, "init", "--initial-branch=main");
  prepare(checkout);
  git(checkout, "add", "--all", "--force");
  git(checkout, "commit", "--message=Start");
  git(checkout, "clone", "--bare", "--no-hardlinks", ".", origin);
  git(checkout, "remote", "add", "origin", origin);
  return { checkout, origin };
}

/** A Node project whose `npm ci` needs no network, and whose `npm test` fails until src/login.js is written. */
export function sampleProject() {
  return repository(SOURCES, (checkout) => {
    const tarball = join(checkout, TARBALL);
    mkdirSync(join(checkout, "vendor"));
    execFileSync("tar", ["-czf", tarball, "package"], { cwd: tempDir(DEPENDENCY) });
    const integrity = `sha512-${createHash("sha512").update(readFileSync(tarball)).digest("base64")}`;
    const about = { name: "sample", version: "1.0.0", dependencies: { "tiny-hash": `file:${TARBALL}` } };
    const packages = {
      "": about,
      "node_modules/tiny-hash": { version: "1.0.0", resolved: `file:${TARBALL}`, integrity },
    };
    const manifest = { ...about, private: true, type: "module", scripts: { test: "node --test" } };
    const lock = { name: "sample", version: "1.0.0", lockfileVersion: 3, requires: true, packages };
    writeFileSync(join(checkout, "package.json"), json(manifest));
    writeFileSync(join(checkout, "package-lock.json"), json(lock));
  });
}

function json(value) {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
