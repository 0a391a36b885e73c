import { cpSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { builtInBotsDir, officeCrewDir } from "../../src/config/built-in-crews.js";
import { withSample } from "../../src/playground/sample.js";
import { playgroundScript } from "../../src/playground/script/index.js";
import { ALL_SCOPES } from "../feishu/support.js";
import { gate, setUpCrew, until } from "../support/in-process.js";

/** The start of what only a model should read. */
const FOR_MODELS = /Error: |Not done: |This work was stopped|was cut off|Tasks: \d|Stored |<\/?\w+ from=/;

const CASES = [
  {
    language: "zh",
    names: { lead: "队长", coder: "开发", debug: "排错", tester: "测试" },
    office: { lead: "队长", analyst: "分析", writer: "写作" },
    say: { job: "群内协作 做登录", sales: "群内协作 把 sales.csv 做成图表和报告", release: "发布新版本" },
    heard: { all: (count) => `${count} 个任务完成了 ${count} 个`, where: "发布到哪个环境" },
  },
  {
    language: "en",
    names: { lead: "Lead", coder: "Coder", debug: "Debugger", tester: "Tester" },
    office: { lead: "Lead", analyst: "Analyst", writer: "Writer" },
    say: { job: "work together: a login", sales: "work together: chart sales.csv", release: "release it" },
    heard: { all: (count) => `${count} of ${count} tasks are done`, where: "Where shall it go" },
  },
];

/** A built-in crew on the playground's script, and ways to talk to its lead. */
async function startScripted(kind, language, names) {
  const crew = await setUpCrew({
    apps: Object.fromEntries(Object.entries(names).map(([id, name]) => [id, { name, scopes: ALL_SCOPES }])),
  });
  if (kind === "office") cpSync(officeCrewDir(language), crew.dir, { recursive: true });
  else cpSync(builtInBotsDir(kind, language), `${crew.dir}/bots`, { recursive: true });
  crew.write("crew.yaml", `language: ${language}\ncards: off\nlimits: {requestsPerMinute: 100}`);
  await crew.start();
  return Object.assign(crew, {
    /** `override` replaces the script's reply wherever it gives one. */
    begin(text, override) {
      crew.script = async (request) => (await override?.(request)) ?? playgroundScript(request);
      const [chat, line] = [crew.group(), `@${names.lead} ${text}`];
      const rich = withSample(line, { bots: [{ name: names.lead }], language });
      const request = rich
        ? crew.feishu.sayRich(chat, crew.ann, "post", rich)
        : crew.feishu.say(chat, crew.ann, line);
      return { chat, request };
    },
    async stop({ chat, request }) {
      await crew.ask(chat, `@${names.lead} /stop`);
      await crew.ended(request);
    },
    /** Gives what the bots post, up to the message that holds `last`. */
    async retry({ chat }, last) {
      crew.script = (request) => playgroundScript(request);
      const before = crew.feishu.transcript(chat).length;
      crew.feishu.say(chat, crew.ann, `@${names.lead} /retry`);
      const posts = () => crew.feishu.transcript(chat).slice(before + 1);
      await until(last, () => posts().some(({ text }) => text.includes(last)), 20_000);
      for (const { text } of crew.feishu.transcript(chat)) expect(text).not.toMatch(FOR_MODELS);
      return posts();
    },
  });
}

const workersIn = (posts, { lead }) => [
  ...new Set(posts.map(({ sender }) => sender.name).filter((name) => name !== lead)),
];

describe.each(CASES)("a retry in $language", ({ language, names, office: officeNames, say, heard }) => {
  let crew, office;
  beforeAll(async () => {
    [crew, office] = await Promise.all([
      startScripted("engineering", language, names),
      startScripted("office", language, officeNames),
    ]);
  });
  afterAll(() => Promise.all([crew?.close(), office?.close()]));

  test("after a stop does only the rest", async () => {
    const reached = gate();
    const run = crew.begin(say.job, ({ bot }) => {
      if (bot === "tester") return (reached.open(), gate());
      return bot === "lead" ? undefined : "OK";
    });
    await reached;
    await crew.stop(run);
    expect(workersIn(await crew.retry(run, heard.all(3)), names)).toEqual([names.tester]);
  });

  test("after an answer with a failed task does not plan anew", async () => {
    const replies = { coder: "OK", debug: "OK", tester: "I cannot complete this." };
    const run = crew.begin(say.job, ({ bot }) => replies[bot]);
    await crew.ended(run.request);
    expect(workersIn(await crew.retry(run, heard.all(3)), names)).toEqual([names.tester]);
  });

  test("after a stop at a question asks it again", async () => {
    const run = crew.begin(say.release);
    await until("the question", () => crew.feishu.transcript(run.chat).at(-1).text.includes(heard.where));
    await crew.stop(run);
    expect(await crew.retry(run, heard.where)).toHaveLength(1);
  });

  test("in the office crew makes a failed call again, and no second chart", async () => {
    const broken = { calls: [{ name: "word_create", arguments: {} }] };
    const run = office.begin(say.sales, ({ bot, step }) =>
      bot === "writer" && step === 0 ? broken : undefined,
    );
    await office.ended(run.request);
    const posts = await office.retry(run, heard.all(2));
    expect(workersIn(posts, officeNames)).toEqual([officeNames.writer]);
    expect(posts.filter(({ type }) => type === "file")).toHaveLength(1);
  });
});
