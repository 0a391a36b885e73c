import { z } from "zod";
import { flatten } from "../a2a/reply.js";
import { memberNamed } from "../a2a/members.js";
import { ToolError } from "../agent/turn.js";
import type { TaskSpec } from "../run/events.js";
import { checkPlan } from "../run/plan.js";
import { handedOut } from "../run/state.js";
import { room } from "../run/tasks.js";
import { oneLine } from "../support/text.js";
import { inert } from "../view/marked.js";
import type { CrewTool, ToolContext } from "./context.js";
import { list, word } from "./parameters.js";

export const TITLE_LENGTH_MAX = 80;

const planParameters = z.object({
  prompt: z.string().describe("The whole job"),
  tasks: z
    .array(
      z.object({
        id: word,
        title: z.string().trim().min(1),
        description: z.string().optional(),
        assignee: word.describe("A bot's id"),
        dependencies: list.optional().describe("Ids of tasks whose reports it needs"),
      }),
    )
    .optional(),
});

export function teamTask(context: ToolContext): CrewTool<z.infer<typeof planParameters>> {
  return {
    name: "team_task",
    description: "Hands tasks to the crew, side by side where dependencies allow. Returns all reports.",
    parameters: planParameters,
    async run({ prompt, tasks = [] }) {
      const { run, task: parent, crew } = context;
      if (tasks.length === 0) throw new ToolError("Give `tasks`: each with an id, a title and an assignee.");
      const members = await context.members();
      const plan = tasks.map((task) => {
        const assignee = memberNamed(members, task.assignee)?.id;
        if (assignee !== undefined) return { ...task, assignee, dependencies: task.dependencies ?? [] };
        const choices = members.map((member) => `${member.id} (${member.name})`).join(", ");
        throw new ToolError(
          `Task "${task.id}" has the unknown assignee "${task.assignee}". Choose from: ${choices}.`,
        );
      });
      const earlier = handedOut(run).flatMap((task) => (task.parent === parent.id ? (task.label ?? []) : []));
      const flaw = checkPlan(plan, earlier, room(run, crew.limits) - context.planned, crew.limits);
      if (flaw?.limit) context.note(flaw.limit);
      if (flaw) throw new ToolError(`${flaw.message} No task was made.`);
      context.planned += plan.length;

      const openIds = await context.reachable();
      const plain = (text: string): string => flatten(text, { members, openIds }).text;
      const goal = await context.keepText(plain(prompt));
      const specs = plan.map(async (task): Promise<TaskSpec> => {
        const title = plain(task.title);
        // What does not fit the title is not lost.
        const overflow = title.length > TITLE_LENGTH_MAX ? `${title}\n\n` : "";
        return {
          label: task.id,
          title: oneLine(title, TITLE_LENGTH_MAX),
          input: await context.keepText(overflow + plain(task.description ?? "")),
          goal,
          assignee: task.assignee,
          openId: openIds.get(task.assignee),
          needs: task.dependencies,
        };
      });
      return { wait: await Promise.all(specs) };
    },
  };
}

export function teamStatus({ store, run, voice }: ToolContext): CrewTool {
  return {
    name: "team_status",
    description: "Shows this chat's live tasks.",
    parameters: z.object({}),
    async run() {
      const { runs } = await store.read(run.place.chat);
      const lines = Object.values(runs).flatMap((live) =>
        handedOut(live).map(
          (task) =>
            `- [${task.report?.status ?? task.state}] ${task.title} (${voice.nameOf(task.assignee)}, for ${live.requester.name})`,
        ),
      );
      return lines.length > 0 ? inert(lines.join("\n")) : "No task is live in this chat.";
    },
  };
}
