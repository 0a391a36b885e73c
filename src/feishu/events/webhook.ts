import { once } from "node:events";
import { createServer } from "node:http";
import { messageOf } from "../../support/text.js";
import type { Context } from "../context.js";
import type { Connection, Link, Listener } from "../port.js";
import { openDispatcher } from "./dispatcher.js";

const NO_KEY_FIX = {
  zh: "Webhook 需要 Encrypt Key，否则任何人都能伪造事件。请在「事件与回调 > 加密策略」中设置，并写入 .env 的 FEISHU_<ID>_ENCRYPT_KEY。",
  en: "A webhook needs an encrypt key, or anyone could forge its events. Set one under Events & Callbacks > Encryption Strategy (加密策略), and put it in .env as FEISHU_<ID>_ENCRYPT_KEY.",
};

export function listenOnWebhook(
  context: Context,
  { host, port }: { host: string; port: number },
  bodyBytes: number,
  listener: Listener,
): Connection {
  const { app, log, clock } = context;
  const events = openDispatcher(context, listener);
  const server = createServer();
  let status: Link = { state: "connecting" };

  const link = (): Link => (server.listening ? { ...status, lastFrameAt: clock.now() } : status);

  async function start(): Promise<Link> {
    const { encryptKey, verificationToken } = app;
    if (!encryptKey) return { state: "failed", detail: NO_KEY_FIX };
    // Loaded on use, so that bots on the long connection do not pay for express.
    const { webhookRoutes } = await import("./webhook-routes.js");
    server.on("request", webhookRoutes({ encryptKey, verificationToken }, bodyBytes, events, log));
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      const cause = messageOf(error);
      const detail = {
        zh: `无法监听 ${host}:${port}（「${cause}」）。请停掉占用该端口的程序，或修改机器人文件里的 port 或 host。`,
        en: `Could not listen on ${host}:${port} (${cause}). Stop what uses that port, or change \`port\` or \`host\` in the bot's file.`,
      };
      return { state: "failed", detail };
    }
    server.on("error", (err) => log.error({ err }, "webhook could not accept a connection"));
    log.info({ address: server.address() }, "webhook listening");
    return { state: "connected" };
  }

  const starting = start().then((started) => {
    status = started;
    listener.onLink(link());
  });

  return {
    link,
    async close() {
      await starting;
      const closed = new Promise((resolve) => server.close(resolve));
      await events.close();
      server.closeAllConnections();
      await closed;
    },
  };
}
