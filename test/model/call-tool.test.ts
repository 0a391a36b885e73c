import { expect, test } from "vitest";
import { callTool, withRealCalls } from "../../src/model/call-tool.js";
import { assistant, call, connect, openTurn, tool, user } from "./support.js";

const real = (args) => {
  const text = typeof args === "string" ? args : JSON.stringify(args);
  const [made] = withRealCalls(assistant("", [{ id: "1", name: "call_tool", arguments: text }])).calls;
  return `${made.name} ${made.arguments}`;
};

test.each([
  [{ tool: "add", arguments: { a: 1 } }, 'add {"a":1}'],
  [{ name: "functions.add", parameters: { a: 1 } }, 'add {"a":1}'],
  [{ tool: "add", arguments: '{"a": 1}' }, 'add {"a":1}'],
  [JSON.stringify('{"tool":"add","arguments":{"a":1}}'), 'add {"a":1}'],
  [{ tool: "add", name: "x", input: "y" }, 'add {"name":"x","input":"y"}'],
  [{ tool: "add", b: 2, arguments: { a: 1 } }, 'add {"b":2,"a":1}'],
  [{ tool: "call_tool", arguments: { tool: "add", arguments: null } }, "add {}"],
  [{ tool: "default_api.add", args: '{"a": 1}' }, 'add {"a":1}'],
  [{ tool: "add", input: "" }, 'add {"input":""}'],
  [{ tool: "add", arguments: { _json: '{"a": 1}' } }, 'add {"a":1}'],
  [{ tool: "add", _json: '{"a": 1}' }, 'add {"a":1}'],
  [{ tool: "add", arguments: { _json: "", a: 1 } }, 'add {"a":1}'],
  [{ tool: "add", arguments: { _json: '{"a":' } }, 'add {"a":'],
  [{ tool: "add", arguments: '{"a":' }, 'add {"a":'],
  ['{"tool": "add", "arguments": {"a', 'add {"tool": "add", "arguments": {"a'],
  [{ arguments: { a: 1 } }, 'call_tool {"arguments":{"a":1}}'],
])("call_tool with %j stands for %s", (args, expected) => expect(real(args)).toBe(expected));

test("a turn stores and gates the real call, and shows the model only listed tools", async () => {
  const through = call("call_tool", { tool: "launch", arguments: { to: "Mars" } });
  const { model, requests } = await connect([{ calls: [through, call("launch", { to: "Io" })] }, "done"]);
  const gated = [];
  const launch = tool("launch", () => "ok", {
    sideEffects: true,
    gate: async ({ to }) => void gated.push(to),
  });
  const turn = openTurn(model, {
    tools: [callTool, launch],
    offer: (messages) => ({ tools: [callTool], messages }),
  });
  await turn.run([user("go")]);

  expect(gated).toEqual(["Mars", "Io"]);
  expect(turn.store.saved.find(({ calls }) => calls).calls[0]).toMatchObject(call("launch", '{"to":"Mars"}'));
  expect(requests[1].messages[1].tool_calls.map((each) => each.function)).toEqual(
    ["Mars", "Io"].map((to) => call("call_tool", JSON.stringify({ tool: "launch", arguments: { to } }))),
  );
});

test.each([
  [true, [["look", "deliver"], ["deliver"]]],
  [false, [["deliver"]]],
])(
  "in a last step with mayAskTwice %s, a model that goes on working is left one tool",
  async (mayAskTwice, offered) => {
    const { model, requests } = await connect(({ tools }) => ({
      tokens: 10,
      ...(tools.includes("look") ? { calls: [call("look")] } : { text: "so far" }),
    }));
    const reason = { kind: "limit", setting: "stepsPerTurn", value: 1 };
    const turn = openTurn(model, {
      tools: [tool("look", () => ""), tool("deliver", () => "")],
      warn: () => ({ text: "[Last step.]", last: { reason, tool: "deliver", mayAskTwice } }),
    });
    expect(await turn.run([user("go")])).toMatchObject({ kind: "failed", text: "so far" });
    expect([requests.map(({ tools }) => tools), turn.store.tokens]).toEqual([offered, 10 * offered.length]);
  },
);

test("call_tool has a property for a provider that writes only those which are listed", async () => {
  const { model, requests } = await connect(["done"]);
  await openTurn(model, { tools: [callTool] }).run([user("go")]);
  const { arguments: given } = requests[0].body.tools[0].function.parameters.properties;
  expect([Object.keys(given.properties), given.required]).toEqual([["_json"], []]);
});

test("a call that is made through call_tool and also written out runs once", async () => {
  const { model } = await connect([
    {
      text: '<tool_call>{"name": "launch", "arguments": {"to": "Mars"}}</tool_call>',
      calls: [call("call_tool", { tool: "launch", arguments: { to: "Mars" } })],
    },
    "done",
  ]);
  const launched = [];
  const launch = tool("launch", ({ to }) => String(launched.push(to)), { sideEffects: true });
  await openTurn(model, { tools: [callTool, launch] }).run([user("go")]);
  expect(launched).toEqual(["Mars"]);
});

test.each([
  ["delivers through call_tool is not asked again", call("call_tool", { tool: "deliver", arguments: {} }), 1],
  ["is asked again in vain keeps what it wrote", call("look"), 2],
])("in a last step, a model that %s", async (_, made, asked) => {
  const { model, requests } = await connect([{ text: "so far", calls: [made], tokens: 10 }, { status: 401 }]);
  const reason = { kind: "limit", setting: "stepsPerTurn", value: 1 };
  const turn = openTurn(model, {
    tools: [callTool, tool("look", () => ""), tool("deliver", () => "")],
    warn: () => ({ text: "[Last step.]", last: { reason, tool: "deliver", mayAskTwice: true } }),
  });
  expect(await turn.run([user("go")])).toMatchObject({ reason, text: "so far" });
  expect([requests.length, turn.store.tokens]).toEqual([asked, 10]);
});
