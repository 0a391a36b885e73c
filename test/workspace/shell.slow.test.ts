import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { Output } from "../../src/workspace/shell/output.js";
import { WorkspaceError } from "../../src/workspace/workspace.js";
import { machine, needSandbox, SECRET, sleeper } from "../support/sandbox.js";

describe.for([true, false])("with sandbox: %s", (sandbox) => {
  beforeEach((context) => (sandbox ? needSandbox(context) : undefined));
  const newMachine = () => machine({}, { sandbox });
  /** Three sleeping processes that ignore SIGTERM. Only bubblewrap can also kill one in a session of its own. */
  const tree = (line) =>
    `trap '' INT TERM HUP; ${line} & (${sandbox && process.platform === "linux" ? "setsid" : ""} ${line} &); ${line}`;

  test("gives the status and both streams in order, with a clean environment and no input", async () => {
    const line = `echo 一; echo 2 >&2; echo 3 > /dev/stderr; cat; echo "[$OPENAI_API_KEY]" ${SECRET}; exit 7`;
    expect(await newMachine().run(line)).toEqual({
      exitCode: 7,
      output: "一\n2\n3\n[] ***\n",
      timedOut: false,
    });
  });

  test("the sandbox's notes are in English, unless another language is asked for", async () => {
    const { run } = newMachine();
    expect((await run("echo File too large")).output).toMatch(/\n\[sandbox\] A file/);
    expect((await run("echo File too large", { language: "zh" })).output).toMatch(/\n\[沙箱\] 有文件过大/);
  });

  test("a time-out ends the command, and keeps what it printed", async () => {
    const { line, count } = sleeper();
    const { run } = newMachine();
    // On a busy machine the time can be up before the first output.
    await expect
      .poll(() => run(`echo begun; ${tree(line)}`, { timeoutMs: 1000 }))
      .toEqual({ exitCode: undefined, output: "begun\n", timedOut: true });
    await expect.poll(count).toBe(0);
  });

  test("an abort ends the whole tree", async () => {
    const { line, count } = sleeper();
    const stop = new AbortController();
    const running = newMachine().run(tree(line), { signal: stop.signal });
    await expect.poll(count).toBe(3);
    stop.abort(new Error("stopped"));
    await expect(running).rejects.toThrow("stopped");
    await expect.poll(count).toBe(0);
  });

  test("killing the bot ends the whole tree", async () => {
    const { line, count } = sleeper();
    const bot = newMachine()
      .asBot(`await shell.run({ ...usual, line: ${JSON.stringify(tree(line))} });`)
      .launch();
    await expect.poll(count).toBe(3);
    bot.child.kill("SIGKILL");
    await expect.poll(count).toBe(0);
  });

  test("the command's exit ends the whole tree, and removes its HOME", async () => {
    const { line, count } = sleeper();
    const { run, folder } = newMachine();
    const running = run(`nohup ${line} & until test -e go; do sleep 0.05; done; touch ~/file; printf ~/file`);
    await expect.poll(count).toBe(1);
    writeFileSync(join(folder, "go"), "");
    const { exitCode, output } = await running;
    expect(exitCode).toBe(0);
    await expect.poll(() => [count(), existsSync(output)]).toEqual([0, false]);
  });
});

describe("any shell", () => {
  const newMachine = () => machine({}, { sandbox: false });

  test("keeps the start and the end of a huge output", async () => {
    const output = await newMachine().output("echo first; yes 0123456789 | head -c 50000000; echo last");
    expect(output).toMatch(/^first\n[^]*\[… 49984011 characters left out …\][^]*last$/);
    expect(output.length).toBeLessThan(16_100);
  });

  test("cuts no secret in half", () => {
    for (let shift = 0; shift < SECRET.length; shift++) {
      const output = new Output([SECRET]);
      for (const text of [".".repeat(shift), SECRET.repeat(2000), ".".repeat(shift)]) output.add(text);
      expect(output.text()).toMatch(/^[.*]+\n\[… \d+ characters left out …\]\n[.*]+$/);
    }
  });

  test("queues commands beyond concurrentCommands, and one that is stopped leaves the queue", async () => {
    const { crew, folder, run, output } = newMachine();
    crew.limits = { ...crew.limits, concurrentCommands: 1 };
    const stop = new AbortController();
    const first = run("touch begun; until test -e go; do sleep 0.05; done; echo first >> order");
    const stopped = run("echo stopped >> order", { signal: stop.signal });
    const last = output("echo last >> order; cat order");
    await expect.poll(() => existsSync(join(folder, "begun"))).toBe(true);
    stop.abort(new Error("stopped"));
    await expect(stopped).rejects.toThrow("stopped");
    writeFileSync(join(folder, "go"), "");
    await first;
    expect(await last).toBe("first\nlast");
  });

  test("refuses what cannot be run", async () => {
    const { run, root } = newMachine();
    await expect(run("echo \0")).rejects.toThrow("NUL");
    await expect(run(`echo ${"长".repeat(50_000)}`)).rejects.toThrow("Write it to a file");
    await expect(run("true", { folder: join(root, "gone") })).rejects.toThrow("does not exist");
  });

  test("warns that the sandbox is off", async () => {
    const { open, logs } = newMachine();
    open();
    await expect.poll(() => logs).toMatchObject([{ level: 40, msg: expect.stringContaining("is off") }]);
  });
});

describe("where the sandbox cannot run", () => {
  test.runIf(process.platform === "linux")(
    "commands are refused with the fix, until it is mended",
    async () => {
      const { root, folder, env, logs, run } = machine({
        "bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
      });
      chmodSync(join(root, "bin/bwrap"), 0o755);
      env.PATH = `${root}/bin:${env.PATH}`;
      const error = await run("touch ran").catch((thrown) => thrown);
      expect(error).toBeInstanceOf(WorkspaceError);
      expect(error.message).toMatch(/Ubuntu 24\.04.*apparmor_parser.*sandbox: off/);
      expect(logs).toMatchObject([{ level: 40, msg: error.message }]);
      expect(existsSync(join(folder, "ran"))).toBe(false);

      writeFileSync(join(root, "bin/bwrap"), "#!/bin/sh\n");
      expect(await run("true")).toMatchObject({ exitCode: 0 });
    },
  );
});
