import { expect, onTestFinished, test } from "vitest";
import { setUpCrew } from "../../support/in-process.js";

test("/stats answers in one message, with the requests and the spend of its own chat", async () => {
  const crew = await setUpCrew({ apps: { lead: {} } });
  onTestFinished(() => crew.close());
  crew.write("crew.yaml", JSON.stringify({ cards: false }));
  await crew.start();
  const [own, other] = [crew.group(), crew.group()];
  crew.script = () => ({ text: "ok", tokens: 1234 });
  await crew.ask(own, "@队长 one");
  await crew.ask(other, "@队长 two");
  expect((await crew.ask(own, "@队长 /help")).answer.text).toContain("/stats 7");

  const { posts, answer } = await crew.ask(own, "@队长 /stats 7");
  expect(posts).toHaveLength(1);
  expect(answer.text).toContain("最近 7 天");
  expect(answer.text).toMatch(/\| 请求 \| 1 \| 1 \| 0 \| 0 \|.*1,234/);
  expect(answer.text).toContain("| 安然 | 1,234 |");
  expect(answer.text).not.toContain("2,468");
  expect((await crew.ask(own, "@队长 /stats all")).answer.text).toContain("用法");
});
