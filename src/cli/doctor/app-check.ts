import type { App, Bot, Crew } from "../../config/crew.js";
import { openFeishu } from "../../feishu/index.js";
import type { Failure, Feishu } from "../../feishu/port.js";
import { type Application, openApplication } from "../../feishu/setup/application.js";
import { consoleLink, type ConsolePage } from "../../feishu/setup/links.js";
import { failed, type Finding } from "../../runtime/extensions/doctor.js";
import { systemClock as clock } from "../../support/clock.js";
import { openLog } from "../../support/log.js";

const NETWORK_FIX = "Check the network, the proxy and FEISHU_DOMAIN, then run doctor again.";

/** One bot's Feishu clients, and the findings about its app. */
export class AppCheck {
  readonly feishu: Feishu;
  readonly application: Application;
  readonly findings: Finding[] = [];
  /** Its name in Feishu, once that is known. */
  feishuName: string;

  constructor(
    readonly crew: Crew,
    readonly bot: Bot,
    readonly app: App,
  ) {
    const context = { domain: crew.domain, app, clock, log: openLog("silent", []) };
    const { webhookBodyBytes } = crew.limits;
    this.feishu = openFeishu({ ...context, transport: bot.transport, webhookBodyBytes });
    this.application = openApplication(context);
    this.feishuName = bot.name;
  }

  link(page: ConsolePage, scopes?: string[]): string {
    return consoleLink(this.crew.domain, this.app.id, page, scopes);
  }

  /** A call that Feishu refused, as a finding. `page` is the page of Feishu's console that usually fixes it. */
  refused(check: string, failure: Failure, page: ConsolePage, defaultFix = NETWORK_FIX): Finding {
    if (failure.next === "grant-scope" || failure.next === "not-permitted")
      return this.fromErrorText(check, failure.detail.en, this.link("auth", failure.scopes));
    const link = this.link(failure.detail.en.includes("allow-list") ? "safe" : page);
    if (failure.next === "fix-app" || failure.next === "tell-operator")
      return this.fromErrorText(check, failure.detail.en, link);
    return failed(
      check,
      failure.detail.en,
      failure.next === "retry" || failure.next === "wait" ? NETWORK_FIX : defaultFix,
      link,
    );
  }

  /** A failure from an error text whose first sentence is the cause, and whose rest is the fix. */
  fromErrorText(check: string, text: string, link: string): Finding {
    const [, scopeFix, scopeCause] = /^(Grant .*?\.) (Could not .*)$/.exec(text) ?? [];
    if (scopeFix && scopeCause) return failed(check, scopeCause, scopeFix, link);
    const [, cause = text, fix = NETWORK_FIX, code] =
      /^(.*?\.) ([A-Z].*?)(?: (Could not .*))?$/.exec(text) ?? [];
    return failed(check, code ? `${cause} ${code}` : cause, fix, link);
  }
}
