// What code says when things fail is in the crew's language, and in the console in the browser's.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { rulesOf } from "../../src/console/rules.js";
import { en } from "../../src/runtime/wording/en.js";
import { reasonText } from "../../src/runtime/wording/words.js";
import { zh } from "../../src/runtime/wording/zh.js";
import { NAMES, plan, setUpCrew } from "../support/in-process.js";
import { chineseIn, englishIn } from "../support/language.js";

const NAME = new RegExp([...Object.values(NAMES), "安然"].join("|"), "g");
const FOREIGN_IN = { zh: englishIn, en: (text) => chineseIn(text.replace(NAME, "")) };
const SAID = "the server says no";

const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });
const once = (first) => (request) => (request.bot === "lead" && request.step === 0 ? first : "ok");
const holding = (words) => (body) => body.content.includes(words);

/** `shows` is a part of what the chat is told, in Chinese and in English. */
const FAILURES = {
  "the provider refuses the key": {
    script: () => ({ status: 401, body: { error: { message: SAID } } }),
    shows: [`「HTTP 401: ${SAID}」`, `(HTTP 401: ${SAID})`],
  },
  "the provider's error is cut": {
    script: () => ({ status: 400, body: { error: { message: `${SAID} `.repeat(50) } } }),
    shows: ["…」）", "…)"],
  },
  "the model says nothing": { script: () => "", shows: ["连续 2 次回复为空", "2 replies in a row"] },
  "the model repeats a call": { script: () => call("team_status"), shows: ["相同的参数", "same arguments"] },
  "Feishu refuses the answer": {
    script: () => "unwanted",
    fails: { route: "send", code: 230022, when: holding("unwanted") },
    shows: ["错误码 230022", "code 230022"],
  },
  "a task cannot be posted": {
    text: "work together",
    script: once(plan(["coder", "unwanted"])),
    fails: { route: "send", code: 230034, times: 1, when: holding("unwanted") },
    shows: ["没能发送回复", "Could not send a reply"],
  },
  "a file cannot be uploaded": {
    script: () => Array.from({ length: 30_000 }, (_, at) => at).join(" "),
    fails: { route: "upload-file", code: 99991403 },
    shows: ["额度已用完", "quota of API calls"],
  },
  "a person asks for help": { text: "/help", script: () => "", shows: ["/retry", "/retry"] },
};

describe.each(["zh", "en"])("a crew in %s", (language) => {
  let crew;
  beforeAll(async () => {
    const files = { "crew.yaml": `language: ${language}\n` };
    crew = await setUpCrew({ apps: { lead: {}, coder: {} }, files });
    await crew.start();
  });
  afterAll(() => crew.close());

  test.each(Object.entries(FAILURES))("%s", async (_, { text = "go", script, fails, shows }) => {
    crew.script = script;
    if (fails) onTestFinished(crew.feishu.failNext({ times: Infinity, ...fails }));
    const { posts, run } = await crew.ask(crew.group(), `@队长 ${text}`);
    const said = posts.map((post) => post.text).join("\n");
    expect(said).toContain(shows[language === "zh" ? 0 : 1]);
    expect(FOREIGN_IN[language](said)).toEqual([]);
    for (const words of [zh, en]) {
      const rules = rulesOf(run, { bots: [] }, words).filter(({ kind }) => kind !== "note");
      expect(rules.flatMap((rule) => FOREIGN_IN[words.language](rule.text))).toEqual([]);
    }
  });
});

test("a reason that an earlier version stored in one language still shows", () => {
  const reason = { kind: "model", fault: "stalled", detail: "Nothing came for 30 s" };
  expect(englishIn(reasonText(zh, reason))).toEqual(["Nothing came for"]);
});
