import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadCrew } from "../../src/cli/crew.js";
import { openLog } from "../../src/support/log.js";
import { openShell } from "../../src/workspace/shell/index.js";
import { Sandbox } from "../../src/workspace/shell/sandbox.js";
import { launch } from "../cli/support.js";
import { ROOT_DIR, tempDir } from "./files.js";

export const SECRET = "sk-Zx81kQ0pLm55TtUvWw42";

let refusal;

/** Why the sandbox cannot run on this machine, or undefined if it can. Call it inside a test. */
export function sandboxRefusal() {
  return (refusal ??= new Sandbox({ ...loadCrew(tempDir(), {}), sandbox: true }, process.env)
    .refusal()
    .then((why) => why?.en));
}

/** Skips the test where the sandbox cannot run, and says why. */
export async function needSandbox(context) {
  const why = await sandboxRefusal();
  context.skip(why !== undefined, why);
}

/**
 * A machine in a temporary folder: a home, a crew in `at`, and a chat's folder. `crew` and `env` may be
 * changed until the first `run`. Only `localhost` and the keys of `names` resolve, so no DNS query is sent.
 */
export function machine(files = {}, { at = "crew", sandbox = true, names = {} } = {}) {
  const root = realpathSync(tempDir({ "home/.profile": "", [`${at}/.env`]: `KEY=${SECRET}\n`, ...files }));
  const dir = join(root, at);
  const workspace = join(dir, "work");
  const crew = { ...loadCrew(dir, {}), workspace, sandbox, projects: {}, secrets: [SECRET] };
  const env = { PATH: process.env.PATH, HOME: join(root, "home"), OPENAI_API_KEY: SECRET };
  const folder = join(workspace, "a");
  mkdirSync(folder, { recursive: true });
  const logs = [];
  const log = openLog("info", [], { write: (line) => logs.push(JSON.parse(line)) });
  let shell;
  const resolve = async (name) => ({ localhost: ["127.0.0.1"], ...names })[name] ?? [];
  const open = () => (shell ??= openShell(crew, { log, env, resolve }));
  const usual = { folder, network: false, timeoutMs: 50_000, signal: new AbortController().signal };
  const run = (line, more = {}) => open().run({ ...usual, line, ...more });
  return {
    root,
    crew,
    env,
    folder,
    log,
    logs,
    open,
    run,
    output: async (line, more = {}) => (await run(line, more)).output.trimEnd(),
    /** Runs `code` in a process of its own, as a bot would, with `shell`, `services` and `usual` at hand. */
    asBot: (code) => {
      const from = (path) => JSON.stringify(join(ROOT_DIR, "dist", path));
      const source = `
        import { openLog } from ${from("support/log.js")};
        import { openServices } from ${from("workspace/services/index.js")};
        import { openShell } from ${from("workspace/shell/index.js")};
        const [crew, log] = [${JSON.stringify(crew)}, openLog("silent", [])];
        const [shell, services] = [openShell(crew, { log }), openServices(crew, { log })];
        const usual = { ...${JSON.stringify(usual)}, signal: new AbortController().signal };
        ${code}`;
      const file = join(root, "bot.mjs");
      writeFileSync(file, source);
      return { file, launch: () => launch(file, [], env) };
    },
  };
}

/** A `sleep` that can be told from every other on the machine. */
export function sleeper() {
  const line = `sleep 120.${randomInt(1e12)}`;
  const all = () => execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8", maxBuffer: 2 ** 26 });
  return {
    line,
    count: () =>
      all()
        .split("\n")
        .filter((args) => args.trim() === line).length,
  };
}

/** A server that answers "hello", on a socket's path or else on loopback. Gives its address. */
export async function helloServer(path = "") {
  const server = createServer((_, response) => response.end("hello"));
  await once(path ? server.listen(path) : server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address();
}

/** A port of loopback on which nothing listens. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A command that prints what `http.get(target)` brings, or else fails with the error's code. */
export function fetching(target) {
  const failing = "(error) => { console.log(error.code); process.exitCode = 1; }";
  return `node -e 'http.get(${JSON.stringify(target)}, (reply) => reply.pipe(process.stdout)).on("error", ${failing})'`;
}
