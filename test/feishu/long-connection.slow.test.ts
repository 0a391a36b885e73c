import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT_DIR } from "../support/files.js";
import { client, gate, customServer, SOME_APP, setUp } from "./support.js";

const FAST_PINGS = { pingIntervalSeconds: 0.05 };
const statesOf = (links) => links.map(({ state }) => state);

/** A server that takes a socket and never finishes its handshake. */
async function stallingServer() {
  const odd = await customServer(() => ({
    code: 0,
    data: { URL: `ws://127.0.0.1:${odd.port}/?a=1&service_id=1`, ClientConfig: { PingInterval: 90 } },
  }));
  const sockets = [];
  odd.server.on("upgrade", (_, socket) => sockets.push(socket.resume()));
  return { url: odd.url, sockets };
}

describe("events", () => {
  test("one is acknowledged when it is stored, and comes again when it was not", async () => {
    const { platform, group, ann, listen } = await setUp({ emulator: { redeliveryMs: [1, 1, 1] } });
    const { messages, reaches } = listen(async () => {
      if (messages.length === 1) throw new Error("The disk is full.");
    });
    await reaches("connected");
    const { id } = platform.say(group, ann, "@Lead hello");
    await expect.poll(() => messages.map((message) => message.id)).toEqual([id, id]);
  });

  test("what is malformed or unused is acknowledged and logged, and the next message arrives", async () => {
    const { platform, app, group, ann, listen, logs } = await setUp();
    const { messages, reaches } = listen();
    await reaches("connected");
    void platform.push(app, "{not json");
    const types = ["im.message.receive_v1", "im.message.recalled_v1", undefined];
    for (const event_type of types) expect(await platform.push(app, { header: { event_type } })).toBe(200);
    const ignored = logs.filter(({ msg }) => msg === "event ignored");
    expect(ignored.map(({ eventType }) => eventType)).toEqual([undefined, ...types]);
    platform.say(group, ann, "@Lead hello");
    await expect.poll(() => messages).toHaveLength(1);
  });
});

describe("the link", () => {
  test("pongs move lastFrameAt, and an idle link makes no call", async () => {
    const { platform, listen, skip } = await setUp({ emulator: FAST_PINGS });
    const { connection, links, reaches } = listen();
    await reaches("connected");
    const later = Date.now() + skip(3_600_000);
    await expect.poll(() => connection.link().lastFrameAt).toBeGreaterThanOrEqual(later);
    expect(statesOf(links)).toEqual(["connected"]);
    expect(platform.calls.map(({ route }) => route)).toEqual(["ws-endpoint"]);
  });

  test("each drop costs one new connection", async () => {
    const { platform, app, listen, calls } = await setUp();
    const { links, reaches } = listen();
    await reaches("connected");
    for (let drops = 1; drops <= 5; drops++) {
      platform.dropConnections();
      await expect.poll(() => links).toHaveLength(1 + 2 * drops);
    }
    expect(statesOf(links).slice(-2)).toEqual(["reconnecting", "connected"]);
    expect([platform.connections(app), calls("ws-endpoint")]).toEqual([1, 6]);
  });

  test.each([0.05, 0.6])("a silent one is replaced, with a ping every %s s", async (pingIntervalSeconds) => {
    const { platform, app, group, ann, listen } = await setUp({
      emulator: { pingIntervalSeconds },
      timing: { pongMs: 400 },
    });
    const { messages, links, reaches } = listen();
    await reaches("connected");
    platform.silenceConnections();
    await expect.poll(() => statesOf(links).slice(0, 3)).toEqual(["connected", "reconnecting", "connected"]);
    await expect.poll(() => platform.connections(app)).toBe(1);
    platform.say(group, ann, "@Lead hello");
    await expect.poll(() => messages).toHaveLength(1);
  });

  test("an outage is shown, at the start and later, and the link recovers", async () => {
    const { platform, listen } = await setUp();
    platform.setOffline(true);
    const { connection, reaches } = listen();
    const detail = { en: expect.stringContaining("no answer from"), zh: expect.any(String) };
    await expect.poll(() => connection.link()).toEqual({ state: "connecting", detail });
    platform.setOffline(false);
    await reaches("connected");
    const { lastFrameAt } = connection.link();
    platform.setOffline(true);
    await expect.poll(() => connection.link()).toEqual({ state: "reconnecting", detail, lastFrameAt });
    platform.setOffline(false);
    await reaches("connected");
  });

  test.each([{ code: 1 }, { code: 403 }, { code: 1000040350 }, { status: 502 }])(
    "%j is retried, and not with a metered call each time",
    async (failure) => {
      const { platform, listen, calls } = await setUp();
      platform.failNext({ route: "ws-endpoint", times: 4, ...failure });
      await listen().reaches("connected");
      expect(calls("token")).toBeLessThanOrEqual(1);
    },
  );

  test("a handshake that stalls is given up and tried again", async () => {
    const { url, sockets } = await stallingServer();
    const { connection } = client(url, SOME_APP, { timing: { handshakeMs: 100 } }).listen();
    await expect.poll(() => sockets.length).toBeGreaterThan(1);
    await expect.poll(() => sockets[0].readable).toBe(false);
    expect(connection.link()).toMatchObject({
      state: "connecting",
      detail: { en: expect.stringContaining("handshake") },
    });
  });

  test.each([
    ["a wrong secret", { secret: "mistyped-secret" }, undefined, "secret is wrong"],
    ["a wrong secret behind an unknown code", { secret: "mistyped-secret" }, 1000040345, "secret is wrong"],
    ["an app of the other platform", {}, 1000040351, "FEISHU_DOMAIN"],
    ["an id that the SDK would drop", { id: "cli_short" }, undefined, "16 hex digits"],
  ])("%s fails the link permanently", async (_, credentials, code, fix) => {
    const { platform, listen, logs } = await setUp({ credentials });
    if (code) platform.failNext({ route: "ws-endpoint", code, times: Infinity });
    const { links, reaches } = listen();
    await reaches("failed");
    expect(links).toMatchObject([{ state: "failed", detail: { en: expect.stringContaining(fix) } }]);
    expect(JSON.stringify([links, logs])).not.toContain("mistyped");
  });
});

