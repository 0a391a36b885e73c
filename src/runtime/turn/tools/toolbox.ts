import { type Entry, ToolError, type Turn } from "../../../model/turn.js";
import type { Pause, TurnContext, Visibility } from "../../feature.js";
import { plainDeliverTool } from "../deliver.js";
import { noteOutsideText } from "../outside-text.js";
import { deliverTool } from "../structured-result.js";
import { accessTo, isWithinWebhookRights, toolsOf } from "./allow.js";
import { type LoadableSet, withLoader } from "./loader.js";
import { bindTool, type BoundTool, refusingTool } from "./pipeline.js";
import { readMoreTool } from "./read-more.js";
import { skillTool } from "./skill.js";

/** The tools that a turn may call, and which of them its model is shown. `isRelevant` is asked only `forRequest`. */
export async function toolboxOf(
  turn: TurnContext,
  { forRequest = true } = {},
): Promise<Required<Pick<Turn<Pause>, "tools" | "prepare" | "offer">>> {
  const { runtime, profile } = turn;
  const sorted: Record<Visibility, BoundTool[]> = { shown: [], "on-demand": [], hidden: [] };
  const relevant: BoundTool[] = [];
  let entries: Entry[] = [];
  for (const listed of [
    ...toolsOf(runtime),
    profile.result ? deliverTool(profile.result) : plainDeliverTool(turn),
    skillTool,
    readMoreTool(() => entries),
  ]) {
    const tool = listed.fallback && accessTo(listed, turn) !== "allowed" ? listed.fallback : listed;
    const access = accessTo(tool, turn);
    if (access === "absent") continue;
    if (access !== "allowed") {
      sorted.hidden.push(refusingTool(tool.name, access.refusal));
      continue;
    }
    const { visibility = "shown" } = tool;
    const bound = bindTool(tool, turn);
    sorted[typeof visibility === "string" ? visibility : await visibility(turn)].push(bound);
    if (forRequest && (await tool.isRelevant?.(turn))) relevant.push(bound);
  }
  const sets = runtime.features
    .flatMap((feature) => feature.toolSets?.(turn) ?? [])
    .flatMap((set): LoadableSet[] => {
      const access = accessTo(set, turn);
      if (access === "absent") return [];
      const open = async (): Promise<BoundTool[]> => {
        if (access !== "allowed") throw new ToolError(access.refusal);
        noteOutsideText(turn); // Another program wrote the tools' descriptions, and its errors.
        return (await set.open())
          .filter((tool) => isWithinWebhookRights({ ...tool, groups: [set.name] }, turn))
          .map((tool) => bindTool(tool, turn));
      };
      return [{ name: set.name, description: set.description, hidden: access !== "allowed", open }];
    });
  const toolbox = withLoader(sorted, relevant, sets, turn.mask);
  return {
    ...toolbox,
    prepare(calls, all) {
      entries = all;
      return toolbox.prepare(calls);
    },
  };
}
