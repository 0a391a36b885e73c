import { z } from "zod";
import { isLoopback } from "../config/url.js";
import { maskOf } from "../support/secrets.js";
import { messageOf, oneLine } from "../support/text.js";
import type { Context } from "./context.js";
import { failureOf, notFeishu, passingFault, type Refusal, type Route } from "./failure.js";
import type { Outcome } from "./port.js";
import { lark, sdkLogging } from "./sdk.js";

export interface Call<T> {
  route: Route;
  path: string;
  query?: Record<string, string | number | undefined>;
  /** With a body the call is a POST. */
  body?: object;
  /** The shape of a successful answer. */
  answer: z.ZodType<T>;
  signal?: AbortSignal;
}

/** `code` is Feishu's own, where it refused. */
export type Reply<T> = Outcome<T> & { code?: number };

/** Makes one request, within the time limit. It never throws, and never retries. */
export type Http = <T>(call: Call<T>, token?: string) => Promise<Reply<T>>;

const CAUSE_LENGTH_MAX = 200;
const SCOPE = /\b(?:im|contact):[a-z_.:]*[a-z]/g;

const responseSchema = z.object({
  status: z.number().default(200),
  headers: z.object({ "x-ogw-ratelimit-reset": z.coerce.number().optional().catch(undefined) }),
  data: z.unknown(),
});
type Response = z.infer<typeof responseSchema>;

const bodySchema = z.object({
  code: z.number(),
  msg: z.string().catch(""),
  error: z
    .object({ permission_violations: z.array(z.object({ subject: z.string() })) })
    .optional()
    .catch(undefined),
});

export function openHttp(context: Context): Http {
  const { domain, app, clock, timing } = context;
  // The SDK's token cache is shared by all clients, and keeps a token that Feishu has refused.
  const client = new lark.Client({
    appId: app.id,
    appSecret: app.secret,
    domain,
    disableTokenCache: true,
    ...sdkLogging(context),
  });
  const settings = {
    $return_headers: true,
    maxRedirects: 0, // A redirect would carry the secret elsewhere.
    ...(isLoopback(new URL(domain)) && { proxy: false as const }),
  };
  let feishuHasAnswered = false;

  /** The response, or why there is none. */
  async function exchange(call: Call<unknown>, token: string | undefined): Promise<Response | string> {
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const cancel = clock.after(timing.callMs, abort);
    call.signal?.addEventListener("abort", abort);
    try {
      const method = call.body === undefined ? "GET" : "POST";
      const response = await client.request(
        { ...settings, method, url: call.path, params: call.query, data: call.body, signal: limit.signal },
        token === undefined ? undefined : lark.withTenantToken(token),
      );
      return responseSchema.parse(response);
    } catch (error) {
      if (limit.signal.aborted) return `no answer from ${domain} within ${timing.callMs} ms`;
      const refused = z.object({ response: responseSchema }).safeParse(error);
      // A success status on an error means that the body was cut off.
      if (refused.success && refused.data.response.status >= 300) return refused.data.response;
      return `no answer from ${domain}: ${messageOf(error) || "the connection failed"}`;
    } finally {
      cancel();
      call.signal?.removeEventListener("abort", abort);
    }
  }

  return async (call, token) => {
    const mask = maskOf([app.secret, token ?? ""]);
    const safe = (text: string): string => oneLine(mask(text), CAUSE_LENGTH_MAX);
    const response = await exchange(call, token);
    if (typeof response === "string") return passingFault(call.route, safe(response));

    const refusal = refusalOf(response);
    feishuHasAnswered ||= refusal.code !== undefined;
    // From a domain that has worked, the same statuses are an outage.
    if (!feishuHasAnswered && [404, 405].includes(refusal.status)) return notFeishu(domain);
    if (refusal.code !== 0 || refusal.status >= 300) {
      return { ...failureOf(call.route, { ...refusal, msg: safe(refusal.msg) }), code: refusal.code };
    }
    const answer = call.answer.safeParse(response.data);
    if (answer.success) return { ok: true, value: answer.data };
    return passingFault(call.route, `the answer has no valid ${answer.error.issues[0]?.path.join(".")}`);
  };
}

function refusalOf({ status, headers, data }: Response): Refusal {
  const body = bodySchema.safeParse(data).data;
  const msg = body?.msg ?? "";
  const scopes = body?.error?.permission_violations.map(({ subject }) => subject) ?? msg.match(SCOPE) ?? [];
  return {
    status,
    code: body?.code,
    msg,
    scopes: [...new Set(scopes)],
    resetSeconds: headers["x-ogw-ratelimit-reset"],
  };
}
