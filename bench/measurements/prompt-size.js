import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { plan } from "../../test/support/crew.js";

/** The whole request body as JSON, so tool schemas count. The crew is the default one, in a new group. */
export async function promptSize({ crew }) {
  crew.script = ({ bot, step }) => (bot === "lead" && step === 0 ? plan(["coder", "写接口"]) : "好了");
  const { calls } = await crew.ask(crew.group(), "@队长 群内协作 实现用户登录功能");
  const [lead, worker] = calls.map(({ body }) => `${countTokens(JSON.stringify(body))} tokens`);
  return [
    ["the lead's first request (o200k_base)", lead, "under 2,500"],
    ["a worker's first request", worker],
  ];
}
