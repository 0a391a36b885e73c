import { z } from "zod";
import type { Endpoint } from "../config/crew.js";
import type { ModelFault, Reason } from "../core/report.js";
import type { Ms } from "../support/clock.js";
import type { Bilingual } from "../support/language.js";

const callSchema = z.object({
  /** Never empty, and unique within its message only. */
  id: z.string(),
  name: z.string(),
  /** As the model wrote them, so perhaps not JSON. */
  arguments: z.string(),
  /** Provider fields that must go back with the call. */
  extra: z.record(z.string(), z.unknown()).optional(),
});
export type ToolCall = z.infer<typeof callSchema>;

const assistantSchema = z.object({
  role: z.literal("assistant"),
  /** The visible text, without reasoning. */
  content: z.string(),
  calls: z.array(callSchema).optional(),
  /** Reasoning and signatures. They go back only to the model that wrote them. */
  replay: z
    .object({
      model: z.string(),
      fields: z.record(z.string(), z.unknown()),
      /** The reasoning that stood in the content, with its tags. */
      think: z.string().optional(),
    })
    .optional(),
});
export type AssistantMessage = z.infer<typeof assistantSchema>;

/** `data` is base64. */
export const imageSchema = z.object({ mediaType: z.string(), data: z.string() });
export type Image = z.infer<typeof imageSchema>;

export const modelMessageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), content: z.string(), images: z.array(imageSchema).optional() }),
  assistantSchema,
  z.object({ role: z.literal("tool"), callId: z.string(), content: z.string() }),
]);
export type ModelMessage = z.infer<typeof modelMessageSchema>;

export interface ToolSpec {
  name: string;
  description: string;
  parameters: z.ZodType;
  /** Takes the place of `parameters` in a request, for a tool whose schema another program wrote. */
  jsonSchema?: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** Every tool that a call may name, offered or not. By default `tools`. */
  callable?: ToolSpec[];
  /** The text of the truncated replies that this one continues. */
  begun?: string;
  /** Called with the visible text so far, as it grows. It starts over when the request is sent again. */
  onText?: (text: string) => void;
  /** Called with the tokens that no reply accounts for: those of a try that failed or was aborted, or of a probe. */
  onExtraUsage?: (model: string, usage: Usage) => void;
  /** Called after each try at an endpoint, unless it was aborted. */
  onEndpointResult?: (result: EndpointResult) => void;
}

export interface EndpointResult {
  endpoint: Endpoint;
  beganAt: Ms;
  failure: ModelFailure | undefined;
}

export interface Usage {
  input: number;
  output: number;
  cached: number;
  total: number;
}

/** Why a reply cannot be used: it holds an unreadable call written as text, or it repeats itself without end. */
export const replyFaultSchema = z.enum(["markup", "looping"]);
export type ReplyFault = z.infer<typeof replyFaultSchema>;

export interface ModelReply {
  ok: true;
  message: AssistantMessage;
  /** The name of the model that answered, for its price. */
  model?: string;
  /** It ended at the output limit. */
  cut: boolean;
  /** Set if the reply cannot be used. Its tokens still count. */
  rejected?: ReplyFault;
  /** Estimated where the provider sent none. */
  usage: Usage;
}

export interface ModelFailure {
  ok: false;
  fault: ModelFault;
  /** One short line, which may quote the provider, with no secret in it. */
  detail: Bilingual;
  retryAfterMs?: number;
  /** Set if the crew itself refused the call, which was never sent. The turn fails with this reason. */
  refusal?: Reason;
}

/** Rejects only when `signal` aborts. */
export type Model = (request: ModelRequest, signal: AbortSignal) => Promise<ModelReply | ModelFailure>;
