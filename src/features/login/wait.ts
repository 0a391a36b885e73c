import { z } from "zod";
import { loginBotOf } from "../../config/login-bot.js";
import type { OAuth, UserTokens } from "../../feishu/oauth.js";
import { loginScopesOf } from "../../feishu/setup/grants.js";
import { Login } from "../../runtime/access/login.js";
import { defineCommand, type TurnContext } from "../../runtime/feature.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { sleep } from "../../support/clock.js";
import { LOGIN_WORDS } from "./words.js";

const SLOW_DOWN_MS = 5000; // OAuth's own step.

export const pendingSchema = z.object({
  cause: z.enum(["command", "request", "schedule"]),
  /** The version of the person's login when this one began. */
  version: z.number(),
  expiresAt: z.number(),
  intervalMs: z.number(),
  /** The encrypted device code and link. */
  sealed: z.string(),
});
export type PendingLogin = z.infer<typeof pendingSchema>;

const deviceSchema = z.object({ deviceCode: z.string(), link: z.string() });

/** Posts a login's link, and asks Feishu until the person has confirmed. Nobody types it: `beginLogin` starts it. */
export const waitCommand = defineCommand({
  name: "login-wait",
  args: pendingSchema,
  async run(pending, turn) {
    const { crew, run, task, feishu, clock, signal } = turn;
    const words = LOGIN_WORDS[crew.language];
    const login = new Login(run.requester.unionId, turn.runtime);
    const { oauth } = feishu.forApp(loginBotOf(crew).app);
    const device = deviceOf(pending, turn);
    if (device === undefined) return words.expired;
    if (task.steps.length === 0) {
      if (clock.now() >= pending.expiresAt) return words.expired;
      await turn.save({
        tokens: 0,
        saved: await turn.storeValue("link posted"),
        remark: linkText(pending, turn),
      });
    }

    let { intervalMs } = pending;
    do {
      await sleep(clock, intervalMs, signal);
      signal.throwIfAborted();
      const record = await login.read();
      // The person has logged out or used another link, or an attempt that crashed has stored this login.
      if (record.version !== pending.version)
        return record.run === run.id ? words.done[pending.cause] : undefined;
      const polled = await oauth.poll(device.deviceCode);
      if (!polled.ok) {
        if (polled.next !== "retry" && polled.next !== "wait")
          return words.failed(polled.detail[crew.language]);
      } else if (typeof polled.value === "object") return complete(polled.value, pending, oauth, turn);
      else if (polled.value === "slow-down") intervalMs += SLOW_DOWN_MS;
      else if (polled.value !== "pending") return words[polled.value];
    } while (clock.now() < pending.expiresAt);
    return words.expired;
  },
});

export function linkText(pending: PendingLogin, turn: TurnContext): string {
  const words = LOGIN_WORDS[turn.crew.language];
  const minutes = Math.max(Math.round((pending.expiresAt - turn.clock.now()) / 60_000), 1);
  const link = deviceOf(pending, turn)?.link;
  return link === undefined ? words.expired : words.link(link, minutes);
}

/** Undefined if the app's secret has changed since the login began. */
function deviceOf(
  { sealed }: PendingLogin,
  { run, runtime }: TurnContext,
): z.infer<typeof deviceSchema> | undefined {
  return deviceSchema.safeParse(new Login(run.requester.unionId, runtime).unseal(sealed)).data;
}

/** Anyone who has the link can confirm it, so the tokens are kept only if Feishu says that they are the requester's. */
async function complete(
  tokens: UserTokens,
  { version, cause }: PendingLogin,
  oauth: OAuth,
  turn: TurnContext,
): Promise<string | undefined> {
  const { crew, run, wording, log } = turn;
  const words = LOGIN_WORDS[crew.language];
  const holder = await retryFeishuCall(() => oauth.holderOf(tokens.access), turn);
  if (!holder.ok) return words.failed(holder.detail[crew.language]);
  const person = run.requester.unionId;
  if (holder.value !== person) {
    log.warn(
      { person, confirmedBy: holder.value },
      "a login was confirmed by someone else, and is discarded",
    );
    return words.someoneElse;
  }
  const login = new Login(person, turn.runtime);
  await login.save(tokens, version, run.id);
  if ((await login.read()).run !== run.id) return undefined;
  log.info({ person }, "logged in");
  const missing = loginScopesOf(turn.crew).filter((scope) => tokens.scopes?.includes(scope) === false);
  const lacking = missing.length > 0 ? [words.lacks(wording.nameOf(run.owner), missing)] : [];
  return [words.done[cause], ...lacking].join("\n\n");
}
