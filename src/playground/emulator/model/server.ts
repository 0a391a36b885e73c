import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import express, { type Request, type Response } from "express";
import { z } from "zod";
import { estimateTokens, messageOf } from "../../../support/text.js";
import { bodySchema, requestProblem, type WireMessage } from "./validate.js";

const FRAGMENTS = 3;

const imageMessageSchema = z.looseObject({
  role: z.literal("user"),
  content: z.tuple(
    [z.object({ type: z.literal("text"), text: z.string() })],
    z.object({
      type: z.literal("image_url"),
      image_url: z.object({ url: z.string().regex(/^data:image\/\w+;base64,/) }),
    }),
  ),
});
const messagesSchema = z.looseObject({ messages: z.array(z.unknown()) });

export interface ScriptRequest {
  model: string;
  system: string;
  /** Without the system message. */
  messages: WireMessage[];
  /** The data URLs of the messages' images. `content` holds only the text. */
  images: string[];
  tools: string[];
  body: Record<string, unknown>;
  /** Aborts when the client disconnects. */
  signal: AbortSignal;
}

interface Completion {
  text?: string;
  /** More text, after `text`. Each piece is sent once it resolves, so that a test sets the pace. */
  pieces?: (string | Promise<string>)[];
  reasoning?: string;
  /** Arguments that are a string are sent as they are. */
  calls?: { name: string; arguments: unknown }[];
  finish?: string;
  /** The total in `usage`. */
  tokens?: number;
  /** In place of the finish, the stream goes silent or its connection breaks. */
  ending?: "stall" | "cut";
}

export type ScriptReply =
  | string
  | Completion
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { raw: string | Buffer[]; contentType: string; status?: number };

export type Script = (request: ScriptRequest) => ScriptReply | Promise<ScriptReply>;

export interface ScriptedModel {
  /** Ends in `/v1`. */
  url: string;
  /** Every request that could be read, refused ones included. */
  requests: ScriptRequest[];
  close(): Promise<void>;
}

/** A Chat Completions endpoint whose replies come from `script`, as strict as the providers. */
export async function startModel(
  script: Script,
  options: { apiKey?: string; models?: string[] } = {},
): Promise<ScriptedModel> {
  const requests: ScriptRequest[] = [];
  const rawReplies: string[] = []; // Call ids from these replies are accepted later, whatever their form.

  async function complete(incoming: Request, response: Response): Promise<void> {
    const { rest, images } = splitImages(incoming.body);
    const body = bodySchema.safeParse(rest);
    if (!body.success) return refuse(response, 400, z.prettifyError(body.error));
    const { model, messages, tools = [] } = body.data;

    const disconnect = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) disconnect.abort();
    });
    const request: ScriptRequest = {
      model,
      system: messages.find((message) => message.role === "system")?.content ?? "",
      messages: messages.filter((message) => message.role !== "system"),
      images,
      tools: tools.map((tool) => tool.function.name),
      body: body.data,
      signal: disconnect.signal,
    };
    const serial = requests.push(request);

    if (options.apiKey !== undefined && incoming.get("authorization") !== `Bearer ${options.apiKey}`) {
      return refuse(response, 401, "Incorrect API key provided.", "invalid_api_key");
    }
    const problem = requestProblem(body.data, (id) => rawReplies.some((raw) => raw.includes(id)));
    if (problem) return refuse(response, 400, problem);

    let reply: ScriptReply;
    try {
      reply = await script(request);
    } catch (error) {
      // Not a 500, which the client would retry while the mistake stays hidden.
      return refuse(response, 400, `The script failed: ${messageOf(error)}`);
    }
    if (typeof reply === "string") return stream(response, { text: reply }, request, serial);
    if ("raw" in reply) {
      rawReplies.push([reply.raw].flat().join(""));
      response.writeHead(reply.status ?? 200, { "content-type": reply.contentType });
      for (const piece of [reply.raw].flat()) {
        response.write(piece);
        await nextTurn(); // Or the pieces would reach the client as one.
      }
      response.end();
    } else if ("status" in reply) {
      const fallback = { error: { message: `The script answered with status ${reply.status}.` } };
      response
        .status(reply.status)
        .set(reply.headers ?? {})
        .send(reply.body ?? fallback);
    } else await stream(response, reply, request, serial);
  }

  const app = express().post("/v1/chat/completions", express.json({ limit: "100mb" }), complete);
  const { models } = options;
  if (models) {
    app.get("/v1/models", (incoming, response) => {
      if (options.apiKey !== undefined && incoming.get("authorization") !== `Bearer ${options.apiKey}`)
        return refuse(response, 401, "Incorrect API key provided.", "invalid_api_key");
      response.json({ object: "list", data: models.map((id) => ({ id, object: "model" })) });
    });
  }
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function splitImages(body: unknown): { rest: unknown; images: string[] } {
  const images: string[] = [];
  const given = messagesSchema.safeParse(body).data;
  const messages = given?.messages.map((message) => {
    const withImages = imageMessageSchema.safeParse(message).data;
    if (withImages === undefined) return message;
    const [{ text }, ...parts] = withImages.content;
    images.push(...parts.map((part) => part.image_url.url));
    return { ...withImages, content: text };
  });
  return { rest: given ? { ...given, messages } : body, images };
}

