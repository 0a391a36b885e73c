import { z } from "zod";
import { callTool } from "../../../model/call-tool.js";
import type { ModelMessage, ToolCall } from "../../../model/model.js";
import { type Offer, ToolError } from "../../../model/turn.js";
import { marked } from "../../../protocol/markup.js";
import { scoped } from "../../../support/scoped.js";
import type { Mask } from "../../../support/secrets.js";
import { estimateTokens, messageOf, oneLine } from "../../../support/text.js";
import type { LazyToolSet, Visibility } from "../../feature.js";
import { offerOf } from "./offer.js";
import { list } from "./parameters.js";
import { type BoundTool, refusingTool } from "./pipeline.js";

const LOADER = "load_tools";
const WHOLE_SET_TOKENS_MAX = 1500; // A larger set's tools are listed, to be loaded one by one.
const SUMMARY_LENGTH_MAX = 120;
const LISTING_LENGTH_MAX = 12_000; // Beyond it, only names.

export interface Toolbox {
  /** All that the turn can call, whether it has been shown them or not. A set's tools join once a call names it. */
  tools: BoundTool[];
  /** Opens the sets that these calls name. */
  prepare: (calls: ToolCall[]) => Promise<void>;
  offer: (messages: ModelMessage[]) => Offer;
}

export interface LoadableSet extends Pick<LazyToolSet, "name" | "description"> {
  /** The model is not told of it. */
  hidden: boolean;
  open(): Promise<BoundTool[]>;
}

const loaderParameters = z.object({ names: list });

/** Adds `load_tools`, which keeps the prompt small: a tool that is on demand costs only its name and purpose. */
export function withLoader(
  { shown, "on-demand": onDemand, hidden }: Record<Visibility, BoundTool[]>,
  relevant: BoundTool[],
  sets: LoadableSet[],
  mask: Mask,
): Toolbox {
  const opened = new Map<string, BoundTool[]>();
  const failures = new Map<string, string>();
  const choices = [
    ...byPurpose(onDemand),
    ...sets
      .filter((set) => !set.hidden)
      .map(
        ({ name, description }) =>
          `${name} (${oneLine(description, SUMMARY_LENGTH_MAX) || "a server's tools"})`,
      ),
  ].join(", ");
  const setOf = (name: string): string =>
    sets.find((set) => `${name}__`.startsWith(`${set.name}__`))?.name ?? "";

  function load(name: string): string {
    const failure = failures.get(setOf(name));
    if (failure !== undefined) return `Cannot load "${name}". ${failure}`;
    if (find(name)) return `Loaded ${name}.`;
    const tools = opened.get(name);
    if (tools)
      return isSmall(tools)
        ? `Loaded ${namesOf(tools) || "nothing: it has no tools"}.`
        : listing(name, tools);
    const others = opened.get(setOf(name));
    return `Cannot load "${name}". Choose from: ${others ? namesOf(others) : choices}.`;
  }
  const loader: BoundTool = {
    name: LOADER,
    description: `Adds more tools: ${choices}.`,
    parameters: loaderParameters,
    async run({ names }: z.infer<typeof loaderParameters>) {
      const lines = (names.length > 0 ? names : [""]).map(load);
      if (lines.some((line) => line.startsWith("Cannot"))) throw new ToolError(mask(lines.join("\n")));
      return lines.join("\n");
    },
  };
  const hasUnlisted = choices !== "" || hidden.some(isUsable);
  const listed = [...shown, ...(choices ? [loader] : []), ...(hasUnlisted ? [callTool] : [])];
  const fixed = [...listed, ...onDemand, ...hidden];
  const tools = [...fixed];
  let prepared: ToolCall[] = [];

  const find = (name: string): BoundTool | undefined =>
    tools.find((tool) => tool.name === name && isUsable(tool));
  function loadedBy(call: ToolCall): BoundTool[] {
    if (call.name !== LOADER) return [];
    return namesIn(call).flatMap((name) => {
      const whole = opened.get(name);
      return whole && isSmall(whole) ? whole : (find(name) ?? []);
    });
  }

  return {
    tools,
    async prepare(calls) {
      // A set that fails to open is tried once for each step that wants it.
      const wanted = new Set(calls.slice(prepared.length).flatMap(namesIn).map(setOf));
      prepared = calls;
      const due = sets.filter(({ name }) => wanted.has(name));
      if (due.length === 0) return;
      const opening = due.map(async (set) => {
        failures.delete(set.name);
        try {
          opened.set(set.name, await set.open());
        } catch (error) {
          failures.set(set.name, mask(messageOf(error)));
        }
      });
      await Promise.all(opening);
      const refusals = calls.flatMap(({ name }) => {
        const failure = failures.get(setOf(name));
        return failure === undefined ? [] : refusingTool(name, failure);
      });
      tools.splice(fixed.length, Infinity, ...refusals, ...[...opened.values()].flat());
    },
    offer: (messages) => offerOf(messages, { listed, relevant, calls: prepared, find, loadedBy }),
  };
}

function byPurpose(tools: readonly BoundTool[]): string[] {
  const purposeOf = (tool: BoundTool): string =>
    tool.purpose ?? oneLine(tool.description, SUMMARY_LENGTH_MAX);
  return [...new Set(tools.map(purposeOf))].map((purpose) => {
    const names = tools.filter((tool) => purposeOf(tool) === purpose).map((tool) => tool.name);
    return `${names.join(" ")} (${purpose})`;
  });
}

/** False for a tool that only refuses. */
function isUsable({ description, jsonSchema }: BoundTool): boolean {
  return description !== "" || jsonSchema !== undefined;
}

const isSmall = scoped((tools: readonly BoundTool[]): boolean => {
  const shown = tools.map(({ name, description, jsonSchema }) => [name, description, jsonSchema]);
  return estimateTokens(JSON.stringify(shown)) <= WHOLE_SET_TOKENS_MAX;
});

function listing(set: string, tools: readonly BoundTool[]): string {
  const lines = tools
    .map(({ name, description }) => `${name}: ${oneLine(description, SUMMARY_LENGTH_MAX)}`)
    .join("\n");
  const shown = lines.length > LISTING_LENGTH_MAX ? namesOf(tools) : lines;
  return `${marked("tool-result", { tool: set }, shown)}\nCall ${LOADER} with those of these tools that you need.`;
}

function namesIn(call: ToolCall): string[] {
  return call.name === LOADER ? (call.arguments.match(/[\w-]+/g) ?? []) : [call.name];
}

function namesOf(tools: readonly BoundTool[]): string {
  return tools.map((tool) => tool.name).join(", ");
}
