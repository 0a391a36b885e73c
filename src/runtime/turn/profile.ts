import type { Bot, Crew } from "../../config/crew.js";
import { prompt } from "../../config/prompts.js";
import { isTrustedBot } from "../../config/rights.js";
import { roleSchema } from "../../config/roles.js";
import { profileKeyOf, purposeOf, ROOT, type Run, type Task, taskOf } from "../../core/state.js";
import { BilingualError } from "../../support/language.js";
import type { BotContext, TaskProfile } from "../feature.js";
import { describeBot } from "./roster.js";

/**
 * Who does a task. A crew bot has the rights of its own file wherever it runs. Any other subagent
 * has its caller's model, and no tool or skill that its caller lacks.
 */
export async function profileOf(
  run: Run,
  task: Task,
  { crew, store, features }: Pick<BotContext, "crew" | "store" | "features">,
): Promise<TaskProfile> {
  const key = profileKeyOf(task);
  const role = key === undefined ? undefined : roleSchema.parse(await store.get(run.id, key));
  const bot = botOf(crew, role ? taskOf(run, task.parent ?? ROOT).assignee : task.assignee);
  const name = role?.name ?? bot.name;
  const purpose = purposeOf(run, task);
  const language = crew.language === "zh" ? "Chinese" : "English";
  const inGroup = !run.place.direct && task.via !== "inside" && run.origin.kind !== "foreign-bot";
  const untrusted = run.requester.bot === true && !isTrustedBot(crew, run.requester);
  const granted = (names: string[], ofRole: readonly string[] | undefined): string[] =>
    untrusted ? [] : names.filter((each) => ofRole?.includes(each) ?? true);
  const skills = granted(bot.skills, role?.skills);
  const profile: TaskProfile = {
    bot,
    name,
    introduction: [prompt("common", { name, id: task.assignee, language }), role?.prompt ?? bot.prompt]
      .join("\n\n")
      .trim(),
    instructions:
      purpose === "task" && !untrusted ? `${prompt(purpose)} ${prompt("task-deliver")}` : prompt(purpose),
    roster: crew.bots
      .filter((other) => other !== bot)
      .map((other) => `- ${other.id} (${other.name}): ${describeBot(other, { crew, features })}`),
    untrusted,
    tools: granted(bot.tools, role?.tools),
    skills: crew.skills.filter((skill) => skills.includes(skill.name) && (inGroup || !skill.groupsOnly)),
  };
  return features.reduce((each, feature) => feature.adjustProfile?.(each, run, task, crew) ?? each, profile);
}

function botOf(crew: Crew, id: string): Bot {
  const bot = crew.bots.find((candidate) => candidate.id === id);
  if (bot === undefined)
    throw new BilingualError({
      zh: `团队里已经没有「${id}」这个机器人`,
      en: `the crew no longer has a bot "${id}"`,
    });
  return bot;
}
