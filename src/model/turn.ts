import { z } from "zod";
import type { Reason } from "../core/report.js";
import {
  type Model,
  type ModelMessage,
  modelMessageSchema,
  replyFaultSchema,
  type ToolCall,
  type ToolSpec,
} from "./model.js";

/** What a turn saves. The messages for the model are derived from these. */
export const entrySchema = z.discriminatedUnion("role", [
  ...modelMessageSchema.options,
  // The opening ends here: each later assistant message is a step of this turn.
  z.object({ role: z.literal("begun") }),
  // The step before ended at the output limit.
  z.object({ role: z.literal("cut") }),
  // The step before could not be used, and the model is asked again.
  z.object({ role: z.literal("rejected"), fault: replyFaultSchema }),
  // These calls of the step before must not be run again.
  z.object({ role: z.literal("started"), callIds: z.array(z.string()) }),
  // These calls were waiting for approval, have got it, and may run.
  z.object({ role: z.literal("permitted"), callIds: z.array(z.string()) }),
  // The model refused what came before, and is shown less of it from here on.
  z.object({ role: z.literal("trimmed"), fault: z.enum(["overflow", "filter", "images"]) }),
  // Something that came up during the step before. It is shown at the end of that step's last result.
  z.object({ role: z.literal("update"), text: z.string() }),
  // A person has asked for another try. The limits count from here, and the model is asked again.
  z.object({ role: z.literal("retried") }),
]);
export type Entry = z.infer<typeof entrySchema>;

/** A result for the model, or something to wait for, which the loop hands to its caller unread. */
export type ToolResult<Wait> = string | { wait: Wait };

/** An error that the model can correct. Its message becomes the tool's result. */
export class ToolError extends Error {}

export interface Tool<Wait, Args = unknown> extends ToolSpec {
  parameters: z.ZodType<Args>;
  /** If set, a call keeps its place among the step's calls, and is not run again if a crash interrupted it. */
  sideEffects?: boolean;
  /** It takes effect once however often it runs, so an interrupted call is run again, from its `gate` on. */
  idempotent?: true;
  /** Asked before the call is marked as started. It gives what the call must wait for first, such as an approval. */
  gate?(args: Args): Promise<Wait | undefined>;
  run(args: Args, signal: AbortSignal): Promise<ToolResult<Wait>>;
}

/** What has happened since the last save. */
export interface Progress {
  entries: Entry[];
  tokens: number;
  /** The entries hold the result of a call that ran. */
  ranCall: boolean;
}

export interface TurnUsage {
  steps: number;
  /** Of the latest model call, or 0 if the turn has made none since it was resumed. */
  lastTokens: number;
}

export interface LimitWarning {
  /** Added to the last message, for this step only. */
  text: string;
  /**
   * The turn fails for `reason` after this step, whose calls are not run. Only `tool` is offered. With `mayAskTwice`
   * the usual tools stay, so that the prompt is cached, and a model that calls another of them is asked again.
   */
  last?: { reason: Reason; tool: string; mayAskTwice: boolean };
}

/** What a request shows the model. */
export interface Offer {
  tools: ToolSpec[];
  messages: ModelMessage[];
}

export interface Turn<Wait> {
  model: Model;
  system: string;
  tools: Tool<Wait>[];
  /** Called before each round with all the calls and entries so far. It may add to `tools`. */
  prepare?(calls: ToolCall[], entries: Entry[]): Promise<void>;
  /** Which of them a request lists, and its messages with the definitions of others. By default it lists all. */
  offer?(messages: ModelMessage[]): Offer;
  /** Every entry saved so far. */
  saved: Entry[];
  /**
   * Entries that are new, and go out with the next save: the opening messages of a turn, or what
   * a wait brought, as tool results or a user message.
   */
  fresh: Entry[];
  /** Model calls in the whole turn, the saved ones included, or since it was last retried. */
  stepsMax: number;
  /** Asked once a step's calls have their results. Gives what the model has yet to be told, or an empty text. */
  updates?(): Promise<string>;
  /** Asked before each model call. */
  warn?(usage: TurnUsage): LimitWarning | undefined;
  /** An empty reply is then an answer, and is not asked for again. */
  maySayNothing: boolean;
  signal: AbortSignal;
  /** Called with all the visible text of the reply that is being written. It starts over with each step. */
  onText?: (text: string) => void;
  /** If it rejects, so does the turn. */
  save(progress: Progress): Promise<void>;
}

/** The caller saves the last progress, in one write with what the ending leads to. */
export type Ending<Wait> = Progress &
  (
    | { kind: "answered"; text: string }
    /** By call id. Those calls have no result yet. */
    | { kind: "waiting"; waits: Record<string, Wait> }
    /** `text` is the last visible thing that the model wrote in this turn, if any. */
    | { kind: "failed"; reason: Reason; text: string }
  );