describe("closing", () => {
  test("a handler under way is acknowledged first, and a later event is left for Feishu", async () => {
    const { platform, app, listen } = await setUp({ timing: { closeMs: 30_000 } });
    const stored = gate();
    const { connection, messages, reaches } = listen(() => stored.opened);
    await reaches("connected");
    const message = {
      message_id: "m",
      chat_id: "c",
      chat_type: "p2p",
      create_time: "1",
      message_type: "image",
      content: "{}",
    };
    const sender = { sender_type: "user", sender_id: { open_id: "ou_1" } };
    const envelope = { header: { event_type: "im.message.receive_v1" }, event: { sender, message } };
    const ack = platform.push(app, envelope);
    await expect.poll(() => messages).toHaveLength(1);
    const closed = connection.close();
    expect(await platform.push(app, envelope)).toBe(500);
    stored.open();
    await closed;
    expect(await ack).toBe(200);
    await expect.poll(() => platform.connections(app)).toBe(0);
  });

  // Every time limit is an hour, so that any timer or socket left behind keeps the process alive.
  const SCRIPT = `
    import { openFeishu } from "./dist/feishu/index.js";
    import { systemClock as clock } from "./dist/support/clock.js";
    import { openLog } from "./dist/support/log.js";
    const limits = ["callMs", "handshakeMs", "pongMs", "reconnectFirstMs", "reconnectMaxMs", "closeMs"];
    const timing = Object.fromEntries(limits.map((name) => [name, 3_600_000]));
    const connections = JSON.parse(process.argv[1]).map((options) =>
      openFeishu({ transport: { kind: "websocket" }, ...options, log: openLog("silent", []), clock, timing })
        .listen({ onMessage: async () => {}, onLink: ({ state }) => process.send(state) }));
    process.once("disconnect", () => connections.forEach((connection) => connection.close()));
  `;

  test("the process ends, whatever its connections were doing", async () => {
    const { platform, app, peer, calls } = await setUp();
    const refused = platform.addApp({ name: "Refused" });
    const stalling = await stallingServer();
    platform.failNext({ route: "ws-endpoint", app: peer, hang: true });
    platform.failNext({ route: "ws-endpoint", app: refused, status: 503 });
    const clients = [
      ...[app, peer, refused].map((app) => ({ domain: platform.url, app })),
      { domain: stalling.url, app: SOME_APP },
      {
        domain: platform.url,
        app: { ...SOME_APP, encryptKey: "key" },
        transport: { kind: "webhook", host: "127.0.0.1", port: 0 },
      },
    ];
    const child = spawn(process.execPath, ["--input-type=module", "-e", SCRIPT, JSON.stringify(clients)], {
      cwd: ROOT_DIR,
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const states = [];
    child.on("message", (state) => states.push(state));
    await expect
      .poll(() => [
        states.toSorted((a, b) => a.localeCompare(b)),
        calls("ws-endpoint"),
        stalling.sockets.length,
      ])
      .toEqual([["connected", "connected", "connecting"], 3, 1]);
    child.disconnect();
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});
