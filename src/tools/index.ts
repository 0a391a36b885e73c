import { z } from "zod";
import type { ToolCall } from "../agent/model.js";
import { ToolError } from "../agent/turn.js";
import { mayUseWorkspace } from "../config/rights.js";
import { maskOf } from "../support/secrets.js";
import { messageOf } from "../support/text.js";
import { en } from "../view/en.js";
import { marked } from "../view/marked.js";
import { WorkspaceError } from "../workspace/workspace.js";
import { backlogTools } from "./backlog.js";
import { historyTools, sendingTools } from "./chat.js";
import { type CrewTool, defineTool, type ToolContext } from "./context.js";
import { fileTools } from "./files.js";
import { deliverTool, stageTool, startsStages } from "./flows.js";
import { memoryTools } from "./memory.js";
import { list } from "./parameters.js";
import { askTool, withApproval } from "./people.js";
import { scheduleTools } from "./schedules.js";
import { shellTools } from "./shell.js";
import { skillTool } from "./skills.js";
import { statusTools } from "./status.js";
import { ownerTools, subagentTool } from "./team.js";
import { teammateTools } from "./teammates.js";

const LOADER = "load_tools";

export interface Toolbox {
  /** All that the turn can call, whether it has been shown them or not. */
  tools: CrewTool[];
  /** What the model is shown after making these calls. It only grows at its end, which providers can cache. */
  offer: (calls: ToolCall[]) => CrewTool[];
}

const loaderParameters = z.object({ names: list });

/** The tools of a turn: those of its doer that its kind of task may use. */
export async function toolboxOf(context: ToolContext, _signal: AbortSignal): Promise<Toolbox> {
  const { crew, run, task, doer } = context;
  const allowed = (tools: CrewTool[]): CrewTool[] => tools.filter((tool) => doer.tools.includes(tool.name));
  const hands = allowed([...fileTools(context), ...shellTools(context), ...sendingTools(context)]);
  const usable = mayUseWorkspace(crew, run);
  const tools = [
    ...allowed([
      ...(task.via === "request" ? ownerTools(context) : []),
      // A subagent starts none of its own, and nobody waits for what a notice's turn finds.
      ...(task.via === "request" || task.via === "mention" ? [subagentTool(context)] : []),
      ...(task.via === "notice" ? [] : [askTool(context)]),
      ...statusTools(context),
      ...backlogTools(context),
      ...teammateTools(context),
      ...memoryTools(context),
      ...historyTools(context),
      ...scheduleTools(context),
    ]),
    ...(usable ? inWorkspace(hands, context) : []),
    ...(task.duty ? [deliverTool(task.duty)] : []),
    ...(startsStages(context) ? [stageTool(context)] : []),
    ...(doer.skills.length > 0 ? [skillTool(doer.skills)] : []),
  ];
  const rare = tools.filter((tool) => tool.onDemand);
  const usual = [...tools.filter((tool) => !tool.onDemand), ...(rare.length > 0 ? [loader(rare)] : [])];
  const barred = usable
    ? []
    : hands.map((tool) => ({
        ...tool,
        run: () => Promise.reject(new ToolError(en.noWorkspaceHere(run.requester.unionId))),
      }));
  const mask = maskOf(crew.secrets);
  return {
    tools: [...usual, ...rare, ...barred].map((tool) => masked(tool, mask)),
    offer(calls) {
      const names = calls.flatMap((call) =>
        call.name === LOADER ? (call.arguments.match(/\w+/g) ?? []) : [call.name],
      );
      return [...usual, ...[...new Set(names)].flatMap((name) => rare.filter((tool) => tool.name === name))];
    },
  };
}

function loader(rare: readonly CrewTool[]): CrewTool {
  const known = rare.map((tool) => tool.name);
  return defineTool({
    name: LOADER,
    description: `Makes more tools available: ${known.join(", ")}.`,
    parameters: loaderParameters,
    async run({ names }) {
      const unknown = names.filter((name) => !known.includes(name));
      if (names.length > 0 && unknown.length === 0) return `You can now call ${names.join(", ")}.`;
      throw new ToolError(`Cannot load "${unknown.join(", ")}". Choose from: ${known.join(", ")}.`);
    },
  });
}

/** Adds approvals, marks the results as data, and tells the turn once if the project's setup has failed. */
function inWorkspace(tools: readonly CrewTool[], context: ToolContext): CrewTool[] {
  const { workspace, run, crew } = context;
  let told = crew.projects[run.place.chat]?.setup === undefined;
  return tools.map((tool) => {
    const runAndTell = async (
      args: unknown,
      signal: AbortSignal,
      callId: string,
    ): ReturnType<CrewTool["run"]> => {
      const given = await tool.run(args, signal, callId);
      if (typeof given !== "string") return given;
      const result = marked("tool-result", { tool: tool.name }, given);
      if (told) return result;
      told = true;
      const { setupFailure } = await workspace.folders.open(run.place.chat, signal);
      return setupFailure === undefined
        ? result
        : `${result}\n\n[The project's setup failed: ${setupFailure}]`;
    };
    return withApproval({ ...tool, run: runAndTell }, context);
  });
}

/** No secret reaches the model through a result or an error. */
function masked(tool: CrewTool, mask: (text: string) => string): CrewTool {
  return {
    ...tool,
    async run(args, signal, callId) {
      try {
        const result = await tool.run(args, signal, callId);
        return typeof result === "string" ? mask(result) : result;
      } catch (error) {
        const mendable = error instanceof ToolError || error instanceof WorkspaceError;
        throw new (mendable ? ToolError : Error)(mask(messageOf(error)));
      }
    },
  };
}
