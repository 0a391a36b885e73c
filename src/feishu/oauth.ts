import { z } from "zod";
import { type Bilingual, sentences } from "../support/language.js";
import { maskOf } from "../support/secrets.js";
import { oneLine } from "../support/text.js";
import type { Http } from "./api/http.js";
import { id, optionalId } from "./api/schemas.js";
import type { Context } from "./context.js";
import type { Failure, Outcome } from "./outcome.js";
import { platformAt, PLATFORMS } from "./setup/links.js";

/** A login that waits for its person. Whoever opens `link` can confirm it. */
export interface DeviceLogin {
  deviceCode: string;
  link: string;
  lifeMs: number;
  intervalMs: number;
}

export interface UserTokens {
  access: string;
  lifeMs: number;
  /** It works once. There is none without the scope offline_access. */
  refresh?: string;
  /** Undefined if Feishu does not say which it has granted. */
  scopes?: string[];
}

export type PollState = "pending" | "slow-down" | "denied" | "expired";

/** Logs people in to one app, by OAuth's device flow. No method throws or retries. */
export interface OAuth {
  /** `scopes` are what the person is asked to grant. The app must have each as a user scope. */
  start(scopes: string[]): Promise<Outcome<DeviceLogin>>;
  poll(deviceCode: string): Promise<Outcome<UserTokens | PollState>>;
  /** `spent`: the person has to log in again. */
  refresh(refreshToken: string): Promise<Outcome<UserTokens | "spent">>;
  /** The union_id of the person whose token this is. */
  holderOf(accessToken: string): Promise<Outcome<string>>;
}

const TOKEN_PATH = "/open-apis/authen/v2/oauth/token";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const SPENT = [20026, 20037, 20064, 20073];
const TRANSIENT = [20050, 20072];
const CAUSE_LENGTH_MAX = 200;
const POLL_STATES: Record<string, PollState> = {
  authorization_pending: "pending",
  slow_down: "slow-down",
  access_denied: "denied",
  expired_token: "expired",
  invalid_grant: "expired",
};
const FIXES: Record<number, Bilingual> = {
  20010: {
    zh: "此人不在应用的可用范围内。",
    en: "This person is outside the app's availability (可用范围).",
  },
  20074: {
    zh: "请在应用的「安全设置」里开启用户令牌的刷新。",
    en: "Turn on the refreshing of user tokens under the app's Security Settings (安全设置).",
  },
};

const seconds = z.number().positive();
const refusalSchema = z
  .object({
    error: optionalId.catch(undefined),
    code: z.number().optional(),
    error_description: optionalId,
  })
  .refine(({ error, code }) => Boolean(error ?? code))
  .transform((refusal) => ({ refusal }));
type Refusal = z.infer<typeof refusalSchema>["refusal"];

const deviceSchema = z
  .object({
    device_code: id,
    verification_uri_complete: z.url({ protocol: /^https?$/ }),
    expires_in: seconds.catch(240),
    interval: seconds.catch(5),
  })
  .transform((device) => ({
    deviceCode: device.device_code,
    link: device.verification_uri_complete,
    lifeMs: device.expires_in * 1000,
    intervalMs: device.interval * 1000,
  }));

const tokensSchema = z
  .object({ access_token: id, expires_in: seconds, refresh_token: optionalId, scope: optionalId })
  .transform((tokens) => ({
    access: tokens.access_token,
    lifeMs: tokens.expires_in * 1000,
    refresh: tokens.refresh_token,
    scopes: tokens.scope?.split(" "),
  }));

const holderAnswer = z.object({ data: z.object({ union_id: id }) }).transform(({ data }) => data.union_id);

export function openOAuth({ app, domain }: Context, http: Http): OAuth {
  /** `expected` gives the meaning of a refusal that is no failure. */
  async function post<T extends object, Expected>(
    path: string,
    { fields, basicAuth }: { fields: Record<string, string>; basicAuth?: true },
    success: z.ZodType<T>,
    expected: (refusal: Refusal) => Expected | undefined,
  ): Promise<Outcome<T | Expected>> {
    const answer = z.union([success.transform((value) => ({ value })), refusalSchema]);
    const oauth = { fields: { ...fields, client_id: app.id }, basicAuth };
    const got = await http({ route: "login", path, oauth, answer });
    if (!got.ok) return got;
    if ("value" in got.value) return { ok: true, value: got.value.value };
    const value = expected(got.value.refusal);
    if (value !== undefined) return { ok: true, value };
    return failureOf(got.value.refusal, [
      app.secret,
      fields["device_code"] ?? "",
      fields["refresh_token"] ?? "",
    ]);
  }

  // Feishu refuses a request that has both Basic authentication and client_secret.
  const grant = (fields: Record<string, string>): { fields: Record<string, string> } => ({
    fields: { ...fields, client_secret: app.secret },
  });
  return {
    start: (scopes) =>
      post<DeviceLogin, never>(
        `${accountsOrigin(domain)}/oauth/v1/device_authorization`,
        { fields: { scope: scopes.join(" ") }, basicAuth: true },
        deviceSchema,
        () => undefined,
      ),
    poll: (deviceCode) =>
      post(
        TOKEN_PATH,
        grant({ grant_type: DEVICE_GRANT, device_code: deviceCode }),
        tokensSchema,
        ({ error = "", code = 0 }) => (code in FIXES ? undefined : POLL_STATES[error]),
      ),
    refresh: (refreshToken) =>
      post(
        TOKEN_PATH,
        grant({ grant_type: "refresh_token", refresh_token: refreshToken }),
        tokensSchema,
        ({ code = 0 }) => (SPENT.includes(code) ? ("spent" as const) : undefined),
      ),
    holderOf: (accessToken) =>
      http(
        { route: "loginHolder", path: "/open-apis/authen/v1/user_info", answer: holderAnswer },
        accessToken,
      ),
  };
}

/** Feishu and Lark each start a login on a host of its own. Any other server, such as the emulator, does it all. */
export function accountsOrigin(domain: string): string {
  const platform = platformAt(domain);
  return platform ? `https://${PLATFORMS[platform].accounts}` : domain;
}

function failureOf({ error, code = 0, error_description: text }: Refusal, secrets: string[]): Failure {
  const said = maskOf(secrets)([code && `code ${code}`, error, text].filter(Boolean).join(", "));
  const cause = oneLine(said, CAUSE_LENGTH_MAX);
  const detail = sentences(FIXES[code], {
    zh: `飞书拒绝了登录（「${cause}」）。`,
    en: `Could not log a person in (${cause}).`,
  });
  return { ok: false, next: TRANSIENT.includes(code) ? "retry" : "tell-operator", detail };
}
