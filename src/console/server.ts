import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import express, { type ErrorRequestHandler } from "express";
import { HttpError } from "../runtime/extensions/console.js";
import { BadCursorError, DatabaseError } from "../store/store.js";
import { isRecord } from "../support/json.js";
import { type Bilingual, BilingualError, explain } from "../support/language.js";
import { PACKAGE_DIR } from "../support/package.js";
import { maskOf } from "../support/secrets.js";
import type { Address } from "./address.js";
import { healthOf } from "./bots.js";
import type { ConsoleContext } from "./context.js";
import { requireToken, requireSameSite } from "./guard.js";
import { browserLanguage } from "./language.js";
import { metricsHandler } from "./metrics.js";
import { apiRouter } from "./routes.js";

const WEB_DIR = join(PACKAGE_DIR, "dist", "console", "web");
const BODY_BYTES_MAX = 100_000;

export interface ConsoleServer {
  /** With the actual port, if 0 was asked for. */
  address: Address;
  close(): Promise<void>;
}

export async function startConsole(
  context: ConsoleContext,
  { host, port }: Address,
  token: string,
): Promise<ConsoleServer> {
  const mask = maskOf([...context.crew.secrets, token]);
  const app = express()
    .disable("x-powered-by")
    .disable("etag")
    // Masks secrets in every response, because people paste keys into chats.
    .set("json replacer", (_: string, value: unknown) => (typeof value === "string" ? mask(value) : value))
    // Prometheus may know this host by any name. Another site's page gains nothing by that, as it lacks the token.
    .get("/metrics", requireToken(token), metricsHandler(context, mask))
    .use(requireSameSite(host))
    .get("/healthz", async (_, response) => {
      const health = await healthOf(context);
      response.status(health.ok ? 200 : 503).json(health);
    })
    .use("/api", requireToken(token), express.json({ limit: BODY_BYTES_MAX }), await apiRouter(context))
    .use(express.static(WEB_DIR, { cacheControl: false }))
    .use(({ method, path }) => {
      throw new HttpError(404, {
        zh: `没有 ${method} ${path} 这个接口。接口列表见 docs/console.md。`,
        en: `There is no ${method} ${path}. docs/console.md lists the API.`,
      });
    })
    .use(errorHandler(context));

  const server = app.listen(port, host);
  await once(server, "listening");
  return {
    address: { host, port: (server.address() as AddressInfo).port },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function errorHandler({ crew, log }: ConsoleContext): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const status = statusOf(error);
    if (status >= 500) log.error({ err: error, path: request.path }, "could not answer a request");
    if (response.headersSent) response.destroy();
    else
      response.status(status).json({ error: textOf(error, status)[browserLanguage(request, crew.language)] });
  };
}

function textOf(error: unknown, status: number): Bilingual {
  const said = explain(error);
  if (error instanceof BilingualError) return said;
  if (status >= 500) return { zh: `内部错误：${said.zh}`, en: said.en };
  return { zh: `请求的路径或内容有误：${said.zh}`, en: `The request's path or body is wrong: ${said.en}` };
}

/** An HttpError has a status, and so do express's own errors for a bad path or body. */
function statusOf(error: unknown): number {
  if (error instanceof BadCursorError) return 400;
  if (error instanceof DatabaseError) return 503;
  return isRecord(error) && typeof error["status"] === "number" ? error["status"] : 500;
}
