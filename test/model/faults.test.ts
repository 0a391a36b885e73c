// The error bodies here are made up, around the codes and phrases that providers use.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { failureOf } from "../../src/model/wire/fault.js";
import { API_KEY, ask, connect, delta, events, manualClock, sse } from "./support.js";

const error = (status, code, message = "no") => ({ status, body: { error: { code, message } } });

const gemini = (quotaId) => ({
  error: {
    code: 429,
    message: "You exceeded your current quota, please check your plan and billing details.",
    status: "RESOURCE_EXHAUSTED",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "39.5s" }],
  },
});
const PER_MINUTE = gemini("GenerateContentInputTokensPerModelPerMinute-FreeTier");

const WORDINGS = {
  overflow: [
    "Input length 203743 exceeds the maximum length 202752",
    "Input length (160062 tokens) exceeds the maximum allowed length (59862 tokens).",
    "Prompt exceeds max length",
    "Input is too long for requested model.",
    "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
    "input length and `max_tokens` exceed context limit: 190000 + 20000 > 200000",
    "'max_tokens' is too large: 4000. This model's maximum context length is 8192 tokens and your request has 7000 input tokens",
    "`inputs` tokens + `max_new_tokens` must be <= 4096",
    "Prompt 超长",
    "上下文过长，请缩短后再试",
    "输入长度超限",
    "输入内容太长",
    "请求的 token 数量超过了模型的最大限制",
    "已超出模型的最大上下文",
  ],
  request: [
    "The parameter `max_tokens` specified in the request is not valid: integer above maximum value, expected a value <= 131072, but got 512000 instead.",
    "Invalid request: max_tokens exceeds the limit",
    "max_tokens 超过了最大限制",
    "Invalid 'messages[1].tool_calls[0].id': string too long. Expected a string with maximum length 40",
    "Invalid request: tool name is too long",
    "Invalid input: temperature exceeds the maximum of 2",
  ],
  filter: [
    "系统检测到输入或生成内容可能包含不安全或敏感内容，请您避免输入易产生敏感内容的提示语",
    "输入数据可能包含不适当的内容",
    "内容审核未通过",
    "包含敏感词",
    "The request was rejected because it was considered high risk",
    "The request failed because the input text may contain sensitive information.",
    "input new_sensitive",
    "The response was filtered due to the prompt triggering the content management policy.",
  ],
  balance: [
    "Free quota exhausted.",
    "The free tier of the model has been exhausted.",
    "免费额度已用完",
    "今日调用次数已达上限",
  ],
  rate: ["每分钟 token 数超过限制", "请求过于频繁"],
};

test.each(Object.entries(WORDINGS).flatMap(([fault, all]) => all.map((message) => [fault, message])))(
  "%s, by the message alone: %s",
  (fault, message) => {
    expect(failureOf(400, { error: { message } }, "").fault).toBe(fault);
  },
);

test.each([
  [PER_MINUTE, 39_500],
  [[PER_MINUTE], 39_500],
  [{ error: { message: "Please retry in 39.844676573s." } }, 39_845],
  [{ error: { message: "Rate limit reached. Please try again in 1m2.5s. Visit the console." } }, 62_500],
  [{ error: { message: "Please try again in 250ms" } }, 250],
  [{ error: { message: "please try again after 20 seconds" } }, 20_000],
  [{ error: { message: "请 30 秒后重试" } }, 30_000],
  [{ error: { message: "Please try again later" } }, undefined],
])("the pause in the body %j", async (body, retryAfterMs) => {
  expect(await ask((await connect([{ status: 429, body }])).model)).toMatchObject({
    fault: "rate",
    retryAfterMs,
  });
});

