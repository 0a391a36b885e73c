import { z } from "zod";
import { openEndpoint } from "../../agent/endpoint.js";
import type { ModelRequest } from "../../agent/model.js";
import type { Crew, Endpoint } from "../../config/crew.js";
import type { ModelFault } from "../../run/report.js";
import { systemClock as clock } from "../../support/clock.js";
import { parseJson } from "../../support/json.js";
import { maskOf } from "../../support/secrets.js";
import { failed, type Finding, ok } from "./finding.js";

const ANSWER_MS_MAX = 180_000;
const WORD = "crew";
const parameters = z.object({ word: z.string() });

const REQUEST: ModelRequest = {
  system: "This is a test of your tools. Answer only by calling one.",
  messages: [{ role: "user", content: `Call the tool "echo" with the word "${WORD}".` }],
  tools: [{ name: "echo", description: "Repeats a word.", parameters }],
};

const SETTINGS_FIX = "Check the model's name, the base URL and `extra`, in .env or the bot's file.";
const REACH_FIX = "Check the base URL and the network, and that the server is up.";
const FIXES: Partial<Record<ModelFault, string>> = {
  key: "Copy the key from the provider into .env again, and check that the base URL is that provider's.",
  balance: "Top up the account at the provider.",
  rate: "Wait a minute, or raise the account's rate limit.",
  server: REACH_FIX,
  stalled: REACH_FIX,
};

/** One real call for each model in use, fallbacks included. */
export async function examineModels(crew: Crew): Promise<Finding[]> {
  const bots = crew.bots.filter((bot) => !bot.agent);
  const endpoints = new Map(bots.flatMap((bot) => bot.endpoints).map((one) => [JSON.stringify(one), one]));
  const findings = await Promise.all([...endpoints.values()].map((endpoint) => examineModel(crew, endpoint)));
  const without = bots.filter((bot) => bot.endpoints.length === 0).map((bot) => bot.id);
  if (without.length > 0)
    findings.push(
      failed(
        "model",
        `None is set for ${without.join(", ")}.`,
        "Run `feishu-crew init`, which asks for one.",
      ),
    );
  return findings;
}

async function examineModel(crew: Crew, endpoint: Endpoint): Promise<Finding> {
  const label = `${endpoint.model} at ${endpoint.baseUrl}`;
  const model = openEndpoint(endpoint, {
    idleMs: crew.limits.modelIdleSeconds * 1000,
    clock,
    mask: maskOf(crew.secrets),
  });
  const began = clock.now();
  const reply = await model(REQUEST, AbortSignal.timeout(ANSWER_MS_MAX)).catch(() => undefined);
  if (reply === undefined)
    return failed("model", `${label} did not finish in ${ANSWER_MS_MAX / 1000} s.`, REACH_FIX);
  if (!reply.ok) return failed("model", `${label}: ${reply.detail}`, FIXES[reply.fault] ?? SETTINGS_FIX);
  const called = reply.message.calls?.some(
    (call) => call.name === "echo" && parameters.safeParse(parseJson(call.arguments)).success,
  );
  if (called)
    return ok("model", `${label} called a tool, in ${((clock.now() - began) / 1000).toFixed(1)} s.`);
  const fix =
    "Choose a model that can call tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser.";
  return failed("model", `${label} answers, but made no valid tool call.`, fix);
}
