import type { Bot, Crew } from "../../config/crew.js";
import { failed, type Finding, ok } from "./finding.js";

/** Nothing for a bot that uses a model. */
export async function examineAgent(crew: Crew, bot: Bot): Promise<Finding[]> {
  if (bot.agent === undefined) return [];
  const { ok: works, detail } = await (await import("../../acp/check.js")).checkAgent(crew, bot);
  const fix = `Check agent in bots/${bot.id}.md, and that this user can run that program and is logged in to it.`;
  return [works ? ok("agent", detail) : failed("agent", detail, fix)];
}