test.each([
  ["balance", { status: 429, body: [gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier")] }],
  ["balance", error(429, 429, "Rate limit exceeded: free-models-per-day")],
  ["balance", error(403, "AllocationQuota.FreeTierOnly")],
  ["balance", error(400, "AllocationQuota.FreeTierOnly")],
  ["overflow", error(400, "context_length_exceeded")],
  ["overflow", error(400, null, "Range of input length should be [1, 30720]")],
  ["overflow", error(400, null, "Your request exceeded model token limit: 8192")],
  ["overflow", error(400, "1261")],
  [
    "overflow",
    { status: 400, body: [{ error: { code: 400, message: "The input token count is too high" } }] },
  ],
  ["overflow", { status: 400, body: { error: "prompt too long" } }],
  ["overflow", { status: 413, body: "<html>Too large</html>" }],
  ["overflow", { finish: "model_context_window_exceeded" }],
  ["filter", error(400, "invalid_request_error", "Content Exists Risk")],
  ["filter", error(451, "", "The content you provided or machine outputted is blocked.")],
  ["filter", error(400, "", "Request blocked by safety system")],
  ["filter", error(400, "", "非常抱歉，根据相关法律法规，我们无法提供答案")],
  ["filter", error(400, "data_inspection_failed")],
  ["filter", error(400, "InputTextSensitiveContentDetected")],
  ["filter", error(403, 403, "Your input was flagged")],
  ["filter", { status: 400, body: { error: { type: "content_filter", message: "high risk" } } }],
  ["filter", { status: 200, body: { base_resp: { status_code: 1026, status_msg: "no" } } }],
  ["filter", { text: "half", finish: "content_filter" }],
  ["balance", error(402, null)],
  ["balance", error(400, "Arrearage")],
  ["balance", error(403, "AccountOverdueError")],
  ["balance", error(429, "1113")],
  ["balance", error(429, "insufficient_quota")],
  ["balance", sse(events({ error: { code: 402, message: "no" } }))],
  ["rate", error(429, "insufficient_quota", "See help.aliyun.com on token limits")],
  ["rate", error(429, "1302")],
  ["rate", error(429, null, "Too many tokens a minute for this context length")],
  ["rate", sse(events({ choices: [{ error: { code: 429, message: "no" } }] }))],
  ["key", error(401, "1002")],
  ["key", error(403, null)],
  ["key", error(400, 400, "API key not valid")],
  ["request", error(404, "model_not_found")],
  ["server", { status: 502, body: "" }],
  ["server", { status: 200, body: { error: { message: "busy" } } }],
  ["server", { text: "half", ending: "cut" }],
  ["server", sse(events(delta({ content: "half" })))],
  ["server", sse("")],
])("%s: %j", async (fault, reply) => {
  expect(await ask((await connect([reply])).model)).toMatchObject({ ok: false, fault });
});

test.each([
  [{ status: 400, body: { object: "error", message: "the cause" } }, "HTTP 400: the cause"],
  [{ status: 500, body: { error: "Internal", message: "the cause" } }, "HTTP 500: Internal: the cause"],
  [{ status: 422, body: { detail: [{ loc: "model" }] } }, 'HTTP 422: {"detail":[{"loc":"model"}]}'],
  [{ status: 429, body: { error: { code: 429, message: "a", metadata: { raw: "b" } } } }, "HTTP 429: a: b"],
  [error(401, "bad", `Wrong key:\n${API_KEY}`), "HTTP 401: bad: Wrong key: ***"],
  [{ status: 200, body: "<html>" }, "Not a Chat Completions reply. Check the base URL. <html>"],
  [sse('data: {"choices":[{"delta":{"reasoning":"private'), "The reply broke off before its end"],
  [sse('{"choices":[{"message":{"reasoning":"private'), "The reply broke off before its end"],
])("the detail of %j", async (reply, detail) => {
  const { model, requests } = await connect([reply]);
  expect((await ask(model)).detail.en).toBe(detail);
  expect(requests).toHaveLength(1);
});

test.each(["sk-another", "你的密钥", ""])("the key %j is a key fault", async (apiKey) => {
  expect(await ask((await connect(["a"], { apiKey })).model)).toMatchObject({ fault: "key" });
});

test.each([
  [{ "retry-after": "7" }, 7_000],
  [{ "retry-after": "7", "retry-after-ms": "250" }, 250],
  [{ "retry-after": new Date(9_000).toUTCString() }, 9_000],
  [{ "retry-after": "soon" }, undefined],
])("the pause in %j", async (headers, pauseMs) => {
  const { model } = await connect([{ status: 429, headers }], { clock: manualClock() });
  expect((await ask(model)).retryAfterMs).toBe(pauseMs);
});

/** A response that the test writes piece by piece. `send` returns once the client has seen the piece. */
async function slowReply() {
  const clock = manualClock();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { model } = await connect([], { clock, baseUrl: `http://127.0.0.1:${server.address().port}` });
  const reply = ask(model);
  const [, response] = await once(server, "request");
  async function send(text) {
    const [before] = clock.timers;
    response.write(text);
    await expect.poll(() => clock.timers.has(before)).toBe(false);
  }
  return { clock, reply, response, send };
}

test("keep-alive comments reset the idle timer, and [DONE] ends a reply whose connection stays open", async () => {
  const { clock, reply, send } = await slowReply();
  for (let beat = 0; beat < 3; beat++) {
    clock.advance(29_000);
    await send(": alive\n\n");
  }
  await send(`${events(delta({ content: "a" }, "stop"))}data: [DONE]\n\n`);
  expect(await reply).toMatchObject({ ok: true });
  expect(clock.timers.size).toBe(0);
});

test.each([
  ["before the headers", undefined],
  ["in a stream", events(delta({ content: "a" }))],
  ["in a JSON body", '{"choices":'],
])("silence %s is a stall, and the client hangs up", async (_, start) => {
  const { clock, reply, response, send } = await slowReply();
  if (start) await send(start);
  const closed = once(response, "close");
  clock.advance(30_000);
  expect(await reply).toEqual({
    ok: false,
    fault: "stalled",
    detail: { zh: "30 秒内没有任何数据", en: "Nothing came for 30 s" },
  });
  await closed;
});

test("a broken connection is a server fault that names its cause", async () => {
  const { reply, response } = await slowReply();
  response.destroy();
  expect(await reply).toMatchObject({
    fault: "server",
    detail: { en: expect.stringMatching(/closed|ECONNRESET/) },
  });
});

test("an abort rejects with its reason, and the script sees the client hang up", async () => {
  const { model, requests } = await connect([{ text: "a", ending: "stall" }]);
  const stop = new AbortController();
  const reply = ask(model, {}, stop.signal);
  await expect.poll(() => requests.length).toBe(1);
  stop.abort(new Error("stopped"));
  await expect(reply).rejects.toThrow("stopped");
  await expect.poll(() => requests[0].signal.aborted).toBe(true);
});
