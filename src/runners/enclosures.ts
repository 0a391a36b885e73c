import type { ModelMessage } from "../agent/model.js";
import type { ToolContext } from "../tools/context.js";

/** What a request's quote, bundle, images and files come to. */
export interface Enclosures {
  /** Marked data. The run's other tasks get it too. */
  text: string;
  /** For the owner's model, after the request. */
  shown: Omit<Extract<ModelMessage, { role: "user" }>, "role" | "content">;
}

/** Only for the request's own task. Whatever cannot be read becomes a note, and never fails the run. */
export async function readEnclosures(_context: ToolContext, _signal: AbortSignal): Promise<Enclosures> {
  return { text: "", shown: {} };
}