function refuse(response: Response, status: number, message: string, code = "invalid_request_error"): void {
  response.status(status).json({ error: { message, type: "invalid_request_error", code } });
}

async function stream(
  response: Response,
  reply: Completion,
  request: ScriptRequest,
  serial: number,
): Promise<void> {
  const head = { id: `chatcmpl-${serial}`, object: "chat.completion.chunk", model: request.model };
  const event = (fields: object): string => `data: ${JSON.stringify({ ...head, ...fields })}\n\n`;
  const choice = (delta: object, finish: string | null): string =>
    event({ choices: [{ index: 0, delta, finish_reason: finish }] });
  const events = (deltas: object[]): string => deltas.map((delta) => choice(delta, null)).join("");

  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(events(wordDeltas(reply)));
  for (const piece of reply.pieces ?? []) response.write(events([{ content: await piece }]));
  // The comment keeps this write from being empty.
  response.write(`${events(callDeltas(reply, serial))}:\n\n`, () => {
    if (reply.ending === "cut") response.destroy();
  });
  if (reply.ending) return;

  const finish = reply.finish ?? (reply.calls?.length ? "tool_calls" : "stop");
  const written = estimateTokens(JSON.stringify([reply.reasoning, reply.text, reply.calls]));
  const total = reply.tokens ?? estimateTokens(JSON.stringify(request.body)) + written;
  const output = Math.min(written, Math.floor(total / 2));
  const usage = { prompt_tokens: total - output, completion_tokens: output, total_tokens: total };
  response.end(`${choice({}, finish)}${event({ choices: [], usage })}data: [DONE]\n\n`);
}

function wordDeltas({ text = "", reasoning = "" }: Completion): object[] {
  return [
    { role: "assistant", content: "" },
    ...fragmentsOf(reasoning).map((piece) => ({ reasoning_content: piece })),
    ...fragmentsOf(text).map((piece) => ({ content: piece })),
  ];
}

function callDeltas({ calls = [] }: Completion, serial: number): object[] {
  return calls.flatMap(({ name, arguments: args }, index) => {
    const json = typeof args === "string" ? args : JSON.stringify(args ?? {});
    const first = {
      index,
      id: `call_${serial}_${index}`,
      type: "function",
      function: { name, arguments: "" },
    };
    const rest = fragmentsOf(json).map((piece) => ({ index, function: { arguments: piece } }));
    return [first, ...rest].map((call) => ({ tool_calls: [call] }));
  });
}

/** Not by a regular expression, which can run out of stack on a text of millions of characters. */
function fragmentsOf(text: string): string[] {
  const length = Math.ceil(text.length / FRAGMENTS);
  const fragments: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + length;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    fragments.push(text.slice(start, end));
  }
  return fragments;
}
