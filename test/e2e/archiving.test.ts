import { expect, test } from "vitest";
import { FEATURES } from "../../src/features/index.js";
import { gate, plan, setUpCrew, until } from "../support/in-process.js";

test("a worker leaves a run to an owner that is behind with archiving, but not for ever", async () => {
  const [asked, held] = [[] as string[], gate()];
  const slow = {
    name: "slow",
    async onArchive(_, { bot }) {
      asked.push(bot.id);
      if (bot.id === "lead") await held;
    },
  };
  const crew = await setUpCrew({ apps: { lead: {}, coder: {} } });
  crew.features = [...FEATURES, slow];
  await crew.start();
  crew.script = ({ bot, step }) => (bot === "lead" && step === 0 ? plan(["coder", "写接口"]) : "好了");
  const chat = crew.group();
  const request = crew.feishu.say(chat, crew.ann, "@队长 群内协作 做登录");
  await until("the owner's archiving", () => asked.length > 0);

  const began = crew.clock.now();
  await until("the worker's archiving", () => (crew.clock.advance(1000), asked.includes("coder")));
  expect(crew.clock.now() - began).toBeGreaterThan(10_000);
  await crew.ended(request);
  held.open();
});
