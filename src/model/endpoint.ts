import { isDeepStrictEqual } from "node:util";
import { APIError, OpenAI } from "openai";
import type { Endpoint } from "../config/crew.js";
import { proxiedFetch } from "../config/proxy.js";
import type { Clock } from "../support/clock.js";
import { quoted, shortLine } from "../support/language.js";
import type { Mask } from "../support/secrets.js";
import { rootCauseOf } from "../support/text.js";
import { withoutRefusedText } from "./filter.js";
import type { Model, ModelFailure, ModelReply } from "./model.js";
import { type Adjustments, adjustmentsFor } from "./wire/adjustments.js";
import { type Draft, emptyDraft } from "./wire/draft.js";
import { failureOf, retryAfterMsOf } from "./wire/fault.js";
import { OversizedError, readBody } from "./wire/read-body.js";
import { type ReasoningStyle, ReplyStream } from "./wire/reply-stream.js";
import { replyOf, usageOf } from "./wire/reply.js";
import { modelKeyOf, bodyOf } from "./wire/request.js";

const DETAIL_LENGTH_MAX = 300;
const ADJUSTMENTS_MAX = 4; // For one call.

const UNSENDABLE_KEY: ModelFailure = {
  ok: false,
  fault: "key",
  detail: {
    zh: "API Key 为空，或含有不该有的字符，请从服务商处重新复制",
    en: "The API key is empty or holds characters that no key has. Copy it from the provider again.",
  },
};

type Result = ModelReply | ModelFailure;

/** One Chat Completions endpoint. A call is sent again only in a changed form, after a refusal. */
export function openEndpoint(
  endpoint: Endpoint,
  options: { idleMs: number; clock: Clock; mask: Mask },
): Model {
  let knownAdjustments: Adjustments = {};
  const reasoningStyle: ReasoningStyle = {};
  let client: Client | undefined;

  const call = withoutRefusedText(async (request, signal) => {
    if (!/^[ -~]+$/.test(endpoint.apiKey)) return UNSENDABLE_KEY;
    const send = async (body: object): Promise<Result> => {
      signal.throwIfAborted();
      client ??= new Client(endpoint);
      const [draft, stream] = [emptyDraft(), new ReplyStream(request, reasoningStyle)];
      let result: Result | undefined;
      try {
        return (result = await attempt(endpoint, body, draft, { ...options, client, stream }, signal));
      } finally {
        // A provider bills a request that it has begun to answer, and one that is aborted while it works on it.
        const isBilled = draft.bytes + draft.calls.length > 0 || draft.usage || signal.aborted;
        if (!result?.ok && isBilled)
          request.onExtraUsage?.(endpoint.model, usageOf(draft, body, draft.finish !== undefined));
      }
    };
    let adjustments = knownAdjustments;
    let body = bodyOf(endpoint, request, adjustments);
    let result = await send(body);
    for (let count = 0; count < ADJUSTMENTS_MAX && !result.ok && result.fault === "request"; count++) {
      adjustments = { ...adjustments, ...adjustmentsFor(result.detail.en) };
      const adjusted = bodyOf(endpoint, request, adjustments);
      if (isDeepStrictEqual(adjusted, body)) break;
      body = adjusted;
      result = await send(body);
    }
    if (result.ok) knownAdjustments = { ...knownAdjustments, ...adjustments };
    if (!result.ok) return { ...result, detail: shortLine(result.detail, options.mask, DETAIL_LENGTH_MAX) };
    return { ...result, model: endpoint.model };
  });

  return async (request, signal) => {
    const beganAt = options.clock.now();
    const result = await call(request, signal);
    request.onEndpointResult?.({ endpoint, beganAt, failure: result.ok ? undefined : result });
    return result;
  };
}

async function attempt(
  endpoint: Endpoint,
  body: object,
  draft: Draft,
  { client, idleMs, clock, stream }: { client: Client; idleMs: number; clock: Clock; stream: ReplyStream },
  signal: AbortSignal,
): Promise<Result> {
  const connection = new AbortController();
  const abort = (): void => connection.abort();
  let cancelIdle = clock.after(idleMs, abort);
  const onActivity = (): void => {
    cancelIdle();
    cancelIdle = clock.after(idleMs, abort);
  };
  signal.addEventListener("abort", abort);

  try {
    const response = await client.post("/chat/completions", { body, signal: connection.signal }).asResponse();
    onActivity();
    if (!response.body)
      return { ok: false, fault: "server", detail: { zh: "响应没有内容", en: "The reply has no body" } };
    const error = await readBody(response.body, onActivity, draft, stream);
    signal.throwIfAborted();
    if (error) return failureOf(200, error, endpoint.baseUrl);
    return replyOf(draft, stream, modelKeyOf(endpoint), body);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof OversizedError) return { ok: false, fault: "oversized", detail: quoted("") };
    if (error instanceof HttpError) {
      const failure = failureOf(error.status, error.error.body, endpoint.baseUrl);
      return { ...failure, retryAfterMs: retryAfterMsOf(error.headers, clock.now()) ?? failure.retryAfterMs };
    }
    if (connection.signal.aborted)
      return {
        ok: false,
        fault: "stalled",
        detail: { zh: `${idleMs / 1000} 秒内没有任何数据`, en: `Nothing came for ${idleMs / 1000} s` },
      };
    return {
      ok: false,
      fault: "server",
      detail: {
        zh: `连接失败：「${rootCauseOf(error)}」`,
        en: `The connection failed: ${rootCauseOf(error)}`,
      },
    };
  } finally {
    cancelIdle();
    signal.removeEventListener("abort", abort);
  }
}

/** An HTTP error with its whole body, of which the package keeps only the `error` field. */
class HttpError extends APIError<number, Headers, { body: unknown }> {}

class Client extends OpenAI {
  constructor({ baseUrl, apiKey }: Endpoint) {
    // Each option left out would be read from an OPENAI_* variable, and sent to whichever provider this is.
    super({
      baseURL: baseUrl,
      apiKey,
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      logLevel: "off",
      maxRetries: 0,
      fetch: proxiedFetch,
    });
    this._options.defaultHeaders = undefined; // OPENAI_CUSTOM_HEADERS has no option that turns it off.
  }

  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new HttpError(status, { body: json ?? text }, undefined, headers);
  }
}
