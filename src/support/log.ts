import { type DestinationStream, type Logger, pino } from "pino";
import { isRecord } from "./json.js";
import { maskOf } from "./secrets.js";

export type Log = Logger;

/** JSON lines with every secret masked. */
export function openLog(
  level: string,
  secrets: readonly string[],
  destination: DestinationStream = pino.destination({ dest: 1, sync: true }),
): Log {
  return pino(
    {
      level,
      base: { pid: process.pid },
      serializers: {
        // HTTP clients attach whole requests, tokens included, to their errors.
        err: plainError,
        detail: inEnglish,
        reason: withEnglishDetail,
      },
      hooks: { streamWrite: maskOf(secrets) },
    },
    destination,
  );
}

/** A command's warnings go to stderr, since its stdout may be JSON. */
export function openCommandLog(secrets: readonly string[]): Log {
  return openLog("warn", secrets, pino.destination({ dest: 2, sync: true }));
}

function inEnglish(detail: unknown): unknown {
  return isRecord(detail) && "en" in detail ? detail["en"] : detail;
}

function withEnglishDetail(reason: unknown): unknown {
  return isRecord(reason) ? { ...reason, detail: inEnglish(reason["detail"]) } : reason;
}

function plainError(error: unknown): object {
  return error instanceof Error
    ? { type: error.name, message: error.message, stack: error.stack }
    : { message: String(error) };
}
