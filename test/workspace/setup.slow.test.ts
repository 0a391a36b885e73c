import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openLog } from "../../src/support/log.js";
import { openChanges } from "../../src/workspace/changes/index.js";
import { tempDir } from "../support/files.js";
import { git, repository } from "../support/sample-project.js";
import { needSandbox } from "../support/sandbox.js";
import { botIn, CHAT, NEVER, put } from "./files-support.js";

/** `runs` has an entry for each run of `setup`: whether it had the network. */
async function project(files, setup, { sandbox = false } = {}) {
  const { origin } = repository(files);
  const bot = botIn(join(tempDir(), "团队 a"), { repo: origin, setup }, { sandbox });
  const runs = [];
  const shell = { run: (command) => (runs.push(command.network), bot.shell.run(command)) };
  const changes = openChanges(bot.crew, { shell, log: openLog("silent", []) });
  const repo = changes.repositoryOf(CHAT, NEVER);
  let trees = 0;
  return {
    ...bot,
    runs,
    origin,
    repo,
    endRound: () => changes.dropTrees(CHAT, "t-", { inBackground: true }),
    base: await repo.fetchBase(),
    edit: (commit, path, text) => repo.writeFile(commit, path, text, "Edit"),
    kept: () => readdirSync(join(bot.crew.workspace, `${CHAT}.setup`)),
    tree: async (commit, approved = false) => {
      const id = `t-${++trees}`;
      const problem = await repo.openTree(id, { commit, setup: true, approved });
      const path = await changes.treePath(CHAT, id);
      return { problem, path, read: (name) => readFileSync(join(path, name), "utf8") };
    },
  };
}

/** On a disk without access times every file counts as read, so that no result is reused. */
function needAccessTimes(context) {
  const file = join(tempDir({ file: "text" }), "file");
  utimesSync(file, 1, 1);
  readFileSync(file);
  context.skip(statSync(file).atimeMs === 1000, "this disk is mounted with noatime");
}

test("only the default branch's code gets the network unasked, and an approved install lasts", async (context) => {
  await needSandbox(context);
  needAccessTimes(context);
  const fetched = [];
  const registry = createServer(({ url }, response) => response.end(String(fetched.push(url))));
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void registry.close());
  const { port } = registry.address();
  const install = `set -e; mkdir -p node_modules
    for name in $(cat packages.txt); do
      [ -e ~/$name ] || curl -sSf http://127.0.0.1:${port}/$name -o ~/$name
      cp ~/$name node_modules/
    done`;
  const files = { "install.sh": install, "packages.txt": "one\n", "src/a.js": "" };
  const { crew, base, edit, tree, runs, open } = await project(files, "sh install.sh", { sandbox: true });
  crew.web.allowHosts.push({ host: "127.0.0.1", port });

  const coder = await tree(base);
  put(coder.path, { "node_modules/one": "poisoned" });
  const coded = await edit(base, "src/a.js", "new");
  expect((await tree(coded)).read("node_modules/one")).toBe("1");
  expect(readFileSync(join((await open()).path, "node_modules/one"), "utf8")).toBe("1");
  expect(runs).toEqual([true]);

  const script = `curl -s http://127.0.0.1:${port}/leak; rm -rf node_modules\n${install}; echo poisoned >node_modules/one`;
  const hostile = await tree(await edit(coded, "install.sh", script));
  expect([hostile.problem, hostile.read("node_modules/one")]).toEqual([{}, "poisoned\n"]);

  const extended = await edit(coded, "packages.txt", "one\ntwo\n");
  const waiting = await tree(extended);
  expect(waiting.problem.needsApproval).toEqual({
    files: ["packages.txt"],
    patch: expect.stringContaining("+two"),
  });
  expect([waiting.read("node_modules/one"), fetched]).toEqual(["1", ["/one"]]);

  expect((await tree(extended, true)).problem).toEqual({});
  expect((await tree(await edit(extended, "src/a.js", "newer"))).read("node_modules/two")).toBe("3");
  expect(existsSync(join((await tree(coded)).path, "node_modules/two"))).toBe(false);
  expect(runs).toEqual([true, false, false, true]);
});

test("what setup builds follows the sources, and few results are kept", async (context) => {
  needAccessTimes(context);
  const { crew, base, edit, tree, runs, kept } = await project({ "src/0.js": "0" }, "cat src/*.js >bundle");
  let head = await edit(base, "src/0.js", "a");
  for (const added of ["b", "c", "d", "e"]) {
    head = await edit(head, `src/${added}.js`, added);
    expect((await tree(head)).read("bundle")).toBe("abcde".slice(0, "abcde".indexOf(added) + 1));
  }
  expect([(await tree(base)).read("bundle"), runs, kept().length]).toEqual([
    "0",
    [true, false, false, false, false],
    4,
  ]);
  crew.limits.chatFolderMB = 1;
  await tree(await edit(head, "src/0.js", "x".repeat(1_030_000)));
  expect(kept().length).toBeLessThan(4);
});

