import { createRequire } from "node:module";
import type * as Lark from "@larksuiteoapi/node-sdk";
import { maskOf } from "../support/secrets.js";
import { oneLine } from "../support/text.js";
import type { Context } from "./context.js";

/** The bundle leaves out the client's generated methods, such as `client.im.message.create`. */
type Sdk = Omit<typeof Lark, "Client"> & {
  Client: new (...args: ConstructorParameters<typeof Lark.Client>) => Pick<Lark.Client, "request">;
};

// Outside the bundle, `import` would scan the SDK's 6 MB of CommonJS for exports, which takes a second.
export const lark: Sdk = createRequire(import.meta.url)("@larksuiteoapi/node-sdk");

const LINE_LENGTH_MAX = 300;

/**
 * Logging options for the SDK's classes. The objects that it logs hold secrets, tokens and bodies, and
 * its debug lines hold the socket's ticket, so only the text of its warnings and errors is passed on.
 */
export function sdkLogging(
  { app, log }: Context,
  onLine?: (line: string) => void,
): { logger: Lark.Logger; loggerLevel: Lark.LoggerLevel } {
  const mask = maskOf([app.secret]);
  const forward = (...values: unknown[]): void => {
    const words = values.flat().filter((value) => typeof value === "string");
    if (words.length === 0) return;
    const line = oneLine(mask(words.join(" ")), LINE_LENGTH_MAX);
    log.debug({ line }, "Feishu SDK");
    onLine?.(line);
  };
  return {
    logger: { error: forward, warn: forward, info: forward, debug: forward, trace: forward },
    loggerLevel: lark.LoggerLevel.warn,
  };
}
