import { once } from "node:events";
import { createServer } from "node:net";
import type { Crew } from "../../config/crew.js";
import { openFeishu } from "../../feishu/index.js";
import { failed, type Finding, ok, warning } from "../../runtime/extensions/doctor.js";
import { defaultBotOf } from "../../runtime/webhooks.js";
import { systemClock } from "../../support/clock.js";
import { openLog } from "../../support/log.js";
import { messageOf } from "../../support/text.js";
import { SENDERS } from "./senders/index.js";
import { SERVER_NAME } from "./server.js";
import { type Hook, type TriggerSettings, triggersOf } from "./settings.js";

const CHECK = "triggers";
const SECRET_LENGTH_MIN = 16;
const PROBE_MS_MAX = 3000;
const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** It delivers nothing, so no run starts. */
export async function checkTriggers(crew: Crew): Promise<Finding[]> {
  const settings = triggersOf(crew);
  if (settings === undefined) return [];
  const hooks = settings.hooks.map((hook) => checkHook(hook, settings, crew));
  return (await Promise.all([checkPort(settings), ...hooks])).flat();
}

function originOf({ host, port }: Omit<TriggerSettings, "hooks">): string {
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

async function checkPort({ host, port }: TriggerSettings): Promise<Finding> {
  const probe = createServer();
  try {
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
    return ok(CHECK, `Port ${port} is free. The crew listens there once it is started.`);
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const address = `${originOf({ host: LOOPBACK_OF[host] ?? host, port })}/hooks/`;
    const options = { signal: AbortSignal.timeout(PROBE_MS_MAX), redirect: "manual" } as const;
    const answer = isTaken ? await fetch(address, options).catch(() => undefined) : undefined;
    if (answer?.headers.get("server") === SERVER_NAME)
      return ok(CHECK, `A crew is listening on port ${port}.`);
    const fix = "Stop what uses that port, or change triggers.port or triggers.host in crew.yaml.";
    return failed(CHECK, `Nothing can listen on ${host}:${port}: ${messageOf(error)}`, fix);
  }
}

async function checkHook(hook: Hook, settings: TriggerSettings, crew: Crew): Promise<Finding[]> {
  const { name, chat, kind, secret } = hook;
  const findings = await checkOwner(hook, crew);
  if (secret.length < SECRET_LENGTH_MIN)
    findings.push(
      warning(
        CHECK,
        `${name}: Its secret has under ${SECRET_LENGTH_MIN} characters.`,
        "Make one with `openssl rand -hex 24`.",
      ),
    );
  if (crew.allow.chats.length > 0 && !crew.allow.chats.includes(chat))
    findings.push(
      warning(
        CHECK,
        `${name}: ${chat} is not in allow.chats, so only admins can follow up there.`,
        "Add it to allow.chats.",
      ),
    );
  if (findings.length > 0) return findings;
  return [ok(CHECK, `${name}: POST ${originOf(settings)}/hooks/${name}, with ${SENDERS[kind].proof}.`)];
}

async function checkOwner({ name, chat, bot: id }: Hook, crew: Crew): Promise<Finding[]> {
  const owner = id ?? defaultBotOf(crew);
  const { app, transport } = crew.bots.find((bot) => bot.id === owner) ?? {};
  if (!app || !transport)
    return [
      failed(
        CHECK,
        `${name}: ${owner} has no Feishu app, so it cannot post.`,
        `Name another bot, or run \`feishu-crew init --add ${owner}\`.`,
      ),
    ];
  const { domain, limits } = crew;
  const feishu = openFeishu({
    app,
    transport,
    domain,
    webhookBodyBytes: limits.webhookBodyBytes,
    log: openLog("silent", []),
    clock: systemClock,
  });
  const members = await feishu.botsIn(chat);
  if (members.ok) return [];
  const [detail, fix] = [
    `${name}: ${owner} cannot see ${chat}: ${members.detail.en}`,
    `Check the hook's chat, and add ${owner} to that group.`,
  ];
  return [members.next === "give-up" ? failed(CHECK, detail, fix) : warning(CHECK, detail, fix)];
}
