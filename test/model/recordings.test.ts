import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { readArguments } from "../../src/model/arguments.js";
import { sharedDir } from "../support/files.js";
import { ask, connect, sse, tool, user } from "./support.js";

const FAULTS = {
  "context-overflow": "overflow",
  "rate-limit": "rate",
  "image-unsupported": "request",
  "parameter-unsupported": "request",
  "upstream-token-limit": "server",
  "image-download": "server",
};

function recordings(context) {
  const dir = sharedDir(context, "model-recordings");
  const all = Object.entries(JSON.parse(readFileSync(join(dir, "expected.json"), "utf8")));
  expect(all).toHaveLength(readdirSync(dir).length - 2);
  return all.map(([name, expected]) => {
    const text = readFileSync(join(dir, name), "utf8");
    const lines = [...text.trim().split("\n"), "[DONE]"];
    const raw = expected.format === "chunks" ? lines.map((line) => `data: ${line}\n\n`).join("") : text;
    const whole = { raw, contentType: "application/json", status: expected.status };
    return { name, expected, reply: expected.format === "json" ? whole : sse(raw) };
  });
}

function observed(reply) {
  if (!reply.ok) return { fault: reply.fault, detail: reply.detail.en };
  const { content, calls = [], replay } = reply.message;
  const think = replay?.think?.replace(/<\/?think>/g, "").trim();
  const parsed = (text) => {
    try {
      return readArguments(z.unknown(), text, reply.cut);
    } catch {
      return null;
    }
  };
  return {
    text: content,
    reasoningLength: (replay?.fields.reasoning_content ?? replay?.fields.reasoning ?? think ?? "").length,
    hasSignature: /thought_signature|reasoning\.encrypted/.test(JSON.stringify(reply.message)),
    toolCalls: calls.map(({ id, name, arguments: raw }) => ({
      id,
      name,
      rawArguments: raw,
      arguments: parsed(raw),
    })),
    cut: reply.cut,
    usage: reply.usage,
  };
}

function wanted({ error, text, reasoningLength, hasSignature, toolCalls, finishReason, usage }) {
  const anyId = expect.stringMatching(/./);
  const detail = expect.stringContaining(error?.message ?? "");
  if (error) return { fault: FAULTS[error.kind], detail };
  return {
    text,
    reasoningLength,
    hasSignature,
    toolCalls: toolCalls.map((call) => ({ ...call, id: call.id ?? anyId })),
    cut: finishReason === "length",
    usage: { input: usage.prompt, output: usage.completion, cached: usage.cached ?? 0, total: usage.total },
  };
}

test("every recording reads as expected", async (context) => {
  for (const { name, expected, reply } of recordings(context)) {
    const { model } = await connect([reply]);
    expect.soft(observed(await ask(model)), name).toEqual(wanted(expected));
  }
});

test("so does every recording that is split at arbitrary bytes", async (context) => {
  for (const { name, expected, reply } of recordings(context)) {
    const bytes = Buffer.from(reply.raw);
    const places = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), {
      minLength: 30,
      maxLength: 60,
    });
    const splits = fc.sample(places, { seed: 1, numRuns: 3 }).map((cuts) => {
      const starts = [0, ...cuts.toSorted((a, b) => a - b)];
      return { ...reply, raw: starts.map((start, at) => bytes.subarray(start, starts[at + 1])) };
    });
    const { model } = await connect(splits);
    for (const _ of splits) expect.soft(observed(await ask(model)), name).toEqual(wanted(expected));
  }
});

test("every recorded reply goes back in a history that is accepted, with its reasoning", async (context) => {
  for (const { name, reply } of recordings(context).filter(({ expected }) => expected.toolCalls?.length)) {
    const { model, requests } = await connect([reply, "done"]);
    const { message } = await ask(model);
    expect(
      await ask(model, { messages: [user("hi"), message], tools: [tool("a", () => "")] }),
      name,
    ).toMatchObject({ ok: true });
    expect(requests[1].messages[1], name).toMatchObject({
      content: message.content,
      ...message.replay?.fields,
    });
  }
});
