import { foldName } from "../support/text.js";
import { type Findings, suggestion } from "./findings.js";

export const SERVICES = ["service_start", "service_stop", "service_list", "service_logs"];

/** Names for several tools at once. */
const GROUPS = {
  team: [
    "team_task",
    "amend_run",
    "analyze_tasks",
    "task",
    "task_add",
    "tasks_add",
    "create_task",
    "team_status",
    "list_all_tasks",
    "get_task_statistics",
    "teammate_quick",
    "teammate",
    "teammate_template",
    "teammate_templates",
    "teammates",
    "remove_teammate",
  ],
  memory: ["memory_store", "memory_recall", "memory_stats", "memory_forget"],
  schedules: ["schedule_add", "schedule_list", "schedule_remove"],
  web: ["web_fetch"],
  docs: ["doc_read", "doc_create"],
  services: SERVICES,
  // A command that would stay running is pointed to the service tools, so they come with it.
  bash: ["bash", ...SERVICES],
};

const DEFAULT_TOOLS = [
  ...GROUPS.team,
  ...GROUPS.memory,
  ...GROUPS.schedules,
  ...GROUPS.web,
  ...GROUPS.docs,
  "ask_user",
  "chat_history",
];
export const WORKSPACE_TOOLS = ["read", "write", "edit", "glob", "grep", "send_file", ...GROUPS.bash];

const TOOLS_BY_NAME = new Map<string, readonly string[]>([
  ...[...DEFAULT_TOOLS, ...WORKSPACE_TOOLS].map((tool) => [tool, [tool]] as const),
  ...Object.entries(GROUPS),
]);
export const TOOL_NAMES = [...TOOLS_BY_NAME.keys()];

/** The tools that a tool's or a group's name stands for. */
export function toolsNamed(name: string): readonly string[] | undefined {
  return TOOLS_BY_NAME.get(foldName(name));
}

/** The default tools, changed by each entry of a bot's `tools` in turn. */
export function toolsOf(entries: readonly string[], file: string, findings: Findings): string[] {
  const tools = new Set(DEFAULT_TOOLS);
  for (const entry of entries.map(foldName)) {
    // Whoever may read a file may send it.
    if (entry === "read" && !entries.includes("-send_file")) tools.add("send_file");
    const name = entry.replace(/^-/, "");
    const named = toolsNamed(name);
    if (!named) findings.mistake(file, "tools", `unknown tool "${entry}". ${suggestion(name, TOOL_NAMES)}`);
    for (const tool of named ?? []) {
      if (name === entry) tools.add(tool);
      else tools.delete(tool);
    }
  }
  return [...tools];
}
