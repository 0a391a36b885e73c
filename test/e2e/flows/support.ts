import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { flowZh } from "../../../src/view/flow-zh.js";
import { setUpCrew } from "../../support/crew.js";
import { git, LOGIN_SOURCE, sampleProject } from "../../support/sample-project.js";
import { sandboxRefusal } from "../../support/sandbox.js";
import { call, calls } from "../../support/script.js";

export const FOLDER = "openspec/changes/login";
export const DOCUMENTS = {
  [`${FOLDER}/proposal.md`]: "## Why\n\n要登录\n",
  [`${FOLDER}/design.md`]: "## Decisions\n\n用哈希\n",
  [`${FOLDER}/specs/auth/spec.md`]: "## ADDED Requirements\n\n密码对才能登录\n",
  [`${FOLDER}/tasks.md`]: "- [ ] 1.1 写 login\n",
};
export const BUGGY_SOURCE = LOGIN_SOURCE.replace("===", "!==");
export const PASS = {
  scope: "pass",
  coverage: "pass",
  correctness: "pass",
  naming: "pass",
  structure: "pass",
  maintainability: "pass",
};
/** Every scripted reply costs this, so that the figures can be worked out beforehand. */
export const TOKENS = 1000;

export const finding = (problem, more = {}) => ({
  location: "src/login.js:5",
  problem,
  impact: "登录出错",
  suggestion: "改掉",
  severity: "high",
  ...more,
});
export const deliver = (fields = {}) =>
  calls(call("deliver", { status: "done", summary: "好了", ...fields }));
/** Through bash, which needs no earlier read. */
export const put = (files) =>
  calls(
    ...Object.entries(files).map(([path, text]) =>
      call("bash", {
        command: `mkdir -p "$(dirname ${path})" && echo ${Buffer.from(text).toString("base64")} | base64 -d > ${path}`,
      }),
    ),
  );
export const judging = (...findings) => [
  deliver({ verdicts: { ...PASS, ...(findings.length > 0 && { correctness: "fail" }) }, findings }),
];

const USUAL = {
  propose: [put(DOCUMENTS), deliver()],
  packet: [
    deliver({
      packet: { goal: "能登录", boundaries: "只改 src", risks: "明文密码", acceptance: "测试通过" },
    }),
  ],
  implement: [put({ "src/login.js": LOGIN_SOURCE }), deliver()],
  judge: judging(),
};

export function dutyOf({ messages }) {
  const opening = messages.findLast(({ content }) => content?.startsWith("[来自机器人"))?.content ?? "";
  const title = /<task [^>]*title="(\S+)/.exec(opening)?.[1];
  return Object.entries(flowZh.duty).find(([, [known]]) => known === title)?.[0];
}

/** A crew whose group has the sample project, and 柏舟 as its admin. With `committed`, people have written the change. */
export async function flowCrew({
  apps = { lead: {} },
  committed = true,
  project = {},
  settings = {},
  files = {},
} = {}) {
  const crew = await setUpCrew({ apps, files });
  onTestFinished(() => crew.close());
  const { origin, checkout } = sampleProject();
  const commit = (texts) => {
    for (const [path, text] of Object.entries(texts))
      crew.write(relative(crew.dir, join(checkout, path)), text);
    git(checkout, "add", "--all");
    git(checkout, "commit", "--message=More");
    git(checkout, "push", "origin", "main");
  };
  if (committed) commit(DOCUMENTS);
  const chat = crew.group();
  const sandbox = (await sandboxRefusal()) ? "off" : "on";
  // Unpacking the dependency is what `npm ci` comes to, in a fraction of its time.
  const setup =
    "mkdir -p node_modules/tiny-hash && tar -xzf vendor/*.tgz -C node_modules/tiny-hash --strip-components=1 --no-same-owner";
  const projects = {
    [chat.id]: { repo: origin, setup, test: "node --test", redLines: ["test/"], ...project },
  };
  crew.write(
    "crew.yaml",
    JSON.stringify({ sandbox, admins: [crew.bo.unionId], projects, ...settings }, undefined, 2),
  );
  await crew.start();

  /**
   * Scripts each duty's replies. `{times: [a, b]}` gives its first task `a` and later ones `b`, and
   * a function gets the request. What is left out behaves.
   */
  function play(duties = {}) {
    const begun = {};
    crew.script = async (request) => {
      const duty = dutyOf(request) ?? "request";
      if (request.step === 0) begun[duty] = (begun[duty] ?? 0) + 1;
      const given = duties[duty] ?? USUAL[duty] ?? [deliver()];
      const replies = given.times ? given.times[Math.min(begun[duty], given.times.length) - 1] : given;
      const reply =
        typeof replies === "function"
          ? await replies(request)
          : replies[Math.min(request.step, replies.length - 1)];
      return { ...(typeof reply === "string" ? { text: reply } : reply), tokens: TOKENS };
    };
  }

  return {
    crew,
    chat,
    origin,
    commit,
    play,
    say: async (text, duties = {}, more = {}) => {
      play(duties);
      const asked = await crew.ask(chat, `@队长 ${text}`, more);
      const firsts = asked.calls.filter(({ step }) => step === 0);
      const handedOut = Object.values(asked.run.tasks).flatMap(({ duty }) => duty?.name ?? []);
      return {
        ...asked,
        text: asked.answer.text,
        file: asked.posts.find(({ file }) => file)?.file.bytes.toString(),
        duties: handedOut,
        briefs: (duty) => firsts.filter((request) => dutyOf(request) === duty),
      };
    },
    /** Files that a run has left under the workspace, outside the chat's own folder. */
    leftovers() {
      const workspace = join(crew.dir, "work");
      const paths = existsSync(workspace) ? readdirSync(workspace, { recursive: true }) : [];
      return paths.filter((path) => !path.startsWith(`${chat.id}/`) && path.endsWith("package.json"));
    },
  };
}
