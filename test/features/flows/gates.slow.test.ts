import { expect, test } from "vitest";
import { until } from "../../support/crew.js";
import { tempDir } from "../../support/files.js";
import { git } from "../../support/sample-project.js";
import { deliver, DOCUMENTS, flowCrew, FOLDER, put } from "./crew.js";

test("an admin rolls back to a checkpoint, and the change stands as it did then", async () => {
  const { crew, chat, say, commit, origin } = await flowCrew({ committed: false });
  commit({ ...DOCUMENTS, "NEW.md": "" });
  const applied = await say("/apply login", { inspect: [put({ "src/extra.js": "" }), deliver()] });

  // The next stage is a button, which works once, and not for a bystander.
  const next = "/verify login";
  const card = await until("the button", () =>
    crew.feishu.cards(chat).find(({ buttons }) => buttons.includes(next)),
  );
  expect(card.buttons).toEqual([next]);
  const bystander = crew.feishu.addPerson("路人");
  crew.feishu.join(chat, bystander);
  const toastFor = async (person) => (await crew.feishu.press(card, person, next)).toast;
  expect([await toastFor(bystander), await toastFor(crew.ann), await toastFor(crew.ann)]).toEqual([
    "只有提出人或管理员可以操作",
    "好的",
    "已经处理过了",
  ]);
  const verified = await crew.ended({ id: `next/${applied.run.id}`, chat: chat.id, text: next });
  expect(verified.data.flows.stage).toMatchObject({ stage: "verify", outcome: "passed" });

  const admin = (text) => say(text, {}, { from: crew.bo }).then((asked) => asked.text);

  expect((await say("/rollback login")).text).toMatch(/只有管理员/);
  expect(await admin("/rollback login 9")).toMatch(
    /没有这样一个[^]*`\/rollback login 2`：「审查并修复」之前/,
  );
  expect(await admin("/rollback login")).toMatch(/检查点 3[^]*tasks.md/);
  expect(await admin("/rollback login")).toMatch(/检查点 2[^]*src\/extra.js/);
  expect(await admin("/push login --branch mine")).toMatch(/还没有通过验收/);
  expect(git(origin, "diff", "--name-only", "main", "mine")).toBe("src/login.js");
  expect((await say("/verify login")).text).toMatch(/请先 `\/apply login`/);
});

test("a merge conflict goes to the lead, and then to the person", async () => {
  const { say } = await flowCrew();
  const design = (text) => [put({ [`${FOLDER}/design.md`]: text }), deliver()];
  const both = { "review-direction": design("用会话\n"), "review-feasibility": design("用令牌\n") };

  const unresolved = await say("/review login", both);
  expect(unresolved.openings("merge")[0].last).toMatch(/有冲突的文件[^]*design.md/);
  expect(unresolved.text).toMatch(/合并冲突[^]*用会话[^]*用令牌[^]*改动的文件\*\*\n无/);
  expect((await say("/review login", { ...both, merge: design("令牌加会话\n") })).text).toMatch(/✅/);
  expect((await say("/diff login")).file).toContain("+令牌加会话");
});

test("a repository with no commits gets a clear reply", async () => {
  const repo = tempDir();
  git(repo, "init", "--bare");
  const { say } = await flowCrew({ project: { repo } });
  expect((await say("/propose 登录")).text).toMatch(/没有完成.*还没有提交/);
});
