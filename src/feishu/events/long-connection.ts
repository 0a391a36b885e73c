import { backoffMs, type Ms, sleep } from "../../support/clock.js";
import { quoted } from "../../support/language.js";
import type { Http } from "../api/http.js";
import { fetchToken } from "../api/token.js";
import type { Context } from "../context.js";
import type { Connection, Failure, Link, Listener } from "../port.js";
import { openDispatcher } from "./dispatcher.js";
import { runSocket, ticketSchema } from "./socket.js";

// With any other id the SDK neither connects nor reports an error.
const APP_ID = /^cli_[0-9a-fA-F]{16}$/;
const APP_ID_FIX = {
  zh: "App ID 应为 cli_ 加 16 位十六进制数字，请重新复制到 .env。",
  en: "The app id is not cli_ followed by 16 hex digits. Copy it into .env again from Credentials & Basic Info (凭证与基础信息) in the developer console.",
};

/** Keeps one long connection open, and reconnects until it is closed or the app's settings prove wrong. */
export function listenOnSocket(context: Context, http: Http, listener: Listener): Connection {
  const { app, clock, timing } = context;
  const events = openDispatcher(context, listener);
  const stopping = new AbortController();
  const { signal } = stopping;
  const diagnosedCodes = new Set<number>();
  let status: Link = { state: "connecting" };
  let lastFrameAt: Ms | undefined;
  let failures = 0;

  const link = (): Link => ({ ...status, lastFrameAt });

  function setState(state: Link["state"], detail?: Link["detail"]): void {
    if (signal.aborted || (state === status.state && detail?.en === status.detail?.en)) return;
    status = { state, detail };
    listener.onLink(link());
  }

  /** Few of the endpoint's codes are documented. The token call tells whether the credentials are at fault. */
  async function diagnose(refusal: Failure & { code?: number }): Promise<Failure> {
    const { code } = refusal;
    if (refusal.next !== "retry" || code === undefined || diagnosedCodes.has(code)) return refusal;
    const token = await fetchToken(context, http, signal);
    if (token.ok) diagnosedCodes.add(code);
    return !token.ok && token.next === "fix-app" ? token : refusal;
  }

  /** Connects, and returns the cause once connecting has failed or the connection has ended. */
  async function connect(): Promise<Failure> {
    if (!APP_ID.test(app.id)) return { ok: false, next: "fix-app", detail: APP_ID_FIX };
    const ticket = await http({
      route: "endpoint",
      path: "/callback/ws/endpoint",
      body: { AppID: app.id, AppSecret: app.secret },
      answer: ticketSchema,
      signal,
    });
    if (signal.aborted)
      return { ok: false, next: "retry", detail: { zh: "机器人正在停止。", en: "The bot is stopping." } };
    if (!ticket.ok) return diagnose(ticket);

    let openedAt = Infinity;
    // The connection counts as working only from its first frame, usually the pong to its first ping.
    const onFrame = (): void => {
      lastFrameAt = clock.now();
      openedAt = Math.min(openedAt, lastFrameAt);
      setState("connected");
    };
    const detail = await runSocket(context, ticket.value, events, onFrame, signal);
    // A connection that is dropped at once counts as a failure, or the loop would spin.
    if (clock.now() - openedAt >= timing.reconnectMaxMs) failures = 0;
    return { ok: false, next: "retry", detail: quoted(detail) };
  }

  async function supervise(): Promise<void> {
    while (!signal.aborted) {
      const failure = await connect();
      if (failure.next === "fix-app") return setState("failed", failure.detail);
      setState(lastFrameAt === undefined ? "connecting" : "reconnecting", failure.detail);
      const pauseMs = backoffMs(++failures, timing.reconnectFirstMs, timing.reconnectMaxMs);
      await sleep(clock, failure.next === "wait" ? Math.max(failure.afterMs, pauseMs) : pauseMs, signal);
    }
  }

  const supervising = supervise();
  return {
    link,
    async close() {
      await events.close();
      stopping.abort();
      await supervising;
    },
  };
}
