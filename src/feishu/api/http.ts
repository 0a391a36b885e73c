import { Readable } from "node:stream";
import { z } from "zod";
import { isLoopback } from "../../config/url.js";
import { parseJson } from "../../support/json.js";
import { type Bilingual, shortLine } from "../../support/language.js";
import { maskOf } from "../../support/secrets.js";
import { messageOf, oneLine } from "../../support/text.js";
import type { Context } from "../context.js";
import type { Outcome } from "../outcome.js";
import { lark, sdkLogging } from "../sdk.js";
import { failureOf, wrongDomainFailure, transientFailure, type Refusal } from "./failure.js";
import type { Route } from "./routes.js";

export interface Call<T> {
  route: Route;
  path: string;
  query?: Record<string, string | number | undefined>;
  /** Default: POST with a body or a form, else GET. */
  method?: "PUT" | "PATCH";
  body?: object;
  form?: FormData;
  /** Makes it an OAuth request, which is URL-encoded, and whose `answer` also reads refusals. */
  oauth?: { fields: Record<string, string>; basicAuth?: true };
  /** Makes the call a download, whose answer is its bytes or "too-big". */
  bytesMax?: number;
  /** The shape of a successful answer. */
  answer: z.ZodType<T>;
  signal?: AbortSignal;
}

/** `code` is Feishu's error code, if it sent one. */
export type Reply<T> = Outcome<T> & { code?: number };

/** Makes one request, within the time limit. It never throws, and never retries. */
export type Http = <T>(call: Call<T>, token?: string) => Promise<Reply<T>>;

const CAUSE_LENGTH_MAX = 200;
const REFUSAL_BYTES_MAX = 64_000;
const SCOPE =
  /\b(?:im|contact|cardkit|application|docx|docs|wiki|drive|tenant|sheets|base|bitable|calendar):[a-z_.:]*[a-z]/g;

const numeral = z.coerce.number().optional().catch(undefined);
const responseSchema = z.object({
  status: z.number().default(200),
  headers: z.object({ "x-ogw-ratelimit-reset": numeral, "content-length": numeral }),
  data: z.unknown(),
});
type Response = z.infer<typeof responseSchema>;
const refusedSchema = z.object({ response: responseSchema });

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

  async function request(
    call: Call<unknown>,
    token: string | undefined,
    signal: AbortSignal,
  ): Promise<Response> {
    const { path: url, query: params, body: data, oauth } = call;
    const form = oauth ? new URLSearchParams(oauth.fields).toString() : call.form;
    try {
      const response = await client.request(
        {
          ...settings,
          method: call.method ?? ((data ?? form) ? "POST" : "GET"),
          url,
          params,
          data,
          signal,
          // The SDK would turn a form in `data` into an empty object, and its own uploads lose Feishu's code.
          ...(form && { transformRequest: () => form }),
          ...(oauth && { headers: { "content-type": "application/x-www-form-urlencoded" } }),
          ...(oauth?.basicAuth && { auth: { username: app.id, password: app.secret } }),
          ...(call.bytesMax !== undefined && { responseType: "stream" as const }),
        },
        token === undefined ? undefined : lark.withTenantToken(token),
      );
      return responseSchema.parse(response);
    } catch (error) {
      const response = refusedSchema.safeParse(error).data?.response;
      // A success status on an error means that the body was cut off.
      if (response && response.status >= 300) return response;
      throw error;
    }
  }

  /** The response, or the reason why none came. */
  async function exchange(call: Call<unknown>, token: string | undefined): Promise<Response | Bilingual> {
    const limitMs = call.form || call.bytesMax !== undefined ? timing.transferMs : timing.callMs;
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const cancel = clock.after(limitMs, abort);
    call.signal?.addEventListener("abort", abort);
    try {
      const response = await request(call, token, limit.signal);
      if (call.bytesMax === undefined) return response;
      if (response.status < 300) return { ...response, data: await bytesOf(response, call.bytesMax) };
      return { ...response, data: parseJson(String(await bytesOf(response, REFUSAL_BYTES_MAX))) };
    } catch (error) {
      if (limit.signal.aborted)
        return {
          zh: `${domain} 在 ${limitMs} 毫秒内没有响应`,
          en: `no answer from ${domain} within ${limitMs} ms`,
        };
      const said = messageOf(error);
      return {
        zh: `连不上 ${domain}${said && `：「${said}」`}`,
        en: `no answer from ${domain}: ${said || "the connection failed"}`,
      };
    } finally {
      cancel();
      call.signal?.removeEventListener("abort", abort);
    }
  }

  return async (call, token) => {
    const mask = maskOf([app.secret, token ?? "", ...Object.values(call.oauth?.fields ?? {})]);
    const safe = (text: string): string => oneLine(mask(text), CAUSE_LENGTH_MAX);
    const response = await exchange(call, token);
    if (!("status" in response))
      return transientFailure(call.route, shortLine(response, mask, CAUSE_LENGTH_MAX));

    const isOAuthAnswer = call.oauth !== undefined && response.status < 500 && response.status !== 429;
    const oauthAnswer = isOAuthAnswer ? call.answer.safeParse(response.data) : undefined;
    if (oauthAnswer?.success) return { ok: true, value: oauthAnswer.data };

    const refusal = refusalOf(response);
    feishuHasAnswered ||= refusal.code !== undefined;
    // A 404 or 405 means a wrong FEISHU_DOMAIN, unless the domain has worked before: then it is an outage.
    if (!feishuHasAnswered && [404, 405].includes(refusal.status)) return wrongDomainFailure(domain);
    if (refusal.status >= 300 || (refusal.code !== 0 && call.bytesMax === undefined)) {
      return { ...failureOf(call.route, { ...refusal, msg: safe(refusal.msg) }), code: refusal.code };
    }
    const answer = call.answer.safeParse(response.data);
    if (answer.success) return { ok: true, value: answer.data };
    const field = answer.error.issues[0]?.path.join(".");
    return transientFailure(call.route, {
      zh: `响应里没有有效的 ${field}`,
      en: `the answer has no valid ${field}`,
    });
  };
}

async function bytesOf({ headers, data }: Response, bytesMax: number): Promise<Buffer | "too-big"> {
  if (!(data instanceof Readable)) throw new Error("the answer has no body");
  try {
    if ((headers["content-length"] ?? 0) > bytesMax) return "too-big";
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of data as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > bytesMax) return "too-big";
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    data.destroy();
  }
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
