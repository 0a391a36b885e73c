import { describe, expect, onTestFinished, test, vi } from "vitest";
import { client, customServer, SOME_APP, setUp } from "./support.js";

describe("tokens", () => {
  test("calls that overlap share one fetch, also when the token has expired", async () => {
    const { platform, feishu, app, calls } = await setUp();
    const five = () => Promise.all(Array.from({ length: 5 }, () => feishu.identify()));
    const expected = Array(5).fill({ ok: true, value: { openId: app.openId, name: "Lead" } });
    expect(await five()).toEqual(expected);
    expect(calls("token")).toBe(1);
    platform.expireTokens();
    expect(await five()).toEqual(expected);
    expect(calls("token")).toBe(2);
  });

  test("a token is renewed before it expires", async () => {
    const { feishu, skip, calls } = await setUp();
    await feishu.identify();
    skip(119 * 60_000);
    await feishu.identify();
    expect(calls("token")).toBe(2);
  });

  test("a refused token is replaced once, not for ever", async () => {
    const { platform, send, calls } = await setUp();
    platform.failNext({ route: "send", code: 99991663, times: 10 });
    expect(await send()).toMatchObject({ next: "retry" });
    expect(calls("send")).toBe(2);
  });

  test("a failed fetch is not remembered", async () => {
    const { platform, feishu } = await setUp();
    platform.failNext({ route: "token", status: 503 });
    expect(await feishu.identify()).toMatchObject({ next: "retry" });
    expect(await feishu.identify()).toMatchObject({ ok: true });
  });

  test("a wrong secret fails, even after the right one has fetched a token", async () => {
    const { platform, feishu, app } = await setUp();
    await feishu.identify();
    const outcome = await client(platform.url, { id: app.id, secret: "mistyped" }).feishu.identify();
    expect(outcome).toMatchObject({
      next: "fix-app",
      detail: expect.objectContaining({ en: expect.stringMatching(/secret.*FEISHU_DOMAIN/) }),
    });
  });
});

describe("failures", () => {
  test.each([
    [{ code: 230020 }, { next: "wait", afterMs: 1000 }],
    [{ code: 230020, status: 200 }, { next: "wait" }],
    [{ code: 99991400 }, { next: "wait" }],
    [{ status: 429 }, { next: "wait" }],
    [{ code: 230049 }, { next: "retry" }],
    [{ code: 123456, status: 500 }, { next: "retry" }],
    [{ status: 502 }, { next: "retry" }],
    [{ status: 403 }, { next: "retry" }],
    [{ status: 404 }, { next: "retry" }],
    [{ lose: "request" }, { next: "retry" }],
    [{ code: 230025 }, { next: "change-content", audit: false }],
    [{ status: 413 }, { next: "change-content", audit: false }],
    [{ code: 230028 }, { next: "change-content", audit: true }],
    [{ code: 123456 }, { next: "retry", unlisted: true }],
    [{ code: 230071 }, { next: "retry", unlisted: true }],
    [{ code: 230035 }, { next: "give-up", muted: true }],
    [{ code: 230002 }, { next: "give-up" }],
    [{ code: 99991672 }, { next: "grant-scope", scopes: expect.arrayContaining(["im:message:send_as_bot"]) }],
    [
      { code: 230006 },
      { next: "fix-app", detail: expect.objectContaining({ en: expect.stringContaining("Bot feature") }) },
    ],
    [
      { code: 99991662 },
      { next: "fix-app", detail: expect.objectContaining({ en: expect.stringContaining("disabled") }) },
    ],
    [
      { code: 99991403 },
      { next: "tell-operator", detail: expect.objectContaining({ en: expect.stringContaining("quota") }) },
    ],
    [
      { code: 99991401 },
      {
        next: "tell-operator",
        detail: expect.objectContaining({ en: expect.stringContaining("allow-list") }),
      },
    ],
  ])("%j on a send", async (failure, expected) => {
    const { platform, send, calls } = await setUp();
    platform.failNext({ route: "send", ...failure });
    expect(await send()).toMatchObject({ ok: false, ...expected });
    expect(calls("send")).toBe(1);
  });

  test("an unknown code on a read is not blamed on content", async () => {
    const { platform, feishu, group } = await setUp();
    platform.failNext({ route: "bots", code: 123456 });
    expect(await feishu.botsIn(group.id)).toMatchObject({ next: "give-up" });
  });

  test("the gateway's limit says how long to wait", async () => {
    const { server, url } = await customServer(() => ({ code: 99991400 }));
    server.prependListener("request", (_, response) => response.setHeader("x-ogw-ratelimit-reset", "7"));
    expect(await client(url, SOME_APP).feishu.identify()).toMatchObject({ next: "wait", afterMs: 7000 });
  });

  test.each(["token", "send"])("a %s call that hangs is cut off", async (route) => {
    const { platform, send } = await setUp({ timing: { callMs: 200 } });
    platform.failNext({ route, hang: true });
    expect(await send()).toMatchObject({
      next: "retry",
      detail: expect.objectContaining({ en: expect.stringContaining("200 ms") }),
    });
  });

  test("bot info without an open_id is an error", async () => {
    const { url } = await customServer(() => ({ code: 0, bot: { app_name: "Lead" } }));
    const outcome = await client(url, SOME_APP).feishu.identify();
    expect(outcome).toMatchObject({
      ok: false,
      detail: expect.objectContaining({ en: expect.stringContaining("bot.open_id") }),
    });
  });

  test("a domain that is not Feishu's names the setting", async () => {
    const { platform } = await setUp();
    const outcome = await client(`${platform.url}/wiki`, SOME_APP).feishu.identify();
    expect(outcome).toMatchObject({
      next: "fix-app",
      detail: expect.objectContaining({ en: expect.stringContaining("FEISHU_DOMAIN") }),
    });
  });
});

describe("secrets", () => {
  test("failed calls log no secret, token or text", async () => {
    const { platform, send, app, logs } = await setUp();
    platform.failNext({ route: "token", status: 500 });
    platform.failNext({ route: "send", status: 500 });
    platform.failNext({ route: "send", lose: "request" });
    const outcomes = [await send(), await send(), await send()];
    expect(outcomes.map(({ ok }) => ok)).toEqual([false, false, false]);
    expect(JSON.stringify([outcomes, logs])).not.toMatch(new RegExp(`${app.secret}|Bearer|hello`));
  });

  test("a response that repeats a secret is masked", async () => {
    const { url } = await customServer(({ headers }) => ({
      code: 7,
      msg: `${headers.authorization} ${SOME_APP.secret}`,
    }));
    expect((await client(url, SOME_APP).feishu.identify()).detail.en).toContain("Bearer *** ***");
  });
});

test("a loopback domain is reached without the proxy", async () => {
  const proxy = await customServer(() => ({ code: 7 }));
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ["no_proxy", "NO_PROXY", "npm_config_no_proxy"]) vi.stubEnv(name, "");
  vi.stubEnv("http_proxy", proxy.url);
  const { feishu } = await setUp();
  expect(await feishu.identify()).toMatchObject({ ok: true });
});
