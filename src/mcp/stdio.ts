import { finished } from "node:stream/promises";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import type { McpTransport } from "../config/mcp.js";
import { within } from "../support/clock.js";
import { parseJson } from "../support/json.js";
import { maskOf } from "../support/secrets.js";
import { type Outside, startOutside } from "../workspace/shell/outside.js";
import { ANSWER_BYTES_MAX, type Link, type McpParts, TOO_LARGE } from "./link.js";

const GRACE_MS = 1000; // To end by itself once its input has.
const LAST_OUTPUT_MS = 500;
const STDERR_KEPT_LENGTH = 4000;
const STDERR_SHOWN_LENGTH = 400;
const IN_FOLDER = ["/bin/sh", "-c", 'cd "$0" && exec "$@"'];

/** Unlike the SDK's own transport, it ends all that a server has started, and does so after `kill -9` too. */
export function stdioLink(
  { command, args, env, cwd }: Extract<McpTransport, { kind: "stdio" }>,
  { crew, clock }: McpParts,
): Link {
  let unfinished = "";
  let starting: Promise<Outside> | undefined;
  let stderr = "";

  function hear(text: string, program: Outside): void {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      // Many servers print a banner or a log line where only messages belong.
      const message = JSONRPCMessageSchema.safeParse(parseJson(line)).data;
      if (message) transport.onmessage?.(message);
    }
    if (unfinished.length <= ANSWER_BYTES_MAX) return;
    unfinished = "";
    link.cause ??= TOO_LARGE;
    program.kill();
  }

  async function watch(program: Outside): Promise<void> {
    program.stdout.setEncoding("utf8").on("data", (text: string) => hear(text, program));
    program.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT_LENGTH);
    });
    const drained = Promise.allSettled([finished(program.stdout), finished(program.stderr)]);
    const status = await program.exited;
    await within(clock, LAST_OUTPUT_MS, drained);
    const last = maskOf(crew.secrets)(stderr).trim().slice(-STDERR_SHOWN_LENGTH);
    link.cause ??= `it ended with status ${status}${last && `: ${last}`}`;
    transport.onclose?.();
  }

  const transport: Transport = {
    async start() {
      starting = startOutside(crew, [...IN_FOLDER, cwd, command, ...args], {
        ...getDefaultEnvironment(),
        ...env,
      });
      void watch(await starting);
    },
    async send(message) {
      (await starting)?.stdin.write(serializeMessage(message));
    },
    async close() {
      const program = await starting?.catch(() => undefined);
      if (!program) return;
      program.stdin.end();
      await within(clock, GRACE_MS, program.exited);
      program.kill();
      await program.exited;
    },
  };
  const link: Link = { transport };
  return link;
}
