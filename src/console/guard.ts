import { isIP } from "node:net";
import type { RequestHandler } from "express";
import { HttpError } from "../runtime/extensions/console.js";
import { isSameSecret } from "../support/secrets.js";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  "Content-Security-Policy": POLICY.join("; "),
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

/**
 * Refuses what another site's page could send. That site can point a name of its own at this machine,
 * but it cannot own an IP address or `localhost`. Any port passes, since a tunnel may change it.
 */
export function requireSameSite(ownHost: string): RequestHandler {
  return (request, response, next) => {
    response.set(HEADERS);
    const { host = "", origin } = request.headers;
    const name = /^(?:\[(.+)\]|([^:]+))(?::\d+)?$/.exec(host.toLowerCase())?.slice(1).join("") ?? "";
    if (isIP(name) === 0 && name !== "localhost" && name !== ownHost.toLowerCase())
      throw new HttpError(403, {
        zh: "不认识这个 Host。请使用 IP 地址、localhost 或 console.host 里的名称。",
        en: "Unknown Host. Use an IP address, localhost, or the name in console.host.",
      });
    if (origin !== undefined && origin !== `http://${host}`)
      throw new HttpError(403, {
        zh: "请求来自其他网站。请使用控制台自己的页面。",
        en: "The request comes from another site. Use the console's own page.",
      });
    next();
  };
}

export function requireToken(token: string): RequestHandler {
  return (request, response, next) => {
    const [, given = ""] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
    if (isSameSecret(given, token)) return next();
    response.set("WWW-Authenticate", "Bearer");
    throw new HttpError(401, {
      zh: "令牌缺失或有误。请发送 `Authorization: Bearer <token>`，令牌可用 `feishu-crew console --link` 查看。",
      en: "The token is missing or wrong. Send `Authorization: Bearer <token>`, with the one that `feishu-crew console --link` prints.",
    });
  };
}
