import { execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "../support/files.js";
import { git, repository } from "../support/sample-project.js";
import { opened, put } from "./files-support.js";

const filesOf = ({ patch }) => patch.match(/(?<=^diff --git a\/)\S+/gm);

test("a diff has all the work since the base, and nothing that is ignored", async () => {
  const { origin } = repository({ ".gitignore": "dist/\n", "dist/kept": "1\n", gone: "bye\n", run: "go\n" });
  const { folder, diff } = await opened({ committed: "c\n" }, { repo: origin });
  git(folder, "add", ".");
  git(folder, "commit", "--message=Mine");
  put(folder, { "dist/kept": "2\n", "dist/new": "", "新.js": "n\n" });
  rmSync(join(folder, "gone"));
  chmodSync(join(folder, "run"), 0o755);
  execFileSync("mkfifo", [join(folder, "fifo")]);
  const shown = await diff();
  expect(filesOf(shown)).toEqual(["committed", "dist/kept", "gone", "run", "新.js"]);
  expect(shown.stat).toContain("5 files changed");
  expect(git(folder, "diff", "--cached")).toBe("");
});

test("a fresh clone has no diff, with converted line ends, symlinks and a submodule too", async () => {
  const { origin } = repository({ ".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n" }, (checkout) => {
    symlinkSync("nowhere", join(checkout, "link"));
    git(checkout, "clone", repository({ a: "" }).origin, "lib");
  });
  const { folder, diff } = await opened({ "lib/stray": "" }, { repo: origin });
  expect(readFileSync(join(folder, "a.bat"), "utf8")).toBe("a\r\n");
  expect(await diff()).toEqual({ stat: "", patch: "" });
});

test("a file that cannot be taken is named, and a huge patch is cut", async () => {
  const { folder, diff } = await opened({ big: "" }, { repo: repository({ a: "" }).origin });
  truncateSync(join(folder, "big"), 2 ** 32);
  await expect(diff()).rejects.toThrow(/big is over 100 MB.*\.gitignore/);
  put(folder, { big: `${"x".repeat(999)}\n`.repeat(5000) });
  expect((await diff()).patch.slice(3_999_000)).toMatch(/^[x+\n]{999}…\n\[其余部分已截断。\]\n$/);
});

test("a name that is not UTF-8 is refused rather than left out", async (context) => {
  context.skip(process.platform !== "linux", "other systems allow no such name");
  const { folder, diff } = await opened({}, { repo: repository({ a: "" }).origin });
  writeFileSync(Buffer.concat([Buffer.from(`${folder}/`), Buffer.from([0xc4, 0xe3])]), "");
  await expect(diff()).rejects.toThrow("is not UTF-8");
});

const HOOKS = ["pre-commit", "pre-push", "post-index-change", "reference-transaction"];
const ATTRIBUTES = { ".gitattributes": "* filter=x diff=x\n" };

/** Each plants `trap` where the git of `folder` would run it. */
const TRAPS = {
  hooks(folder, trap) {
    mkdirSync(join(folder, ".git/hooks"));
    for (const hook of HOOKS) symlinkSync(trap, join(folder, ".git/hooks", hook));
  },
  fsmonitor: (folder, trap) => git(folder, "config", "core.fsmonitor", trap),
  "a filter"(folder, trap) {
    put(folder, ATTRIBUTES);
    git(folder, "config", "filter.x.clean", trap);
  },
  textconv(folder, trap) {
    put(folder, ATTRIBUTES);
    git(folder, "config", "diff.x.textconv", trap);
  },
  "a filter of the operator's"(folder, trap) {
    put(folder, ATTRIBUTES);
    const home = tempDir({ ".gitconfig": `[filter "x"]\nclean = ${trap}\n[diff "x"]\ntextconv = ${trap}\n` });
    vi.stubEnv("HOME", home);
    onTestFinished(() => void vi.unstubAllEnvs());
  },
  "a nested repository"(folder, trap) {
    git(folder, "clone", ".", "nested");
    git(folder, "add", "nested");
    git(join(folder, "nested"), "config", "core.fsmonitor", trap);
  },
  "a submodule"(folder, trap) {
    git(folder, "clone", repository({ a: "" }).origin, "other");
    renameSync(join(folder, "other"), join(folder, "lib"));
    put(folder, { ".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = none\n' });
    git(join(folder, "lib"), "config", "core.fsmonitor", trap);
  },
  "a .git file"(folder, trap) {
    TRAPS.fsmonitor(folder, trap);
    renameSync(join(folder, ".git"), join(folder, "moved"));
    put(folder, { ".git": "gitdir: moved\n" });
  },
  "a .git symlink"(folder, trap) {
    TRAPS.fsmonitor(folder, trap);
    renameSync(join(folder, ".git"), join(folder, "moved"));
    symlinkSync("moved", join(folder, ".git"));
  },
};

test.each(Object.keys(TRAPS))("diff and push run nothing that is planted in %s", async (name) => {
  const { origin } = repository({ a: "1\n" }, (checkout) =>
    git(checkout, "clone", repository({ a: "" }).origin, "lib"),
  );
  const { folder, open, instructions, diff, push } = await opened({}, { repo: origin });
  const markers = tempDir();
  const trap = join(tempDir(), "trap");
  writeFileSync(trap, `#!/bin/sh\ntouch ${markers}/ran\n`, { mode: 0o755 });
  TRAPS[name](folder, trap);
  put(folder, { a: "2\n" });
  await open();
  await instructions();
  expect((await diff()).patch).toContain("-1\n+2");
  await push("work");
  expect(git(origin, "show", "work:a")).toBe("2");
  expect(readdirSync(markers)).toEqual([]);

  // The trap was live: plain git in the folder sets it off.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  execFileSync("sh", ["-c", "git status; git diff; git add a"], { cwd: folder, env, stdio: "pipe" });
  expect(readdirSync(markers)).toEqual(["ran"]);
});

test("nothing from outside the folder gets into a diff or a push", async () => {
  const { origin } = repository({ a: "1\n", "src/secret": "plain\n" });
  const other = repository({ secret: "marker\n" }).checkout;
  const otherHead = git(other, "rev-parse", "HEAD");
  const { folder, diff, push } = await opened(
    {
      ".git/objects/info/alternates": `${other}/.git/objects\n`,
      ".git/refs/heads/main": `${otherHead}\n`,
      "nested/.git": `gitdir: ${other}/.git\n`,
      "nested/mine": "",
    },
    { repo: origin },
  );
  git(folder, "config", "core.worktree", other);
  git(folder, "config", `url.${other}.insteadOf`, origin);
  rmSync(join(folder, "src"), { recursive: true });
  symlinkSync(other, join(folder, "src"));
  symlinkSync(join(other, "secret"), join(folder, "link"));
  const shown = await diff();
  expect(filesOf(shown)).toEqual(["link", "nested/mine", "src", "src/secret"]);
  expect(shown.patch).not.toMatch(new RegExp(`marker|${otherHead}`));
  await push("work");
  expect(git(origin, "log", "--patch", "work")).not.toMatch(new RegExp(`marker|${otherHead}`));
  expect(git(other, "branch")).toBe("* main");
});
