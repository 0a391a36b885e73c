import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startFeishu } from "../../src/playground/emulator/feishu/index.js";
import { startModel } from "../../src/playground/emulator/model/server.js";
import { playgroundScript } from "../../src/playground/script/index.js";
import { ROOT_DIR, tempDir } from "../support/files.js";

export const MAIN = join(ROOT_DIR, "dist", "cli", "main.js");
export const PM2 = createRequire(import.meta.url).resolve("pm2/bin/pm2");

export const BOTS = {
  "bots/boss.md": "---\nname: Boss\nrole: lead\n---\nYou lead.\n",
  "bots/web.md": "---\nname: Web\ndescription: pages\n---\nYou make pages.\n",
  "crew.yaml": "language: en\n",
};

/** Starts a Node program that sees none of the developer's own settings. It is killed after the test. */
export function launch(file, args, env = {}, cwd = ROOT_DIR) {
  // Node reads its extra certificates at every start, and the command and pm2 reach only local servers here.
  const unneeded = [MAIN, PM2].includes(file) ? "NODE_EXTRA_CA_CERTS" : undefined;
  const inherited = Object.entries(process.env).filter(
    ([name]) => name !== unneeded && !/^(FEISHU|OPENAI|CREW|PM2|LOG)_/.test(name),
  );
  const flags = file === MAIN ? ["--no-opt"] : []; // A test's command ends before optimising pays off.
  const child = spawn(process.execPath, [...flags, file, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return { child, output, ended };
}

export function cli(args, env = {}) {
  return launch(MAIN, args, env).ended;
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A local Feishu and model, with the `.env` lines that point a crew at them. */
export async function servers(script = playgroundScript) {
  const [feishu, model] = await Promise.all([startFeishu(), startModel(script)]);
  onTestFinished(() => feishu.close());
  onTestFinished(() => model.close());
  const settings =
    `FEISHU_DOMAIN=${feishu.url}\nOPENAI_BASE_URL=${model.url}\n` +
    "OPENAI_API_KEY=sk-not-a-real-key\nOPENAI_MODEL=some-model\n";
  return { feishu, model, settings };
}

export function credentials(bot, { id, secret }) {
  return `FEISHU_${bot}_APP_ID=${id}\nFEISHU_${bot}_APP_SECRET=${secret}\n`;
}

/** A pm2 of the test's own, which is killed afterwards. */
export function ownPm2() {
  const env = { PM2_HOME: tempDir(), PM2_DISCRETE_MODE: "true", PM2_DISABLE_VERSION_CHECK: "true" };
  onTestFinished(async () => {
    await once(
      spawn(process.execPath, [PM2, "kill"], { env: { ...process.env, ...env }, stdio: "ignore" }),
      "exit",
    );
  });
  const pm2 = (args, more = {}) => launch(PM2, args, { ...env, ...more }).ended;
  return { env, pm2, list: async () => JSON.parse((await pm2(["jlist"])).stdout) };
}
