import type { CrewTool, ToolContext } from "./context.js";
import { teamStatus, teamTask } from "./team.js";

/** The tools of a turn: those of `allowed` that its kind of task may use. */
export function toolsFor(allowed: readonly string[], context: ToolContext): CrewTool[] {
  // Only the owner hands out tasks, so all traffic is a star around it and cannot cycle.
  const owners: CrewTool[] = context.task.via === "request" ? [teamTask(context)] : [];
  return [...owners, teamStatus(context)].filter((tool) => allowed.includes(tool.name));
}
