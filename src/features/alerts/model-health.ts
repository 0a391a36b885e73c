import { createHash } from "node:crypto";
import type { Crew, Endpoint } from "../../config/crew.js";
import type { EndpointResult } from "../../model/model.js";
import { scoped } from "../../support/scoped.js";
import type { Observation } from "./incidents.js";

/** Bots and models that share a key at one provider share its incident. Only a hash of the key is stored. */
export const subjectOfKey = scoped(({ baseUrl, apiKey }: Endpoint) => {
  const hash = createHash("sha256").update(`${new URL(baseUrl).origin} ${apiKey}`);
  return `key/${hash.digest("hex").slice(0, 16)}`;
});

/** Undefined for a failure that says nothing about the key, such as a rate limit. */
export function judgeCall(
  { endpoint, beganAt: at, failure }: EndpointResult,
  { bots, language }: Crew,
): Observation | undefined {
  const { model, baseUrl } = endpoint;
  const subject = subjectOfKey(endpoint);
  if (failure === undefined) {
    const isFallback = !bots.some(({ endpoints }) => endpoints[0] === endpoint);
    return { subject, at, is: "recovered", call: { model, isFallback } };
  }
  const { fault: cause, detail } = failure;
  if (cause !== "key" && cause !== "balance") return undefined;
  // Only the host is named, since some gateways have a token in the path.
  const { host } = new URL(baseUrl);
  return {
    subject,
    at,
    is: "failing",
    problem: { kind: "model", cause, host, models: [model], since: at, detail: detail[language] },
  };
}
