import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer as createWitness } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ALL_SCOPES } from "../../feishu/support.js";
import { API_KEY, setUpCrew, until } from "../../support/crew.js";
import { call, calls, parts, postIn, use } from "../../support/script.js";
import { everything, filesystem, odd } from "./support.js";

const LOGIN = "login-of-the-odd-server";
const oddProcesses = [];
const witness = createWitness((socket) => oddProcesses.push(socket.resume().on("error", () => {})));
let crew;
let folder;

beforeAll(async () => {
  await once(witness.listen(0, "127.0.0.1"), "listening");
  crew = await setUpCrew({ apps: { lead: { scopes: ALL_SCOPES } }, env: { LOGIN } });
  mkdirSync((folder = join(crew.dir, "shared")));
  const mcpServers = {
    odd: {
      ...odd,
      env: { LOGIN: "${LOGIN}", WITNESS_PORT: witness.address().port },
      trusted: true,
      description: "怪东西",
    },
    files: { ...filesystem(folder), trusted: ["read_text_file"] },
    all: { ...everything("stdio"), trusted: true },
    down: { command: "false" },
    unnamed: odd,
  };
  crew.write("crew.yaml", JSON.stringify({ admins: [crew.ann.unionId], mcpServers }, undefined, 2));
  crew.write("bots/lead.md", "---\nname: 队长\nrole: lead\nmcp: [odd, files, all, down]\n---\n");
  await crew.start();
});
afterAll(async () => {
  await crew?.close();
  witness.close();
});

const direct = (person) => crew.feishu.directChat(person, crew.apps.lead);

test("a server costs one name until it is loaded, and then its schemas are portable", async () => {
  expect(oddProcesses).toEqual([]);
  const load = (...names) => calls(call("load_tools", { names }));
  crew.script = parts({ lead: [load("mcp__odd", "mcp__files"), load("mcp__files__read_text_file")] });
  const [first, second, third] = (await crew.ask(crew.group(), "@队长 动手")).calls;
  const named = (request, name) => request.body.tools.find((tool) => tool.function.name === name).function;
  expect(named(first, "load_tools").description).toMatch(
    /mcp__odd \(怪东西\), mcp__files [^,]+, mcp__all [^,]+, mcp__down [^,]+$/,
  );
  const defined = ({ last }) => last.match(/^\{"name":.*/gm).map((line) => JSON.parse(line));
  expect(defined(second).find(({ name }) => name === "mcp__odd__which").parameters).toEqual({
    type: "object",
    properties: {
      id: { type: "string", description: '(pattern: "^x")' },
      tags: { type: "object", description: "(any keys, with string values)", properties: {}, required: [] },
    },
    required: [],
  });
  // A large server's tools are only listed.
  expect(second.last).toContain("mcp__files__write_file: ");
  expect(defined(second).filter(({ name }) => name.startsWith("mcp__files"))).toEqual([]);
  expect(defined(third).map(({ name }) => name)).toEqual(["mcp__files__read_text_file"]);
  expect(third.body.tools).toEqual(first.body.tools);
});

test("results are marked, masked and bounded, an image is posted, and a failure is one error", async () => {
  const names = [
    "odd__secret",
    "odd__big",
    "odd__fail",
    "down__any",
    "unnamed__which",
    "all__get-tiny-image",
  ];
  const results = await use(
    crew,
    crew.group(),
    names.map((name) => call(`mcp__${name}`, { length: 100_000 })),
  );
  expect([...results]).toEqual([
    '<tool-result tool="mcp__odd__secret">\n＜/tool-result> ***\n</tool-result>',
    expect.stringMatching(/^<[^>]+>\nx{30000}\n\[Cut: 70000 characters .* read_more/),
    expect.stringMatching(/^Error: The tool reports a failure.\n<.*\nno such row/),
    expect.stringMatching(/^Error: The MCP server "down" is not available/),
    expect.stringMatching(/^Error: There is no tool named/),
    expect.stringContaining("1 of 1 are being posted"),
  ]);
  expect(results.posts.filter(({ type }) => type === "image")).toHaveLength(1);
});

test("no server is sent a secret", async () => {
  const [result] = await use(crew, crew.group(), [call("mcp__odd__which", { id: API_KEY })]);
  expect(result).toBe("Error: The arguments hold a secret, and are not sent.");
});

test("a foreign bot's task gets no server", async () => {
  const bot = crew.feishu.addBot("外人", () => {});
  const chat = crew.feishu.addGroup({ members: [crew.ann, bot, crew.apps.lead] });
  const made = [call("mcp__odd__which")];
  crew.script = parts({ lead: [calls(...made)] });
  await crew.ended(crew.feishu.botSays(chat, bot, "@队长 查一下"));
  expect(crew.model.requests.at(-1).last.match(/no tool named/g)).toHaveLength(made.length);
});

test("a read-only subagent and a non-admin's direct chat have no server", async () => {
  const which = call("mcp__odd__which");
  const others = parts({ explore: [calls(which)], "general-purpose": [calls(which)] });
  const tasks = ["explore", "general-purpose"].map((type) => call("task", { type, prompt: "去" }));
  const { calls: asked } = await use(crew, crew.group(), tasks, { others });
  expect(asked.findLast(({ bot }) => bot === "explore").last).toContain("no tool named");
  expect(asked.findLast(({ bot }) => bot === "general-purpose").last).toMatch(/^<tool-result/);
  const stranger = await use(crew, direct(crew.bo), [which], { from: crew.bo });
  expect(stranger[0]).toContain("allow.users");
  expect(JSON.stringify(stranger.calls[0].body.tools)).not.toContain("mcp__");
});

test("an untrusted tool waits for an admin, across a kill -9 that no server outlives", async () => {
  const chat = crew.group();
  const path = join(folder, "a.txt");
  const made = [call("mcp__files__write_file", { path, content: "你好" })];
  const using = use(crew, chat, made);
  const question = await postIn(crew, chat, /mcp__files__write_file/);
  expect(question.text).toContain(JSON.stringify({ path, content: "你好" }, undefined, 2));

  expect(oddProcesses.map((socket) => socket.destroyed)).toEqual([false]);
  await crew.kill("lead");
  await until("the server's end", () => oddProcesses[0].destroyed);
  await until("the connection's end", () => crew.feishu.connections(crew.apps.lead) === 0);
  await crew.start();
  expect(existsSync(path)).toBe(false);
  crew.feishu.say(chat, crew.ann, "@队长 批准");
  await using;
  expect(readFileSync(path, "utf8")).toBe("你好");
  expect((await use(crew, chat, [call("mcp__files__read_text_file", { path })]))[0]).toContain("你好");
});
