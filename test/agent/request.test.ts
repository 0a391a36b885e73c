import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { portableSchema } from "../../src/agent/wire/schema.js";
import { API_KEY, ask, assistant, connect, delta, events, result, sse, tool, user } from "./support.js";

const made = (id, args = "{}", name = "a") => ({ id, name, arguments: args });

test("only the basic fields are sent, and `extra` adds and removes", async () => {
  const { model, open, requests } = await connect(["a"]);
  await ask(model);
  await ask(open({ extra: { temperature: 0, stream_options: null } }), { tools: [tool("look", () => "")] });
  expect(requests[0].body).toEqual({
    model: "m",
    messages: [{ role: "system", content: "Be brief." }, user("hi")],
    stream: true,
    stream_options: { include_usage: true },
  });
  expect(Object.keys(requests[1].body).toSorted()).toEqual([
    "messages",
    "model",
    "stream",
    "temperature",
    "tools",
  ]);
  expect(requests[1].tools).toEqual(["look"]);
});

test("no OPENAI_* variable reaches the request", async () => {
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "leak");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Custom: leak");
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  await once(server, "listening");
  const { model } = await connect([], { baseUrl: `http://127.0.0.1:${server.address().port}` });
  const [[request]] = await Promise.all([once(server, "request"), ask(model)]);
  expect(request.headers.authorization).toBe(`Bearer ${API_KEY}`);
  expect(JSON.stringify(request.headers)).not.toContain("leak");
});

test("reasoning, a think block and signatures go back to their own model only", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const calls = [{ id: "c", function: { name: "a", arguments: "{}" }, extra_content }];
  const first = delta(
    { reasoning_content: "", content: "<think>plan</think>\nOn it", tool_calls: calls },
    "stop",
  );
  const { model, open, requests } = await connect([sse(events(first)), "done"]);
  const messages = [user("hi"), (await ask(model)).message, result("c", "ok")];
  await ask(model, { messages });
  await ask(open({ model: "other" }), { messages });

  const plain = { id: "c", type: "function", function: { name: "a", arguments: "{}" } };
  expect(requests[1].messages[1]).toEqual({
    role: "assistant",
    content: "<think>plan</think>\nOn it",
    reasoning_content: "",
    tool_calls: [{ ...plain, extra_content }],
  });
  expect(requests[2].messages[1]).toEqual({ role: "assistant", content: "On it", tool_calls: [plain] });
});

test.each([
  ["reasoning_content is missing in an assistant message", (message) => message.reasoning_content],
  ["A function call is missing a thought_signature", (message) => message.tool_calls[0].extra_content],
])("a model that takes over another's steps gets a stand-in after: %s", async (message, isGiven) => {
  const { model, requests } = await connect((request) =>
    isGiven(request.messages[1]) ? "done" : { status: 400, body: { error: { message } } },
  );
  const messages = [user("hi"), assistant("", [made("c")]), result("c", "ok")];
  expect(await ask(model, { messages })).toMatchObject({ ok: true });
  expect(await ask(model, { messages })).toMatchObject({ ok: true });
  expect(requests).toHaveLength(3);
});

test("a flawed history is mended, and each result stays with its own call", async () => {
  const { model, requests } = await connect(["a"]);
  const messages = [
    result("gone", "orphan"),
    user("hi \uD83D"),
    assistant(" "),
    assistant("", [made("c", '{"n":'), made("d", JSON.stringify('{"n":1}'))]),
    user("meanwhile"),
    result("c", "first"),
    assistant("", [made("c")]),
    result("c", "second"),
  ];
  await ask(model, { messages });
  const sent = requests[0].messages.map(
    (each) =>
      each.tool_calls?.map((call) => call.id + call.function.arguments) ?? [each.tool_call_id, each.content],
  );
  expect(sent).toEqual([
    [undefined, "hi \uFFFD"],
    ["c{}", 'd{"n":1}'],
    ["c", "first"],
    ["d", "Error: This call has no result."],
    [undefined, "meanwhile"],
    ["c_2{}"],
    ["c_2", "second"],
  ]);
});

test("any history is accepted by the strict endpoint", async () => {
  const { model } = await connect(["a"]);
  const id = fc.constantFrom("x", "y", "x_2");
  const text = fc.constantFrom("", " ", "text");
  const calls = fc.array(
    fc.tuple(id, fc.oneof(fc.json(), fc.string()), fc.string()).map((each) => made(...each)),
    { maxLength: 3 },
  );
  const message = fc.oneof(
    text.map(user),
    fc.tuple(text, calls).map((each) => assistant(...each)),
    fc.tuple(id, text).map((each) => result(...each)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(message), async (messages) => {
      expect(await ask(model, { messages: [user("hi"), ...messages] })).toMatchObject({ ok: true });
    }),
    { seed: 1 },
  );
});

const object = (properties, required = []) => ({ type: "object", properties, required });

test("a schema keeps only portable keywords, from the input side", () => {
  const schema = z.strictObject({
    const: z.literal("a").describe("a name that is also a keyword"),
    count: z.int().positive().default(1),
    note: z.email().nullish(),
    length: z.string().transform((text) => text.length),
    either: z.union([z.string(), z.array(z.unknown())]),
    map: z.record(z.string(), z.string()).optional(),
  });
  expect(portableSchema(schema)).toEqual(
    object(
      {
        const: { type: "string", enum: ["a"], description: "a name that is also a keyword" },
        count: { type: "integer", minimum: 1, default: 1 },
        note: { type: "string" },
        length: { type: "string" },
        either: { anyOf: [{ type: "string" }, { type: "array", items: { type: "string" } }] },
        map: object({}),
      },
      ["const", "length", "either"],
    ),
  );
});

test("references are written out, and a choice at the root becomes one object", () => {
  const tree = z.object({ children: z.array(z.lazy(() => tree)) });
  const root = z.discriminatedUnion("do", [
    z.object({ do: z.literal("plant"), tree }),
    z.object({ do: z.literal("rest") }),
  ]);
  expect(portableSchema(root)).toEqual(
    object(
      {
        do: { type: "string", enum: ["plant", "rest"] },
        tree: object({ children: { type: "array", items: { type: "object", required: [] } } }, ["children"]),
      },
      ["do"],
    ),
  );
});
