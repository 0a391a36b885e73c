import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { FEATURES } from "../../../src/features/index.js";
import { setUpCrew, until } from "../../support/in-process.js";
import { call, calls, isOffered, parts, postIn } from "../../support/script.js";

const done = [];
const toolOf = (name, of) => ({
  name,
  description: "A test's tool.",
  parameters: z.object({ what: z.string() }),
  grant: "always",
  needs: [],
  sideEffects: false,
  approval: { of },
  run: async ({ what }) => (done.push(what), `Did ${what}`),
});
const tools = [
  toolOf("invite", async ({ what }) => ({ who: "requester", text: `invite ${what}` })),
  toolOf("visit", ({ what }) => ({
    who: "requester",
    text: `visit ${what}`,
    covers: { scope: "run", key: what.split("/")[0] },
  })),
  toolOf("launch", ({ what }) => ({ who: "admin", text: `launch ${what}` })),
];
const [invite, visit, launch] = tools.map(
  ({ name }) =>
    (what) =>
      call(name, { what }),
);
const echo = ({ last }) => last;
let crew;

// 安然 makes the requests, and 柏舟 is the admin.
beforeAll(async () => {
  crew = await setUpCrew({ apps: { lead: {} } });
  crew.features = [...FEATURES, { name: "errands", tools }];
  crew.write("crew.yaml", `admins: [${crew.bo.unionId}]\nallow: {bots: [外人]}`);
  await crew.start();
});
afterAll(() => crew?.close());

async function approvalIn(chat, job, pattern, nth) {
  const post = await postIn(crew, chat, new RegExp(`请求批准[^]*${pattern}`), nth);
  await until("the record of the post", async () => post.id in (await crew.live(job)).messages);
  return { post, code: /同意 (\d{4})/.exec(post.text)[1] };
}
const tell = async (chat, from, text, more) => {
  const { request, posts } = await crew.ask(chat, `@队长 ${text}`, { from, ...more });
  return posts.find(({ parent }) => parent === request.id).text;
};
const stateOf = async (job) => (await crew.live(job)).tasks.t0.state;

test("only the requester's own yes counts: not an admin's, not words in a quote, and no tool's", async () => {
  const chat = crew.group();
  crew.script = parts({ lead: [calls(launch("a"), invite("Cy")), echo] });
  const job = crew.feishu.say(chat, crew.ann, "@队长 约人");
  const { post, code } = await approvalIn(chat, job, "invite Cy");
  expect(post.mentions).toEqual([crew.ann]);
  const admins = await approvalIn(chat, job, "launch a");

  expect(await tell(chat, crew.bo, "全部同意")).toContain(`已同意 ${admins.code}，以及`);
  expect(await tell(chat, crew.bo, `全部同意 ${code}`)).toContain("只有提出请求的人");
  const card = await until("its card", () => crew.feishu.cards(chat).find(({ text }) => text.includes(code)));
  expect(card.buttons).toEqual(["同意", "拒绝"]);
  expect(await crew.feishu.press(card, crew.bo, "同意")).toEqual({ toast: "只有提出人可以回答" });
  const asking = crew.script;
  crew.script = parts({ lead: [calls(call("answer_question", { code })), echo] });
  expect(await tell(chat, crew.ann, "那就约吧", { quote: post })).toMatch(
    /no question for them[^]*还在等审批/,
  );
  expect([await stateOf(job), done.includes("Cy")]).toEqual(["waiting", false]);

  crew.script = asking;
  expect(await crew.feishu.press(card, crew.ann, "同意")).toEqual({ toast: "好的" });
  await crew.ended(job);
  expect(done).toContain("Cy");
});

test("after an admin's yes to all, the requester is still asked, and the model can refuse for them", async () => {
  const chat = crew.group();
  const asking = parts({ lead: [calls(launch("b")), calls(invite("Di")), echo] });
  const refusing = parts({ lead: [calls(call("refuse_approval")), echo] });
  crew.script = (request) =>
    (request.messages.some(({ content }) => content?.includes("他休假")) &&
      isOffered(request, "refuse_approval")
      ? refusing
      : asking)(request);
  const job = crew.feishu.say(chat, crew.ann, "@队长 约人");
  await tell(chat, crew.bo, `全部同意 ${(await approvalIn(chat, job, "launch b")).code}`);
  await approvalIn(chat, job, "invite Di");
  await tell(chat, crew.ann, "他休假，别约了");
  expect((await crew.ended(job)).tasks.t0.report.text).toMatch(/The requester refused[^]*他休假/);
  expect(done).not.toContain("Di");
});

test("a yes to a key covers the step's other calls, the run's other tasks and a restart, and nothing else", async () => {
  const chat = crew.group();
  const explore = call("task", { type: "explore", prompt: "去看" });
  crew.script = parts({
    lead: [calls(visit("x/1"), visit("x/2")), calls(explore), calls(launch("c"), visit("y/1")), echo],
    explore: [calls(visit("x/3"))],
  });
  const job = crew.feishu.say(chat, crew.bo, "@队长 去看");
  const { code } = await approvalIn(chat, job, "visit x/1");
  await crew.kill("lead");
  await crew.start();
  // The requester is an admin here, and their "all" still covers only this approval.
  expect(await tell(chat, crew.bo, "全部同意")).toBe(`已同意 ${code}。`);
  for (const next of ["launch c", "visit y/1"])
    await tell(chat, crew.bo, `拒绝 ${(await approvalIn(chat, job, next)).code}`);
  const { log } = await crew.ended(job);
  expect(done.filter((what) => /^[xyc]/.test(what))).toEqual(["x/1", "x/2", "x/3"]);
  expect(log.filter(({ type }) => type === "asked")).toHaveLength(3);
});

test("nobody can approve for a foreign bot", async () => {
  const bot = crew.feishu.addBot("外人", () => {});
  const chat = crew.feishu.addGroup({ members: [crew.ann, bot, crew.apps.lead] });
  crew.script = parts({ lead: [calls(invite("Ed")), echo] });
  const run = await crew.ended(crew.feishu.botSays(chat, bot, "@队长 约一下"));
  expect(run.tasks.t0.report.text).toContain("a bot cannot give one");
  expect(done).not.toContain("Ed");
});
