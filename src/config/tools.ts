import { foldName } from "../support/text.js";
import { type Findings, suggestion } from "./findings.js";

interface ToolSet {
  /** A name for all of them at once. */
  group?: string;
  tools: readonly string[];
  byDefault?: true;
  /** Why a bot that lists them does not get to use them. */
  warning?: string;
}

const TOOL_SETS: readonly ToolSet[] = [
  { group: "team", tools: ["team_task", "team_status"], byDefault: true },
  {
    tools: ["read", "write", "edit", "glob", "grep", "bash"],
    warning: "this version has no workspace tools, so read, write, edit, glob, grep and bash have no effect.",
  },
];

const TOOLS_BY_NAME = new Map<string, readonly string[]>(
  TOOL_SETS.flatMap(({ group, tools }) => [
    ...(group === undefined ? [] : [[group, tools] as const]),
    ...tools.map((tool) => [tool, [tool]] as const),
  ]),
);

/** The default tools, changed by each entry of a bot's `tools` in turn. */
export function toolsOf(entries: readonly string[], file: string, findings: Findings): string[] {
  const tools = new Set(TOOL_SETS.flatMap((set) => (set.byDefault ? set.tools : [])));
  for (const entry of entries.map(foldName)) {
    const name = entry.replace(/^-/, "");
    const named = TOOLS_BY_NAME.get(name);
    if (!named) {
      findings.mistake(
        file,
        "tools",
        `unknown tool "${entry}". ${suggestion(name, [...TOOLS_BY_NAME.keys()])}`,
      );
    }
    for (const tool of named ?? []) {
      if (name === entry) tools.add(tool);
      else tools.delete(tool);
    }
  }
  return [...tools];
}

/** One warning for the whole crew about each set of tools that is listed in vain. */
export function warnOfTools(bots: readonly { file: string; tools: string[] }[], findings: Findings): void {
  for (const { tools, warning } of TOOL_SETS) {
    const files = bots.filter((bot) => bot.tools.some((tool) => tools.includes(tool))).map((bot) => bot.file);
    if (warning && files.length > 0) findings.warn(files.join(", "), "tools", warning);
  }
}
