import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkServers } from "../../../src/features/mcp/doctor.js";
import { toolNameOf } from "../../../src/features/mcp/names.js";
import { openMcp } from "../../../src/features/mcp/servers.js";
import { systemClock } from "../../../src/support/clock.js";
import { openLog } from "../../../src/support/log.js";
import { crewOf, SECRET } from "../../config/support.js";
import { everything, odd } from "./support.js";

const log = openLog("silent", []);
const crewWith = (mcpServers) =>
  crewOf({ "crew.yaml": JSON.stringify({ mcpServers }), ".env": `KEY=${SECRET}` });

function open(fields) {
  const crew = crewWith({ it: fields });
  const [server] = crew.mcpServers;
  const timers = new Set<{ delayMs: number; action: () => void }>();
  function after(delayMs, action) {
    if (delayMs < 5000) return systemClock.after(delayMs, action);
    const timer = { delayMs, action };
    timers.add(timer);
    return () => void timers.delete(timer);
  }
  const mcp = openMcp({ crew, log, clock: { ...systemClock, after } });
  onTestFinished(() => mcp.close());
  const { signal: never } = new AbortController();
  const call = (tool, args = {}, signal = never) => mcp.call(server, tool, args, signal);
  return {
    call,
    /** Ends a long wait, as soon as it has begun. */
    timeUp: async (delayMs) => {
      const timer = await vi.waitUntil(() => [...timers].find((each) => each.delayMs === delayMs), 30_000);
      timer.action();
    },
    text: async (tool, args) => (await call(tool, args)).text,
    names: async () => (await mcp.tools(server, never)).map(({ name }) => name),
  };
}

test("the reference server over stdio: text, images, resources, errors, and only its own environment", async () => {
  vi.stubEnv("OPENAI_API_KEY", "the bot's own");
  const { call, text, names } = open({ ...everything("stdio"), env: { GIVEN: "${KEY}" } });
  expect(await names()).toEqual(expect.arrayContaining(["echo", "get-sum"]));
  expect(await text("echo", { message: "你好" })).toBe("Echo: 你好");
  expect(await text("get-resource-links", { count: 1 })).toMatch(/\[resource_link, .*demo:\/\//);
  expect(await text("get-resource-reference")).toMatch(/\[resource, .*\]\nResource 1/);
  expect((await call("get-tiny-image")).images[0].bytes.toString("latin1", 1, 4)).toBe("PNG");
  expect(await call("get-sum", { a: "one" })).toMatchObject({ isError: true });
  const { GIVEN, ...inherited } = JSON.parse(await text("get-env"));
  expect(GIVEN).toBe(SECRET);
  expect(
    Object.keys(inherited).filter(
      (name) => !/^(?:HOME|LOGNAME|PATH|SHELL|TERM|USER|PWD|SHLVL|_.*)$/.test(name),
    ),
  ).toEqual([]);
});

test("the reference server over HTTP may be down, forget its sessions, or die in a call", async () => {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  // It would listen on every interface.
  const onLoopback = `import{Server as S}from"node:net";const l=S.prototype.listen;S.prototype.listen=function(p,f){return l.call(this,p,"127.0.0.1",f)}`;
  async function start() {
    const { command, args } = everything("streamableHttp");
    const child = spawn(command, ["--import", `data:text/javascript,${onLoopback}`, ...args], {
      env: { PORT: port },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output).toContain("listening");
    return { child, posts: () => output.split("MCP POST request").length };
  }
  const { text } = open({ url: `http://127.0.0.1:${port}/mcp` });
  await expect(text("echo", { message: "a" })).rejects.toThrow(/"it" is not available.*ECONNREFUSED/);

  const first = await start();
  expect(await text("echo", { message: "a" })).toBe("Echo: a");
  await once(first.child.kill("SIGKILL") && first.child, "exit");
  const second = await start();
  expect(await text("echo", { message: "b" })).toBe("Echo: b");

  await expect.poll(second.posts).toBeGreaterThan(3);
  const before = second.posts();
  const long = text("trigger-long-running-operation", { duration: 100, steps: 1 }).catch(String);
  await expect.poll(second.posts).toBeGreaterThan(before);
  second.child.kill("SIGKILL");
  expect(await long).toMatch(/lost during the call, whose outcome is unknown/);
});

test("a list is read through its pages, gets usable names, and is read again when it changes", async () => {
  const { names, text } = open(odd);
  const listed = await names();
  const shown = listed.map((name) => toolNameOf("it", name));
  expect(new Set(shown).size).toBe(14);
  expect(shown.filter((name) => !/^mcp__it__[\w-]{1,55}$/.test(name))).toEqual([]);
  expect(shown).toContain("mcp__it__a_b");
  expect(await text("grow")).toBe('{"grown":true}');
  expect(await names()).toContain("grown");
});

test("a server that dies or floods costs one error, and is started again", async () => {
  const { text } = open(odd);
  const first = await text("which");
  await expect(text("die")).rejects.toThrow(/"it" was lost during the call.*status 3: out of disk/);
  expect(await text("which")).not.toBe(first);
  await expect(text("big", { length: 21_000_000 })).rejects.toThrow("larger than");
  expect(await text("a.b")).toBe("I am a.b");
});

test("a call that is stopped or overdue is cancelled, and a server that hangs is replaced", async () => {
  const { call, text, timeUp } = open(odd);
  const stop = new AbortController();
  const first = (await call("which", {}, stop.signal)).text;
  const stopped = call("hang", {}, stop.signal).catch(String);
  const overdue = text("hang").catch(String);
  await text("which");
  stop.abort(new Error("stopped"));
  expect(await stopped).toBe("Error: stopped");
  await timeUp(120_000);
  expect(await overdue).toMatch(/cancelled.*120 s, its timeoutSeconds/);
  expect([await text("cancelled"), await text("which")]).toEqual(["2", first]);

  const frozen = text("freeze").catch(String);
  await timeUp(120_000);
  expect(await frozen).toContain("timeoutSeconds");
  await timeUp(5000);
  expect(await text("which")).not.toBe(first);
});

test("the check says what each server has, or why it does not start, and shows no secret", async () => {
  const script = (line) => ({ command: "sh", args: ["-c", line] });
  const checks = await checkServers(
    crewWith({
      good: { ...odd, trusted: ["which"] },
      misspelled: { ...odd, trusted: ["wich"] },
      absent: { command: "no-such-program" },
      unhappy: script("echo bad key ${KEY} >&2; exit 1"),
      throwing: script("echo Error: no index >&2; seq 500 >&2; exit 1"),
      placed: script("pwd >&2; exit 1"),
      misplaced: { ...odd, cwd: "nowhere" },
      silent: { ...script("cat >/dev/null"), timeoutSeconds: 0.1 },
    }),
  );
  expect(checks.map(({ status, detail }) => [status === "ok", detail])).toEqual([
    [true, expect.stringMatching(/14, of which 13 need approval.*mcp: \[good\]/)],
    [false, expect.stringMatching(/names wich, but its tools are: which/)],
    // `env` gives the second where PATH has a folder that the user may not read.
    [false, expect.stringMatching(/no-such-program.*(No such file|Permission denied)/)],
    [false, expect.stringContaining("status 1: bad key ***")],
    [false, expect.stringContaining("status 1: Error: no index)")],
    [false, expect.stringContaining("/data/mcp/placed)")],
    [false, expect.stringMatching(/its cwd, .*nowhere, does not exist/)],
    [false, expect.stringContaining("no answer within 0.1 s")],
  ]);
});
