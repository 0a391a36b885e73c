import { type Bilingual, inBoth, sentences } from "../../support/language.js";
import type { Failure } from "../outcome.js";
import { routeInfo, type Route } from "./routes.js";

/** An error response. Its text has been masked. */
export interface Refusal {
  status: number;
  /** Undefined when the answer is not Feishu's JSON. */
  code?: number;
  msg: string;
  /** The scopes that the answer names as missing. */
  scopes: string[];
  resetSeconds?: number;
}

const WAIT_MS = 1000; // A chat's rate limit is per second, and its error names no time.
const WAIT_MS_MAX = 60_000; // No rate limit has a longer window.

export const STALE_TOKEN = [99991661, 99991663, 99991665, 99991668, 99991677];
export const STREAM_OFF = [200850, 300309];
/** A button press is being handled, the sequence was too low, or cardkit has an internal error. */
const CARD_BUSY = [200810, 300317, 300120];
/** A base has an internal error, has timed out, or has seen the same write twice at once. */
const BASE_FAULT = [1255001, 1255002, 1255003, 1255004, 1255005, 1255006, 1255040, 1254608];
/** A sheet has an internal error, is overloaded, or is still loading. A write may have happened all the same. */
const SHEET_FAULT = [90203, 90235, 90242, 1310235, 1310242];
const TRANSIENT = [
  ...BASE_FAULT,
  ...SHEET_FAULT,
  ...STALE_TOKEN,
  ...STREAM_OFF,
  ...CARD_BUSY,
  230049,
  231015,
  232096,
  234019,
  1500,
  2200,
  5000,
  55001,
];
/** A sheet or a base is called too often, or is busy with another write. It may say so with HTTP 200. */
const TABLE_BUSY = [90217, 1310217, 1254290, 1254291, 1254607];
const RATE_LIMITED = [230020, 99991400, ...TABLE_BUSY];
const NO_SCOPE = 99991672;
const NO_PERMISSION = 230027;
const PARENT_GONE = [230011, 230110, 230050, 230019, 230111, 230071, 230072];
const CHAT_CLOSED = [230002, 232009, 230013, 230034, 230053, 230073, 231203];
const MUTED = [230018, 230035];
const BAD_CARD = [230099, 11310, 200220, 200860, 300305];
const BAD_FILE = [230017, 230055, 234006, 234010, 234011, 234039];
const BAD_CONTENT = [...BAD_CARD, ...BAD_FILE, 230001, 230022, 230025, 99992402];
const AUDIT = 230028;

const DOMAIN_FIX = {
  zh: "在 open.feishu.cn 创建的应用，FEISHU_DOMAIN 应为 feishu；在 open.larksuite.com 创建的应为 lark。",
  en: "FEISHU_DOMAIN must be feishu for an app made at open.feishu.cn, and lark for one made at open.larksuite.com.",
};
const WRONG_CREDENTIALS = {
  zh: `App ID 或 App Secret 有误，请从开发者后台的「凭证与基础信息」重新复制到 .env。另外，${DOMAIN_FIX.zh}`,
  en: `The app id or secret is wrong. Copy both into .env again from Credentials & Basic Info (凭证与基础信息) in the developer console. Also, ${DOMAIN_FIX.en}`,
};
const NO_BOT = {
  zh: "应用没有机器人，请在「添加应用能力」里添加机器人并发布新版本。",
  en: "The app has no bot. Add the Bot feature (添加应用能力 > 机器人) and publish a new version.",
};
const DISABLED = {
  zh: "应用已停用，请发布一个版本，并请企业管理员启用。",
  en: "The app is disabled. Publish a version, and have an admin enable the app.",
};

const APP_FIXES: Record<number, Bilingual> = {
  10003: WRONG_CREDENTIALS,
  10014: WRONG_CREDENTIALS,
  10015: WRONG_CREDENTIALS,
  11205: NO_BOT,
  230006: NO_BOT,
  234007: NO_BOT,
  99991662: DISABLED,
  99991673: DISABLED,
};
const ENDPOINT_FIXES: Record<number, Bilingual> = {
  514: WRONG_CREDENTIALS,
  1000040351: {
    zh: `应用属于另一个平台。${DOMAIN_FIX.zh}`,
    en: `The app belongs to the other platform. ${DOMAIN_FIX.en}`,
  },
};
const OPERATOR_FIXES: Record<number, Bilingual> = {
  234041: {
    zh: "企业的加密密钥已被删除，请联系企业管理员。",
    en: "The tenant's encryption key was deleted. Ask the tenant's admin.",
  },
  234042: {
    zh: "企业的自有存储已满或出现故障，请联系企业管理员。",
    en: "The tenant's own storage is full or failing. Ask the tenant's admin.",
  },
  99991403: {
    zh: "企业本月的 API 调用额度已用完，请升级套餐或等到下个月。",
    en: "The tenant's monthly quota of API calls is used up. Raise the plan, or wait for next month.",
  },
  99991401: {
    zh: "这台主机不在应用的 IP 白名单里，请在「安全设置」里添加。",
    en: "This host is not on the app's IP allow-list. Add it under Security Settings (安全设置).",
  },
};

