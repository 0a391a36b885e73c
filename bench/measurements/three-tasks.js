import { setTimeout as pause } from "node:timers/promises";
import { plan } from "../../test/support/crew.js";
import { percentile, timeAnswer } from "../timing.js";

const WORK_MS = 2000;
const ROUNDS = 3;
const ANSWER = "登录做好了";

/** With Feishu's rate limits on, and each round in a new group. */
export async function threeTasks({ open }) {
  const crew = await open({ feishu: { rateLimits: true } });
  await crew.start();
  crew.script = ({ bot, step }) => {
    if (bot !== "lead") return pause(WORK_MS, "做完了");
    return step === 0 ? plan(["coder", "写接口"], ["debug", "查隐患"], ["tester", "写用例"]) : ANSWER;
  };

  const rounds = [];
  while (rounds.length < ROUNDS) {
    const [modelBefore, feishuBefore] = [crew.model.requests.length, crew.feishu.calls.length];
    const ms = await timeAnswer(crew, crew.group(), "@队长 群内协作 实现用户登录功能", ANSWER);
    rounds.push({
      ms,
      model: crew.model.requests.length - modelBefore,
      feishu: crew.feishu.calls.length - feishuBefore,
    });
  }
  const median = (field) =>
    percentile(
      rounds.map((round) => round[field]),
      50,
    );
  const job = `three tasks of ${WORK_MS / 1000} s, median of ${ROUNDS}`;
  return [
    [`${job}: time`, `${(median("ms") / 1000).toFixed(2)} s`, "side by side"],
    [`${job}: model calls`, String(median("model")), "5"],
    [`${job}: Feishu calls`, String(median("feishu"))],
  ];
}
