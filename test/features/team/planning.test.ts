import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { arrows, gate, plan, startCrew } from "../../support/in-process.js";
import { call, calls, isPlanner, parts, resultsIn, use } from "../../support/script.js";

let crew;
beforeAll(async () => {
  crew = await startCrew({
    apps: { lead: {}, coder: {} },
    files: { "crew.yaml": "limits:\n  concurrentTurns: 3\n  completedTasksListed: 5\n" },
  });
});
afterAll(() => crew.close());

const titlesOf = (requests) => requests.flatMap(({ last }) => /<task .*title="(.*)"/.exec(last)?.[1] ?? []);
const propose = (...tasks) =>
  calls(
    call("team_task", {
      tasks: tasks.map(([id, assignee, dependencies]) => ({ id, title: `活 ${id}`, assignee, dependencies })),
    }),
  );
const planning =
  (...proposals) =>
  (request) =>
    isPlanner(request) ? proposals[request.messages.length >> 1] : `${request.bot} done`;

describe("splitting a job", () => {
  test("analyze_tasks has an invalid split corrected, and starts nothing", async () => {
    const others = planning(
      propose(["a", "coder", "b"], ["b", "plan", "a"]),
      propose(["a", "coder", "b"], ["b", "plan"]),
    );
    const analysed = await use(crew, crew.group(), [call("analyze_tasks", { prompt: "登录" })], { others });
    expect(analysed.calls[2].last).toMatch(/cycle/);
    expect(JSON.parse(analysed[0].split("\n")[1])).toMatchObject([
      { id: "a", assignee: "coder", dependencies: ["b"] },
      { assignee: "plan" },
    ]);
    expect(Object.keys(analysed.run.tasks)).toEqual(["t0"]);
  });

  test("team_task without tasks has the prompt split, and counts what that cost", async () => {
    const split = { ...propose(["a", "plan"], ["b", "coder", ["a"]]), tokens: 70_000 };
    const done = await use(crew, crew.group(), [call("team_task", { prompt: "登录" })], {
      others: planning(split),
    });
    expect(titlesOf(done.calls)).toEqual(["活 a", "活 b"]);
    expect(done.run.tasks.t0.tokens).toBeGreaterThanOrEqual(70_000);
  });

  test("with no usable split the model is told to make its own", async () => {
    expect((await use(crew, crew.group(), [call("team_task", { prompt: "登录" })]))[0]).toMatch(
      /^Error: .*`tasks` of your own/,
    );
  });
});

describe("subagents", () => {
  test("of one step run side by side, each fresh, with its type's tools and no subagent of its own", async () => {
    const allAsked = gate();
    let asked = 0;
    const others = async ({ bot, step }) => {
      if (step > 0) return `${bot} 的发现`;
      if (++asked === 3) allAsked.open();
      return allAsked.then(() => calls(call("task", { type: "explore", prompt: "再来一层" })));
    };
    const types = ["explore", "bash", "general-purpose"];
    const found = await use(
      crew,
      crew.group(),
      types.map((type) => call("task", { type, prompt: `请 ${type}` })),
      { others },
    );
    const first = (type) => found.calls.find(({ bot }) => bot === type);

    expect(found.map((result) => /(\S+) 的发现/.exec(result)[1])).toEqual(types);
    expect(first("explore").messages).toHaveLength(1);
    expect(first("explore").tools.toSorted()).toEqual([
      "call_tool",
      "deliver",
      "glob",
      "grep",
      "load_tools",
      "memory_recall",
      "read",
      "skill",
    ]);
    expect(first("bash").tools).toContain("bash");
    expect(first("general-purpose").tools).toContain("write");
    expect(found.calls.findLast(({ bot }) => bot === "general-purpose").last).toMatch(/no tool named "task"/);
    expect(found.posts).toHaveLength(1);
  });

  test("of a worker can be teammates, with the tools that they list, and never another bot", async () => {
    const chat = crew.group();
    await use(crew, chat, [
      call("teammate", { name: "写手", role: "写手", description: "写文件", tools: "read, write" }),
    ]);
    const tries = ["写手", "general-purpose", "coder"].map((type) => call("task", { type, prompt: "写" }));
    crew.script = parts({ lead: [plan(["coder", "转手"])], coder: [calls(...tries)] });
    const { calls: made } = await crew.ask(chat, "@队长 群内协作");
    expect(resultsIn(made.findLast(({ bot }) => bot === "coder"))[2]).toMatch(/Unknown type "coder"/);
    expect(made.find(({ bot }) => bot === "写手").tools.toSorted()).toEqual([
      "call_tool",
      "deliver",
      "read",
      "skill",
      "write",
    ]);
  });

  test("twenty tasks that each wait for subagents all end, on three slots", async () => {
    const chat = crew.group();
    const twenty = Array.from({ length: 20 }, (_, index) => ["coder", `活 ${index}`]);
    crew.script = parts({
      lead: [plan(...twenty)],
      coder: [
        calls(call("task", { type: "explore", prompt: "查" }), call("task", { type: "plan", prompt: "想" })),
      ],
    });
    const { run, posts } = await crew.ask(chat, "@队长 群内协作");
    expect(Object.values(run.tasks).map(({ report }) => report.status)).toEqual(Array(61).fill("done"));
    expect(arrows(posts).filter((arrow) => arrow === "开发→队长")).toHaveLength(20);

    const [all] = await use(crew, chat, [call("list_all_tasks")]);
    expect([all.match(/\[done\]/g).length, /\d+ done/.exec(all)[0]]).toEqual([5, "60 done"]);
  });
});
