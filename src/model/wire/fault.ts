import { z } from "zod";
import type { ModelFault } from "../../core/report.js";
import type { Ms } from "../../support/clock.js";
import { isRecord } from "../../support/json.js";
import { quoted } from "../../support/language.js";
import type { ModelFailure } from "../model.js";

const OVERFLOW = anyOf(
  /context[ _-]?(length|window|size|limit)|range of input length|input token count|token length too long/,
  /exceed(s|ed)? (the )?(model token limit|max message tokens)|maximum (prompt|input|sequence|model) length|max_(model|seq)_len/,
  /\b(prompt|input|context|messages?|conversation|history)s?\b[^.:\n]{0,60}\b(too (long|large)|longer than)|request (is )?too (long|large)/,
  /\b(prompt|input|context|messages?|conversation|total)s?\b[^.:\n]{0,60}\bexceed[^.\n]{0,40}(length|tokens?|limit|max)/,
  /too many (input |prompt )?tokens|tokens? limit exceeded|reduce the length|`inputs` (tokens|must have less than)/,
  /(上下文|输入|提示词|prompt|消息|对话|文本|内容|请求体|tokens?)[^。\n]{0,16}(过长|太长|超长|过大|超限)/,
  /(上下文|输入|提示词|prompt|消息|对话|文本|内容|tokens?)[^。\n]{0,16}(超过|超出)[^。\n]{0,20}(长度|限制|上限|最大|范围|窗口)/,
  /(超过|超出)[^。\n]{0,16}(上下文|最大长度|长度限制|输入长度|输入上限|token)|长度超限/,
);
const FILTER = anyOf(
  /content exists risk|data_?inspection_?failed|content[ _](filter|policy|management policy|security)|moderation|flagged/,
  /SensitiveContentDetected|(inappropriate|unsafe|sensitive|prohibited)[ _](content|information|words?)|considered high risk|new_sensitive/,
  /censorship|(content|prompt|input)\b[^.\n]{0,50}\b(is|was|been) blocked|safety (system|filter|polic)|根据相关法律法规/,
  /敏感(词|内容|信息)|(内容|输入|信息)[^。\n]{0,12}(敏感|违规|不合规|不安全|不当|不适当|风险)|(内容|安全)审[核查]|内容安全|(违规|不当|不安全)的?(内容|信息)/,
);
/** No money, or a quota that does not come back within minutes. */
const BALANCE = anyOf(
  /arrearage|AccountOverdue|exceeded_current_quota|insufficient[ _](account )?(balance|credit)|balance is (too low|insufficient)/,
  /FreeTierOnly|free (tier|quota|allocated quota)[^.\n]{0,40}(exhausted|used up|expired)/,
  /per[ _-]?day|(daily|monthly) [^.\n]{0,20}(quota|limit)/,
  /余额不足|欠费|(免费额度|账户额度|令牌额度)[^。\n]{0,8}(用完|用尽|耗尽|不足)|(今日|当日|每日)[^。\n]{0,20}(上限|限额|用完|用尽)/,
);
const RATE = /rate[ _-]?limit|too many requests|per min|\b[RT]PM\b|限流|频率|频繁|每分钟|并发/i;
const OUTPUT_CAP = /max_?(completion_|output_|new_)?tokens|output tokens|(输出|生成)(长度|\s?token)/i;
const INPUT = /\b(input|prompt|message)s?\b|\d+ in the|输入/i;
const CEILING =
  /(?:<=|≤|\d > |at most|less than or equal to|(?:not exceed|greater than|maximum(?: value)?(?: is| of)?)|\[\d+,|between \d+ and|不能超过|不得超过|最大值?为)[\s`:]{0,3}(\d+)/i;
const WAIT =
  /(?:retry|try again) (?:in|after) ((?:[\d.]{1,20} ?[a-z]{1,12} ?){1,3})|([\d.]{1,20} ?(?:秒|分钟))[之以]?后/i;
const UNITS_MS: [RegExp, number][] = [
  [/^(ms|milli)/i, 1],
  [/^(s|秒)/i, 1000],
  [/^(m|分)/i, 60_000],
  [/^h/i, 3_600_000],
];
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
  // Gemini names the quota and the wait only here.
  details: z
    .array(z.object({ retryDelay: word, violations: z.array(z.object({ quotaId: word })).catch([]) }))
    .catch([]),
});

/** Sorts an error by status, code and message together. `status` is 200 for one that came inside a reply. */
export function failureOf(status: number, body: unknown, baseUrl: string): ModelFailure {
  const { code, kind, message, retryDelay } = readError(body);
  const detail = [status === 200 ? "" : `HTTP ${status}`, code === String(status) ? "" : code, message];
  const meant = status === 200 && /^(40[123]|429)$/.test(code) ? Number(code) : status;
  const [, english, chinese] = WAIT.exec(message) ?? [];
  const retryAfterMs = durationMsOf(retryDelay || (english ?? chinese ?? ""));
  return {
    ok: false,
    fault: faultOf(meant, code, `${code} ${kind} ${message}`, baseUrl),
    detail: quoted(detail.filter(Boolean).join(": ")),
    ...(retryAfterMs > 0 && { retryAfterMs }),
  };
}

/** The highest output cap that a refusal says it would accept. */
export function outputCapIn(refusal: string): number | undefined {
  return Number(CEILING.exec(refusal)?.[1]) || undefined;
}

function faultOf(status: number, code: string, text: string, baseUrl: string): ModelFault {
  if (/FreeTierOnly/.test(code)) return "balance";
  if (status === 401) return "key";
  if (status === 402) return "balance";
  const known = CODES.get(code);
  if (known) return known;
  if (BALANCE.test(text)) return "balance";
  // OpenAI's code for an empty balance is Qwen's for a per-minute throttle.
  if (/insufficient_quota/.test(text)) return /aliyun|alibaba/.test(baseUrl + text) ? "rate" : "balance";
  if (status === 429) return "rate";
  if (status === 413) return "overflow";
  if (RATE.test(text)) return "rate";
  // An output cap that is too high by itself is not an overflow: a shorter history would not help.
  if (OUTPUT_CAP.test(text) && !INPUT.test(text) && (outputCapIn(text) || !/context|上下文/i.test(text)))
    return status >= 500 && !outputCapIn(text) ? "server" : "request";
  if (OVERFLOW.test(text)) return "overflow";
  if (FILTER.test(text)) return "filter";
  if (status === 403 || KEY.test(text)) return "key";
  return status === 200 || status === 408 || status === 409 || status >= 500 ? "server" : "request";
}

function readError(body: unknown): { code: string; kind: string; message: string; retryDelay: string } {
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
  const quotas = error.details.flatMap(({ violations }) => violations.map(({ quotaId }) => quotaId));
  return {
    code: error.code || error.status_code,
    kind: [error.type, error.status, ...quotas].join(" "),
    retryDelay: error.details.find((each) => each.retryDelay)?.retryDelay ?? "",
    message: message || (isRecord(inner) ? JSON.stringify(inner) : ""),
  };
}

/** Reads `39.8s`, `1m30s`, `20 seconds` or `5 秒`. Zero for anything else. */
function durationMsOf(text: string): number {
  const parts = [...text.matchAll(/(\d{1,20}(?:\.\d{1,20})?) ?(\p{L}+)/gu)].map(
    ([, amount, unit = ""]) => Number(amount) * (UNITS_MS.find(([name]) => name.test(unit))?.[1] ?? 0),
  );
  return Math.ceil(parts.reduce((sum, ms) => sum + ms, 0));
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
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
