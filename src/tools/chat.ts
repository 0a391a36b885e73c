import type { CrewTool, ToolContext } from "./context.js";

export function historyTools(_context: ToolContext): CrewTool[] {
  return [];
}

export function sendingTools(_context: ToolContext): CrewTool[] {
  return [];
}
