import { z } from "zod";
import type { ModelFault } from "../../run/report.js";
import type { Ms } from "../../support/clock.js";
import { isRecord } from "../../support/json.js";
import type { ModelFailure } from "../model.js";

const OVERFLOW =
  /context[ _](length|window|size)|range of input length|exceeded model token limit|token length too long|exceed max message tokens|input token count|prompt (is )?too long|maximum prompt length/i;
const FILTER =
  /content exists risk|data_?inspection_?failed|content[ _](filter|policy)|SensitiveContentDetected|inappropriate content|moderation|flagged/i;
const BALANCE =
  /arrearage|AccountOverdue|exceeded_current_quota|insufficient[ _](account )?(balance|credit)|balance is (too low|insufficient)|余额不足|欠费/i;
const KEY = /(invalid|incorrect)[ _]api[ _]?key|api[ _]key[ _](not valid|invalid)|valid api key/i;

/** The numeric codes of GLM and MiniMax. */
const CODES = new Map<string, ModelFault>([
  ["1261", "overflow"],
  ["1301", "filter"],
  ["1026", "filter"],
  ["1027", "filter"],
  ["1113", "balance"],
  ["1008", "balance"],
  ["1308", "balance"], // This quota and the next last until their reset, hours or days away.
  ["1310", "balance"],
  ["1302", "rate"],
  ["1305", "rate"],
  ["1002", "rate"],
  ["1004", "key"],
]);

const word = z.union([z.string(), z.number()]).transform(String).catch("");

/** The fields in which providers put an error's code and cause. */
const errorSchema = z.object({
  code: word,
  status_code: word,
  type: word,
  status: word,
  message: word,
  msg: word,
  status_msg: word,
  detail: word,
  metadata: z.object({ raw: word }).catch({ raw: "" }),
});

/** Sorts an error by status, code and message together. `status` is 200 for one that came inside a reply. */
export function failureOf(status: number, body: unknown, baseUrl: string): ModelFailure {
  const { code, kind, message } = readError(body);
  const detail = [status === 200 ? "" : `HTTP ${status}`, code === String(status) ? "" : code, message];
  const meant = status === 200 && /^(40[123]|429)$/.test(code) ? Number(code) : status;
  return {
    ok: false,
    fault: faultOf(meant, code, `${code} ${kind} ${message}`, baseUrl),
    detail: detail.filter(Boolean).join(": "),
  };
}

function faultOf(status: number, code: string, text: string, baseUrl: string): ModelFault {
  if (status === 401) return "key";
  if (status === 402) return "balance";
  const known = CODES.get(code);
  if (known) return known;
  if (BALANCE.test(text)) return "balance";
  // OpenAI's code for an empty balance is Qwen's for a per-minute throttle.
  if (/insufficient_quota/.test(text)) return /aliyun|alibaba/.test(baseUrl + text) ? "rate" : "balance";
  if (status === 429) return "rate";
  if (status === 413 || OVERFLOW.test(text)) return "overflow";
  if (FILTER.test(text)) return "filter";
  if (status === 403 || KEY.test(text)) return "key";
  return status === 200 || status === 408 || status === 409 || status >= 500 ? "server" : "request";
}

function readError(body: unknown): { code: string; kind: string; message: string } {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const inner = isRecord(outer) ? (outer.error ?? outer.base_resp ?? outer) : outer;
  const fields = isRecord(inner) ? inner : isRecord(outer) ? outer : {};
  const error = errorSchema.parse(fields);
  const said = [
    typeof inner === "string" ? inner : "",
    error.message,
    error.msg,
    error.status_msg,
    error.detail,
  ];
  const message = [...said, error.metadata.raw].filter(Boolean).join(": ");
  return {
    code: error.code || error.status_code,
    kind: `${error.type} ${error.status}`,
    message: message || (isRecord(inner) ? JSON.stringify(inner) : ""),
  };
}

/** The pause that the provider asks for: in milliseconds, in seconds, or as a date. */
export function retryAfterMsOf(headers: Headers, now: Ms): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - now,
  ];
  const pauseMs = readings.find(Number.isFinite);
  return pauseMs === undefined ? undefined : Math.max(pauseMs, 0);
}
