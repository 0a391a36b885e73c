import { spawnSync } from "node:child_process";
import { accessSync, chmodSync, constants } from "node:fs";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.js";
import { MAIN, PM2 } from "./support.js";

const NOBODY = 65_534;

/** Never as root, for whom `pm2 startup` installs a service. */
function pm2(...args) {
  const home = tempDir();
  chmodSync(home, 0o777);
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const env = { PATH: process.env.PATH, HOME: home, PM2_HOME: home };
  return spawnSync(process.execPath, [MAIN, "pm2", ...args], { ...user, env, cwd: home, encoding: "utf8" });
}

test("pm2 gets its flags and gives its exit code, and the command that startup prints names it", (context) => {
  const help = pm2("startup", "--help");
  const isUnreadable = process.getuid() === 0 && (help.error || help.stderr.includes(MAIN));
  context.skip(Boolean(isUnreadable), "only root can read this Node or this clone");
  expect(help).toMatchObject({ status: 0, stdout: expect.stringContaining("Usage: startup") });

  const { status, stdout } = pm2("startup", "systemd");
  const [, named] = /^sudo env PATH=\S+ (.+) startup systemd -u /m.exec(stdout) ?? [];
  expect({ status, named }).toEqual({ status: 1, named: PM2 });
  accessSync(named, constants.X_OK);
});
