import { expect, test } from "vitest";
import { API_KEY, ask, assistant, call, connect, user } from "./support.js";

const system = { role: "system", content: "s" };
const calling = (args, id = "c") => ({
  role: "assistant",
  content: "",
  tool_calls: [{ id, type: "function", function: { name: "a", arguments: args } }],
});
const taking = (a) => {
  const parameters = { type: "object", properties: { a }, required: [] };
  return { tools: [{ type: "function", function: { name: "a", description: "a", parameters } }] };
};
const answer = { role: "tool", tool_call_id: "c", content: "ok" };

test.each([
  [200, "a sound history", [system, user("a"), calling("{}"), answer]],
  [400, "a second system message", [system, system, user("a")]],
  [400, "a late system message", [user("a"), system]],
  [400, "no user message", [system]],
  [400, "an empty assistant turn", [user("a"), { role: "assistant", content: "" }, user("b")]],
  [400, "a call without its result", [user("a"), calling("{}")]],
  [400, "a message between a call and its result", [user("a"), calling("{}"), user("b"), answer]],
  [400, "a result without its call", [user("a"), answer]],
  [400, "broken arguments", [user("a"), calling("{"), answer]],
  [400, "two user messages in a row", [user("a"), user("b")]],
  [400, "two assistant messages in a row", [user("a"), assistant("b"), assistant("c"), user("d")]],
  [400, "an assistant message first", [system, assistant("a"), user("b")]],
  [400, "an assistant message last", [user("a"), assistant("b")]],
  [400, "a user message after a result", [user("a"), calling("{}"), answer, user("b")]],
  [400, "an id that is used twice", [user("a"), calling("{}"), answer, calling("{}"), answer]],
  [400, "an odd id", [user("a"), calling("{}", "a:0"), { ...answer, tool_call_id: "a:0" }]],
  [400, "a NUL", [user("\0")]],
  [400, "half of a surrogate pair in arguments", [user("a"), calling('{"a":"\\ud83d"}'), answer]],
  [400, "calls without tools", [user("a"), calling("{}"), answer], { tools: undefined }],
  [400, "an empty list of tools", [user("a")], { tools: [] }],
  [200, "a sound schema", [user("a")], taking({ type: "string" })],
  [400, "a reference", [user("a")], taking({ type: "string", $ref: "#" })],
  [400, "a property without a type", [user("a")], taking({})],
  [400, "an array without items", [user("a")], taking({ type: "array" })],
  [400, "a type beside anyOf", [user("a")], taking({ type: "string", anyOf: [{ type: "string" }] })],
])("%i for %s", async (status, _, messages, fields = taking({ type: "string" })) => {
  const { server } = await connect(["a"]);
  const response = await fetch(`${server.url}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${API_KEY}` },
    body: JSON.stringify({ model: "m", messages, stream: true, ...fields }),
  });
  expect(response.status).toBe(status);
});

test("a scripted reply arrives as written", async () => {
  const calls = [call("a", { n: 1 }), call("b", "{broken")];
  const { model } = await connect([{ text: "好的🔕\nok", reasoning: "plan", calls, tokens: 77 }]);
  expect(await ask(model)).toMatchObject({
    message: {
      content: "好的🔕\nok",
      calls: [call("a", '{"n":1}'), call("b", "{broken")],
      replay: { fields: { reasoning_content: "plan" } },
    },
    usage: { total: 77 },
  });
});

test("a script that throws is a refusal that is not retried", async () => {
  const { model } = await connect(() => Promise.reject(new Error("no line for this")));
  expect(await ask(model)).toMatchObject({
    fault: "request",
    detail: { en: expect.stringContaining("no line for this") },
  });
});
