import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Bot, Crew } from "../config/crew.js";
import type { Run, Task } from "../run/state.js";
import { PACKAGE_DIR } from "../support/package.js";

const templates = new Map<string, string>();

/** A file of prompts/, with its `{{names}}` filled in. */
export function prompt(name: string, values: Record<string, string> = {}): string {
  const template =
    templates.get(name) ?? readFileSync(join(PACKAGE_DIR, "prompts", `${name}.md`), "utf8").trim();
  templates.set(name, template);
  return template.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "");
}

/** It names no speaker, time or chat, so that providers can cache it. */
export function systemPrompt(crew: Crew, bot: Bot, run: Run, task: Task): string {
  const inGroup = !run.place.direct && task.via !== "inside";
  const skills = crew.skills.filter(
    (skill) => skill.alwaysActive && bot.skills.includes(skill.name) && (inGroup || !skill.groupsOnly),
  );
  const roster = crew.bots
    .filter((other) => other.id !== bot.id)
    .map((other) => `- ${other.id} (${other.name}): ${other.description}`.trimEnd());
  const leads = task.via === "request" && bot.tools.includes("team_task") && roster.length > 0;
  return [
    prompt("common", {
      name: bot.name,
      id: bot.id,
      language: crew.language === "zh" ? "Chinese" : "English",
    }),
    bot.prompt,
    prompt(task.via === "request" || task.via === "notice" ? task.via : "task"),
    leads ? prompt("crew", { roster: roster.join("\n") }) : "",
    ...skills.map((skill) => skill.body),
  ]
    .filter(Boolean)
    .join("\n\n");
}