/** Classifies an error response by what the caller should do next. */
export function failureOf(route: Route, refusal: Refusal): Failure {
  const { status, code = -1, msg } = refusal;
  const label =
    refusal.code === undefined
      ? inBoth(() => `HTTP ${status}`)
      : { zh: `错误码 ${code}`, en: `code ${code}` };
  const detail = couldNot(
    route,
    msg === "" ? label : { zh: `${label.zh}，「${msg}」`, en: `${label.en}, ${msg}` },
  );
  const { scopes, sendsContent } = routeInfo(route);

  const appFix = (route === "endpoint" ? ENDPOINT_FIXES[code] : undefined) ?? APP_FIXES[code];
  if (appFix !== undefined) return { ok: false, next: "fix-app", detail: sentences(appFix, detail) };
  const operatorFix = OPERATOR_FIXES[code];
  if (operatorFix !== undefined) {
    return { ok: false, next: "tell-operator", detail: sentences(operatorFix, detail) };
  }
  if (RATE_LIMITED.includes(code) || status === 429) {
    const afterMs = Math.min(Math.max((refusal.resetSeconds ?? 0) * 1000, WAIT_MS), WAIT_MS_MAX);
    return { ok: false, next: "wait", afterMs, detail };
  }
  if (code === NO_SCOPE || code === NO_PERMISSION) return missingScopeFailure(route, refusal, label);
  if (route === "reply" && PARENT_GONE.includes(code)) return { ok: false, next: "drop-reply", detail };
  if (MUTED.includes(code)) return { ok: false, next: "give-up", muted: true, detail };
  if (CHAT_CLOSED.includes(code)) return { ok: false, next: "give-up", detail };
  if (sendsContent && (code === AUDIT || BAD_CONTENT.includes(code) || status === 413)) {
    return { ok: false, next: "change-content", audit: code === AUDIT, detail };
  }
  // An answer without a code comes from a gateway or a proxy, and says nothing about the request.
  const isTransient = TRANSIENT.includes(code) || status >= 500 || refusal.code === undefined;
  if (isTransient || scopes.length === 0) return { ok: false, next: "retry", detail };
  return route === "send" || route === "reply"
    ? { ok: false, next: "retry", unlisted: true, detail }
    : { ok: false, next: "give-up", detail };
}

/** Feishu's error suggests broad and retired scopes too, so the route's own are named if they are among them. */
function missingScopeFailure(route: Route, { code, scopes: offered }: Refusal, label: Bilingual): Failure {
  const { scopes: own, groupScope } = routeInfo(route);
  const needed = code === NO_PERMISSION && groupScope !== undefined ? [groupScope] : own;
  const matching = needed.filter((scope) => offered.length === 0 || offered.includes(scope));
  const scopes = matching.length > 0 ? matching : offered;
  const also = groupScope === undefined || scopes.includes(groupScope) ? undefined : groupScope;
  const zh = `请为应用开通权限 ${scopes.join(" 或 ")}${also ? `（群聊还需要 ${also}）` : ""}，并发布新版本`;
  const en = `Grant the app the scope ${scopes.join(" or ")}${also ? ` (a group takes ${also} too)` : ""} and publish a new version`;
  if (code === NO_PERMISSION && offered.length === 0) {
    const fix = {
      zh: `应用缺少权限，或者这是外部群。${zh}；或在新版本里开启「对外共享」。`,
      en: `The app lacks a scope, or this is an external group. ${en}, or turn on external sharing (对外共享) in a new version.`,
    };
    return { ok: false, next: "not-permitted", scopes, detail: sentences(fix, couldNot(route, label)) };
  }
  const fix = { zh: `${zh}。`, en: `${en}.` };
  return { ok: false, next: "grant-scope", scopes, detail: sentences(fix, couldNot(route, label)) };
}

/** For a call that got no response, or an unreadable one. */
export function transientFailure(route: Route, cause: Bilingual): Failure {
  return { ok: false, next: "retry", detail: couldNot(route, cause) };
}

export function wrongDomainFailure(domain: string): Failure {
  return {
    ok: false,
    next: "fix-app",
    detail: {
      zh: `${domain} 不是飞书 API 的地址。${DOMAIN_FIX.zh}`,
      en: `${domain} does not serve Feishu's API. ${DOMAIN_FIX.en}`,
    },
  };
}

function couldNot(route: Route, cause: Bilingual): Bilingual {
  return {
    zh: `没能${routeInfo(route).purpose.zh}（${cause.zh}）。`,
    en: `Could not ${routeInfo(route).purpose.en} (${cause.en}).`,
  };
}
