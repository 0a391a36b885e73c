import { z } from "zod";
import { isRecord, parseJson } from "../../support/json.js";

const nameSchema = z.string().regex(/^[\w-]{1,64}$/);

const callSchema = z.looseObject({
  id: z.string().min(1),
  type: z.literal("function"),
  function: z.object({ name: nameSchema, arguments: z.string() }),
});

const messageSchema = z.looseObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string(),
  tool_calls: z.array(callSchema).min(1).optional(),
  tool_call_id: z.string().optional(),
});
export type WireMessage = z.infer<typeof messageSchema>;

const toolSchema = z.looseObject({
  type: z.literal("function"),
  function: z.looseObject({ name: nameSchema, parameters: z.looseObject({ type: z.literal("object") }) }),
});

export const bodySchema = z.looseObject({
  model: z.string().min(1),
  messages: z.array(messageSchema),
  tools: z.array(toolSchema).min(1).optional(),
});

/** Why some provider would answer this history with a 400, if one would. */
export function flawOf(messages: WireMessage[]): string | undefined {
  const open = new Set<string>();
  for (const [at, { role, content, tool_calls: calls, tool_call_id: callId = "" }] of messages.entries()) {
    const where = `messages[${at}]`;
    if (role === "system" && at > 0)
      return `${where}: the system message must be the first, and the only one`;
    if (content.trim() === "" && !calls) return `${where}: a ${role} message must not be empty`;
    if (role === "tool" && !open.delete(callId)) return `${where}: no open call has the id "${callId}"`;
    if (role !== "tool" && open.size > 0) break;
    for (const call of calls ?? []) {
      if (open.has(call.id)) return `${where}: two calls have the id "${call.id}"`;
      if (!isRecord(parseJson(call.function.arguments))) return `${where}: arguments must be a JSON object`;
      open.add(call.id);
    }
  }
  if (open.size > 0) return `These calls are not followed by their results: ${[...open].join(", ")}`;
  return messages.some((message) => message.role === "user") ? undefined : "A user message is required";
}
