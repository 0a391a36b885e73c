import type { Crew } from "../../config/crew.js";
import { loginBotOf } from "../../config/login-bot.js";
import type { Subscriptions } from "../../feishu/setup/application.js";
import {
  type Grant,
  type GrantKind,
  grantsFor,
  missingGrants,
  SELF_MANAGE,
} from "../../feishu/setup/grants.js";
import { failed, type Finding, ok, skipped, warning } from "../../runtime/extensions/doctor.js";
import type { AppCheck } from "./app-check.js";

const PUBLISH = "and publish a new version.";
const MODES = { websocket: "the long connection", webhook: "a request URL" };

/** Checks the app in the order of its set-up. False if the app is unusable, so that later checks are skipped. */
export async function checkApp(appCheck: AppCheck): Promise<boolean> {
  const { application, findings, crew, app, bot } = appCheck;
  const login = await application.login();
  if (!login.ok && login.code === undefined) {
    findings.push(appCheck.refused("domain", login, "baseinfo"));
    return false;
  }
  findings.push(ok("domain", `${crew.domain} answers.`));
  findings.push(login.ok ? ok("credentials", app.id) : appCheck.refused("credentials", login, "baseinfo"));
  if (!login.ok) return false;

  const self = await application.bot();
  if (!self.ok) {
    findings.push(appCheck.refused("bot", self, "bot"));
  } else if (self.value.enabled) {
    appCheck.feishuName = self.value.name || bot.name;
    findings.push(ok("bot", `Enabled, as ${appCheck.feishuName}.`));
  } else {
    const fix = "Publish a version, and have an admin enable the app.";
    findings.push(failed("bot", "The app is not enabled.", fix, appCheck.link("version")));
  }

  const [scopes, subscriptions] = await Promise.all([application.scopes(), application.subscriptions()]);
  findings.push(
    ...(scopes.ok
      ? checkGrants(appCheck, "scope", scopes.value.tenant)
      : [appCheck.refused("scopes", scopes, "auth")]),
  );
  if (scopes.ok && loginBotOf(crew).id === bot.id && grantsFor(crew, "user scope").length > 0)
    findings.push(...checkGrants(appCheck, "user scope", scopes.value.user));
  if (subscriptions.ok) {
    findings.push(...checkSubscriptions(appCheck, subscriptions.value));
  } else {
    const why =
      subscriptions.next === "grant-scope" ? `Reading them takes ${SELF_MANAGE}.` : subscriptions.detail.en;
    findings.push({ ...skipped("events", why), link: appCheck.link("event") });
  }
  return self.ok && self.value.enabled;
}

function checkSubscriptions(
  appCheck: AppCheck,
  { events, callbacks, eventMode, callbackMode, pending }: Subscriptions,
): Finding[] {
  const { kind } = appCheck.bot.transport;
  const link = appCheck.link("event");
  const findings: Finding[] = [];
  const lists = [
    { type: "event", granted: events, mode: eventMode, report: failed },
    { type: "callback", granted: callbacks, mode: callbackMode, report: warning },
  ] as const;
  for (const { type, granted, mode, report } of lists) {
    if (grantsFor(appCheck.crew, type).length === 0) continue;
    if (mode !== undefined && mode !== kind) {
      const fix = `Choose ${MODES[kind]} in the console, or change transport in bots/${appCheck.bot.id}.md.`;
      findings.push(
        report(`${type}s`, `Feishu sends them to ${MODES[mode]}, where the bot is not.`, fix, link),
      );
    } else if (granted === undefined) {
      findings.push({ ...skipped(`${type}s`, "Feishu does not list them. Look in the console."), link });
    } else {
      findings.push(...checkGrants(appCheck, type, granted));
    }
  }
  if (pending) {
    const detail = "A version waits for approval, and its changes do not count yet.";
    findings.push(
      warning("version", detail, "Ask an admin of the company to approve it.", appCheck.link("version")),
    );
  }
  return findings;
}

function checkGrants(appCheck: AppCheck, kind: GrantKind, granted: string[]): Finding[] {
  const wanted = grantsFor(appCheck.crew, kind);
  const missing = missingGrants(granted, wanted);
  if (missing.length === 0) return [ok(`${kind}s`, "All that the crew uses.")];
  // One fix and one link for them all, so that one visit to the console does it.
  const names = missing.map(({ name }) => name);
  const [fix, link] = {
    scope: [`Grant what is missing, ${PUBLISH}`, appCheck.link("auth", names)],
    "user scope": [`Grant what is missing as user scopes (用户身份权限), ${PUBLISH}`, appCheck.link("auth")],
    event: [`Add what is missing while the bot is running, ${PUBLISH}`, appCheck.link("event")],
  }[kind === "callback" ? "event" : kind] as [string, string];
  return missing.map((grant) => {
    const need = needOf(appCheck.crew, grant);
    return (need ? failed : warning)(
      `${kind}s`,
      `${grant.name} is missing${need ?? ""}. ${grant.ifMissing}`,
      fix,
      link,
    );
  });
}

function needOf(crew: Crew, grant: Grant): string | undefined {
  const setting = grant.neededBy?.(crew);
  return grant.required ? ", and is required" : setting && `, and ${setting} needs it`;
}
