import type { CrewTool, ToolContext } from "./context.js";

export function scheduleTools(_context: ToolContext): CrewTool[] {
  return [];
}