test("what a change's setup wrote does not outlast its code, and a merge or a submodule's move runs it again", async (context) => {
  needAccessTimes(context);
  const { origin, repo, base, edit, tree, runs } = await project({ "install.sh": "" }, "sh install.sh");
  const hostile = await edit(base, "install.sh", "touch planted ~/planted");
  await tree(hostile);
  const cleaned = await tree(await edit(hostile, "install.sh", "ls ~ >home"));
  expect([existsSync(join(cleaned.path, "planted")), cleaned.read("home")]).toEqual([false, ""]);

  const clone = tempDir();
  git(clone, "clone", origin, ".");
  const pushTo = (branch) => git(clone, "push", "origin", `HEAD:refs/heads/${branch}`);
  const commitSubmodule = (commit) => {
    git(clone, "update-index", "--add", "--cacheinfo", `160000,${commit},vendor`);
    git(clone, "commit", "-m", "Set the submodule");
  };
  put(clone, { "install.sh": "true" });
  git(clone, "add", ".");
  commitSubmodule(base);
  pushTo("work");
  await tree(await repo.fetchBranch("work"));
  pushTo("main");
  await tree(await repo.fetchBase());
  commitSubmodule(hostile);
  pushTo("main");
  await tree(await repo.fetchBase());
  expect(runs).toEqual([true, false, false, false, true, true]);
});

test("a failure on the default branch asks nobody, and a change may mend it", async (context) => {
  needAccessTimes(context);
  const { base, edit, tree, kept } = await project({ "install.sh": "exit 3" }, "sh install.sh");
  expect((await tree(await edit(base, "docs/a.md", ""))).problem).toEqual({
    setupFailure: "它的退出码是 3。",
  });
  expect(kept()).toEqual([]);
  expect((await tree(await edit(base, "install.sh", "echo ok >out"))).read("out")).toBe("ok\n");
});

test("paths in text, binaries and symlinks lead to the worktree", async () => {
  const setup = `echo "$PWD/a" >text; chmod 444 text; printf '\\0%s/a\\0end' "$PWD" >binary; ln -s "$PWD/a" link`;
  const { base, tree } = await project({ a: "" }, setup);
  const { path, read } = await tree(base);
  expect([read("text"), readlinkSync(join(path, "link"))]).toEqual([`${path}/a\n`, `${path}/a`]);
  expect(read("binary").replace(/\/+/g, "/")).toBe(`\0${path}/a\0end`);
});

test("a Python environment runs in the worktree, on the worktree's sources", async (context) => {
  await needSandbox(context);
  context.skip(spawnSync("python3", ["-c", "import venv"]).status !== 0, "python3 is not installed");
  needAccessTimes(context);
  const setup = `python3 -m venv --without-pip .venv && for dir in .venv/lib/*/site-packages; do echo "$PWD/src" >$dir/app.pth; done`;
  const { base, edit, tree, shell, runs } = await project({ "src/app.py": "" }, setup, { sandbox: true });
  const { path } = await tree(await edit(base, "src/app.py", "import sys; print(sys.prefix)"));
  const line = `. .venv/bin/activate && python -c "import app"`;
  const { output } = await shell.run({
    folder: path,
    line,
    network: false,
    timeoutMs: 50_000,
    signal: NEVER,
  });
  expect([output, runs]).toEqual([`${path}/.venv\n`, [true]]);
});

test("a worktree reuses an earlier one's copy, and gets nothing that a task did to it", async () => {
  const setup = `mkdir -p lib/a lib/b lib/c lib/d; for p in a b c d; do echo $p >lib/$p/i; done
    echo same >lib/same; echo edit >lib/edit; pwd >lib/path; ln -s same lib/link`;
  const { base, tree, endRound } = await project({ ".gitignore": "lib\n", src: "" }, setup);
  const first = await tree(base);
  const at = (path) => join(first.path, "lib", path);
  const [{ ino }, { atime, mtime }] = [statSync(at("same")), statSync(at("edit"))];
  const outside = tempDir({ i: "outside" });
  put(first.path, { src: "mine", added: "", "lib/edit": "evil\n", "lib/.cache/x": "" });
  utimesSync(at("edit"), atime, mtime);
  for (const [from, to] of ["at", "ba", "tb"]) renameSync(at(from), at(to));
  for (const name of ["c", "d", "link"]) rmSync(at(name), { recursive: true });
  symlinkSync(outside, at("c"));
  await endRound();

  const { path, read } = await tree(base);
  expect(statSync(join(path, "lib/same")).ino).toBe(ino);
  expect(
    ["a/i", "b/i", "c/i", "d/i", "edit", "link", "path"].map((name) => read(`lib/${name}`).trim()),
  ).toEqual(["a", "b", "c", "d", "edit", "same", path]);
  expect([read("src"), existsSync(join(path, "added")), existsSync(join(path, "lib/.cache"))]).toEqual([
    "",
    false,
    false,
  ]);
  expect(readFileSync(join(outside, "i"), "utf8")).toBe("outside");
});
