import { expect, test } from "vitest";
import { API_KEY, ask, call, connect, user } from "./support.js";

const system = { role: "system", content: "s" };
const calling = (args) => ({
  role: "assistant",
  content: "",
  tool_calls: [{ id: "c", type: "function", function: { name: "a", arguments: args } }],
});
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
])("%i for %s", async (status, _, messages) => {
  const { server } = await connect(["a"]);
  const response = await fetch(`${server.url}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${API_KEY}` },
    body: JSON.stringify({ model: "m", messages, stream: true }),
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

test("a script that throws is a refusal that is not worth retrying", async () => {
  const { model } = await connect(() => Promise.reject(new Error("no line for this")));
  expect(await ask(model)).toMatchObject({
    fault: "request",
    detail: expect.stringContaining("no line for this"),
  });
});
