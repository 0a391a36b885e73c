import { OUTCOME_UNKNOWN } from "../../../model/calls.js";
import { type Tool as ModelTool, ToolError, type ToolResult } from "../../../model/turn.js";
import { marked } from "../../../protocol/markup.js";
import { within } from "../../../support/clock.js";
import { explainInChat } from "../../../support/explain-in-chat.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import type { Pause, Tool, TurnContext } from "../../feature.js";
import { RESULT_SHOWN, shorten } from "../cuts.js";
import { workMsLeft } from "../limits.js";
import { checkText } from "../outside-text.js";
import { DELIVER } from "../structured-result.js";
import { approveCall } from "./approve.js";
import { anyArguments } from "./parameters.js";

export type BoundTool = ModelTool<Pause> & Pick<Tool, "purpose">;

/**
 * A feature's tool as the model loop calls it. The loop parses the arguments, asks `gate`, marks a call with side
 * effects as started, runs it, and saves the result.
 */
export function bindTool(tool: Tool, turn: TurnContext): BoundTool {
  const { name, purpose, description, parameters, jsonSchema, sideEffects, idempotent } = tool;
  return {
    name,
    purpose,
    description: typeof description === "string" ? description : description(turn),
    parameters,
    jsonSchema,
    sideEffects,
    idempotent,
    gate: (args) => withCheckedErrors(() => approveCall(tool, args, turn), tool, turn),
    async run(args) {
      const result = await withCheckedErrors(() => runInTime(tool, args, turn), tool, turn);
      if (typeof result !== "string") return result;
      const text = tool.returnsOutsideText
        ? marked("tool-result", { tool: name }, await shorten(result, RESULT_SHOWN, turn))
        : turn.mask(result);
      checkText(text, tool.returnsOwnText === true, turn);
      return text;
    },
  };
}

/** A call must not use the time that is kept for the task's summary. One that overruns is aborted when the task ends. */
async function runInTime(tool: Tool, args: unknown, turn: TurnContext): Promise<ToolResult<Pause>> {
  if (tool.name === DELIVER) return tool.run(args, turn);
  const msLeft = workMsLeft(turn);
  if (msLeft <= 0) throw new ToolError("This call was not run, since the task's time is up.");
  const result = await within(turn.clock, msLeft, tool.run(args, turn));
  if (result === undefined) throw new ToolError(OUTCOME_UNKNOWN);
  return result;
}

/** Stands in for a tool that cannot be used, so that a call of it is told why. */
export function refusingTool(name: string, refusal: string): BoundTool {
  return {
    name,
    description: "",
    parameters: anyArguments,
    run: () => Promise.reject(new ToolError(refusal)),
  };
}

/** An error's message reaches the model too, so it is masked and checked as a result is. */
async function withCheckedErrors<T>(work: () => Promise<T>, tool: Tool, turn: TurnContext): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isForModel = error instanceof ToolError || error instanceof WorkspaceError;
    const message = turn.mask(
      error instanceof ToolError ? error.message : explainInChat(error, turn.crew).en,
    );
    checkText(message, tool.returnsOwnText === true, turn);
    throw new (isForModel ? ToolError : Error)(message);
  }
}
