import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished, test } from "vitest";
import { sharedDir } from "../support/files.js";
import { setUpCrew } from "../support/in-process.js";
import { call, calls, isOffered, parts, use } from "../support/script.js";

const skill = (head, body) => `---\n${head}\n---\n${body}\n`;

async function leadAlone(files = {}, prepare = (_crew) => {}) {
  const crew = await setUpCrew({ apps: { lead: {} }, files });
  onTestFinished(() => crew.close());
  prepare(crew);
  return crew.start();
}

test("the lead's first request is small, the same for everyone, and defines other tools on demand", async () => {
  const crew = await leadAlone();
  crew.script = parts({
    lead: [
      calls(call("load_tools", { names: "tasks_add" })),
      calls(call("teammates"), call("load_tools", { names: ["sudo"] })),
    ],
  });
  const {
    calls: [first, second, third],
  } = await crew.ask(crew.group(), "@队长 群内协作 实现登录");
  const {
    calls: [other],
  } = await crew.ask(crew.group(), "@队长 你好", { from: crew.bo });

  expect(countTokens(JSON.stringify(first.body))).toBeLessThan(2500);
  expect([other.system, other.body.tools]).toEqual([first.system, first.body.tools]);
  expect([first, second].map((request) => isOffered(request, "tasks_add"))).toEqual([false, true]);
  // `teammates` was called before it was loaded, and worked.
  expect(third.messages.slice(-2).map(({ content }) => content)).toEqual([
    "This chat has no teammates.",
    expect.stringMatching(/Cannot load "sudo".*create_task/),
  ]);
  expect(
    first.body.tools.find((tool) => tool.function.name === "team_task").function.parameters.properties.tasks
      .items.required,
  ).toEqual(["id", "title", "assignee"]);
});

test("-team turns the team tools off, and a subagent has no tool that its caller lacks", async () => {
  const crew = await leadAlone({
    "bots/lead.md": "---\nname: 队长\nrole: lead\ntools: [-team, task, read]\n---\n",
  });
  const results = await use(crew, crew.group(), [
    call("team_task", { prompt: "x" }),
    call("task_add", { title: "x" }),
    call("write", { path: "a", content: "" }),
    call("task", { type: "bash", prompt: "跑" }),
  ]);
  for (const refused of results.slice(0, 3)) expect(refused).toMatch(/no tool named/);
  expect(results.calls.find(({ bot }) => bot === "bash").tools).toEqual([
    "read",
    "deliver",
    "skill",
    "call_tool",
  ]);
});

test("a skill is loaded in three levels, and a crew's own overrides the built-in one", async () => {
  const crew = await leadAlone(
    {
      "skills/release/SKILL.md": skill("description: 发布前使用", "先看 references/list.md"),
      "skills/release/references/list.md": "清单内容",
      "skills/release/assets/logo.png": "\0",
      "skills/release/.env": "TOKEN=1",
      "skills/a2a-collaboration-guide/SKILL.md": skill(
        "description: 我们的\nalwaysActive: true",
        "我们自己的规矩",
      ),
      "skills/broken/SKILL.md": skill("name: broken", ""),
    },
    ({ dir }) => symlinkSync(join(dir, ".env"), join(dir, "skills/release/references/keys.md")),
  );
  const load = (path, name = "release") => call("skill", { name, path });
  const outside = ["../../.env", join(crew.dir, ".env"), "references/keys.md", ".env", "references"];
  const results = await use(crew, crew.group(), [
    load(),
    load("references/list.md"),
    load("assets/logo.png"),
    load("", "nope"),
    ...outside.map((path) => load(path)),
  ]);

  const { system } = results.calls[0];
  expect(system).toMatch(/release: 发布前使用[^]*我们自己的规矩/);
  expect(system).not.toMatch(/先看|🔕仅通知|broken/);
  expect(results[0]).toMatch(/^先看 references\/list.md[^]*: assets\/logo.png, references\/list.md$/);
  expect(results.slice(1, 4)).toEqual([
    "清单内容",
    expect.stringContaining("not a text"),
    expect.stringMatching(/Unknown skill.*release/),
  ]);
  for (const refused of results.slice(4)) expect(refused).toMatch(/^Error: release has no file/);
  expect(crew.logs).toContainEqual(
    expect.objectContaining({ msg: expect.stringMatching(/broken.*description.*skipped/) }),
  );
});

test("public skills reach the model unchanged", async (context) => {
  const samples = sharedDir(context, "skill-samples");
  const folders = readdirSync(samples).filter((name) => name !== "README.md");
  const crew = await leadAlone({}, ({ dir }) => symlinkSync(samples, join(dir, "skills")));
  const names = folders.map(
    (folder) => /^name: *(\S+)/m.exec(readFileSync(join(samples, folder, "SKILL.md"), "utf8"))[1],
  );
  const results = await use(
    crew,
    crew.group(),
    names.map((name) => call("skill", { name })),
  );
  for (const [at, folder] of folders.entries()) {
    expect(results.calls[0].system).toContain(`- ${names[at]}: `);
    expect(readFileSync(join(samples, folder, "SKILL.md"), "utf8").replaceAll("\r\n", "\n")).toContain(
      results[at],
    );
  }
});
