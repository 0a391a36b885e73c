import { z } from "zod";
import type { Crew, Endpoint } from "../../config/crew.js";
import type { ModelFault } from "../../core/report.js";
import { openEndpoint } from "../../model/endpoint.js";
import type { ModelFailure, ModelRequest } from "../../model/model.js";
import { systemClock as clock } from "../../support/clock.js";
import { parseJson } from "../../support/json.js";
import { maskOf } from "../../support/secrets.js";

const ANSWER_MS_MAX = 180_000;
const WORD = "crew";
const parameters = z.object({ word: z.string() });

const REQUEST: ModelRequest = {
  system: "This is a test of your tools. Answer only by calling one.",
  messages: [{ role: "user", content: `Call the tool "echo" with the word "${WORD}".` }],
  tools: [{ name: "echo", description: "Repeats a word.", parameters }],
};

const SETTINGS_FIX = "Check the model's name, the base URL and any `extra`.";
const REACH_FIX = "Check the base URL and the network, and that the server is up.";
const TOOLS_FIX =
  "Choose a model that can call tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser.";
const FIXES: Partial<Record<ModelFault, string>> = {
  key: "Copy the key from the provider again, and check that the base URL is that provider's.",
  balance: "Top up the account at the provider.",
  rate: "Wait a minute, or raise the account's rate limit.",
  server: REACH_FIX,
  stalled: REACH_FIX,
};

export interface FailedCall {
  ok: false;
  /** `unavailable`: the endpoint is down or busy, which says nothing about the settings. */
  cause: "unavailable" | "key" | "balance" | "settings";
  detail: string;
  fix: string;
}

/** Asks the model for one real tool call. `init` and `doctor` both use it to check a model. */
export async function tryToolCall(
  endpoint: Endpoint,
  crew: Crew,
): Promise<{ ok: true; detail: string } | FailedCall> {
  const label = `${endpoint.model} at ${endpoint.baseUrl}`;
  const model = openEndpoint(endpoint, {
    idleMs: crew.limits.modelIdleSeconds * 1000,
    clock,
    mask: maskOf(crew.secrets),
  });
  const began = clock.now();
  const reply = await model(REQUEST, AbortSignal.timeout(ANSWER_MS_MAX)).catch(() => undefined);
  if (reply === undefined) {
    const detail = `${label} did not finish in ${ANSWER_MS_MAX / 1000} s.`;
    return { ok: false, cause: "unavailable", detail, fix: REACH_FIX };
  }
  if (!reply.ok) {
    const fix = FIXES[reply.fault] ?? SETTINGS_FIX;
    return { ok: false, cause: causeOf(reply), detail: `${label}: ${reply.detail.en}`, fix };
  }
  const called = reply.message.calls?.some(
    (call) => call.name === "echo" && parameters.safeParse(parseJson(call.arguments)).success,
  );
  if (called)
    return { ok: true, detail: `${label} called a tool, in ${((clock.now() - began) / 1000).toFixed(1)} s.` };
  return {
    ok: false,
    cause: "settings",
    detail: `${label} answers, but made no valid tool call.`,
    fix: TOOLS_FIX,
  };
}

function causeOf({ fault, detail }: ModelFailure): FailedCall["cause"] {
  if (fault === "key" || fault === "balance") return fault;
  // A wrong base URL often answers 200 with a web page, which is a fault of the kind "server" too.
  const isDown = fault === "server" && /^(?:HTTP \d|The connection failed)/.test(detail.en);
  return isDown || fault === "rate" || fault === "stalled" ? "unavailable" : "settings";
}
