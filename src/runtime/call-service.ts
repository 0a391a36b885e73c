// Calls to a JSON service that the operator has configured, such as a search provider.
import { proxiedFetch } from "../config/proxy.js";
import type { Clock } from "../support/clock.js";
import { isRecord, parseJson } from "../support/json.js";
import { type Bilingual, quoted, shortLine } from "../support/language.js";
import { retry } from "../support/retry.js";
import type { Mask } from "../support/secrets.js";
import { rootCauseOf } from "../support/text.js";

const TRIES_MAX = 3;
const PAUSE_MS = 500;
const BODY_BYTES_MAX = 2_000_000;
const DETAIL_LENGTH_MAX = 200;

export interface ServiceRequest {
  url: string;
  apiKey?: string;
  /** A form is sent as multipart, and anything else as JSON. Without it the request is a GET. */
  body?: FormData | object;
  /** For each try. */
  timeoutMs: number;
}

export interface ServiceScope {
  clock: Clock;
  mask: Mask;
  signal?: AbortSignal;
}

/** `detail` is one masked line, which may quote the service. */
export interface ServiceFailure {
  ok: false;
  status?: number;
  detail: Bilingual;
}
export type ServiceResult<T> = { ok: true; value: T } | ServiceFailure;

/** Gives the parsed body, and tries again after a transient fault. It throws only when `signal` aborts. */
export async function callService(
  request: ServiceRequest,
  scope: ServiceScope,
): Promise<ServiceResult<unknown>> {
  const { clock, signal, mask } = scope;
  const result = await retry(() => tryOnce(request, scope), {
    clock,
    signal,
    triesMax: TRIES_MAX,
    pauseMs: (each, tries) => (!each.ok && each.isTransient ? PAUSE_MS * tries : undefined),
  });
  signal?.throwIfAborted();
  return result.ok ? result : serviceFailure(result.detail, mask, result.status);
}

export function serviceFailure(detail: Bilingual, mask: Mask, status?: number): ServiceFailure {
  return { ok: false, status, detail: shortLine(detail, mask, DETAIL_LENGTH_MAX) };
}

/** For a response that lacks what was asked for: the service's own error, if it gives one. */
export function errorOr(missing: Bilingual, body: unknown): Bilingual {
  const said = errorTextOf(body);
  return said === "" ? missing : quoted(said);
}

/** The words of an error body, under the names that services use for them. */
function errorTextOf(body: unknown): string {
  if (!isRecord(body)) return typeof body === "string" ? body : "";
  return errorTextOf(body.message ?? body.msg ?? body.error ?? body.detail);
}

async function tryOnce(
  { url, apiKey, body, timeoutMs }: ServiceRequest,
  { clock, signal }: ServiceScope,
): Promise<{ ok: true; value: unknown } | (ServiceFailure & { isTransient?: boolean })> {
  const timeout = new AbortController();
  const cancel = clock.after(timeoutMs, () => timeout.abort());
  const isJson = body !== undefined && !(body instanceof FormData);
  try {
    const response = await proxiedFetch(url, {
      method: body ? "POST" : "GET",
      headers: {
        accept: "application/json",
        ...(apiKey && { authorization: `Bearer ${apiKey}` }),
        ...(isJson && { "content-type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      // What is sent is for the configured host alone.
      redirect: "manual",
      signal: AbortSignal.any([timeout.signal, ...(signal ? [signal] : [])]),
    });
    const { ok, status } = response;
    const text = await textOf(response);
    if (text === undefined)
      return {
        ok: false,
        detail: {
          zh: `响应超过了 ${BODY_BYTES_MAX} 字节`,
          en: `Its answer has over ${BODY_BYTES_MAX} bytes`,
        },
      };
    const value = parseJson(text);
    if (ok)
      return value === undefined
        ? { ok: false, detail: { zh: "响应不是 JSON", en: "Its answer is not JSON" } }
        : { ok, value };
    const detail = quoted(`HTTP ${status} ${errorTextOf(value)}`.trim());
    return { ok, status, detail, isTransient: status === 429 || status >= 500 };
  } catch (error) {
    if (timeout.signal.aborted)
      return {
        ok: false,
        detail: { zh: `${timeoutMs / 1000} 秒内没有响应`, en: `No answer within ${timeoutMs / 1000} s` },
      };
    return {
      ok: false,
      detail: {
        zh: `连接失败：「${rootCauseOf(error)}」`,
        en: `The connection failed: ${rootCauseOf(error)}`,
      },
      isTransient: true,
    };
  } finally {
    cancel();
  }
}

/** Undefined for a body that is too large. */
async function textOf({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > BODY_BYTES_MAX) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
