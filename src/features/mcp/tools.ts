import type { McpServer } from "../../config/settings/mcp.js";
import { ToolError } from "../../model/turn.js";
import { marked } from "../../protocol/markup.js";
import { defineTool, type Tool, type TurnContext } from "../../runtime/feature.js";
import { RESULT_SHOWN, shorten } from "../../runtime/turn/cuts.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { recordSource } from "../../runtime/turn/source-record.js";
import { anyArguments } from "../../runtime/turn/tools/parameters.js";
import { clip } from "../../support/text.js";
import { McpServerError } from "./link.js";
import { toolNameOf } from "./names.js";
import type { McpResult, McpTool } from "./responses.js";
import { serversOf } from "./servers.js";

const DESCRIPTION_LENGTH_MAX = 4000;
const IMAGES_MAX = 5; // Of one server, between two waits of a turn.

/** A server's tools, as a model calls them. Starts the server if need be. */
export async function serverTools(server: McpServer, turn: TurnContext): Promise<Tool[]> {
  const { mask, signal } = turn;
  const servers = serversOf(turn.runtime);
  const quota = { images: IMAGES_MAX };
  return (await servers.tools(server, signal)).map((tool) => {
    const name = toolNameOf(server.name, tool.name);
    const trusted = server.trusted === true || server.trusted.some((each) => each === tool.name);
    return defineTool({
      name,
      description:
        clip(mask(tool.description), DESCRIPTION_LENGTH_MAX) + (trusted ? "" : " (Asks an admin.)"),
      parameters: anyArguments,
      jsonSchema: schemaOf(tool, mask),
      sideEffects: !(trusted && tool.annotations?.readOnlyHint),
      needs: [],
      approval: trusted
        ? "never"
        : { of: (args) => ({ who: "admin", text: `${name} ${JSON.stringify(args, undefined, 2)}` }) },
      async run(args) {
        const sent = JSON.stringify(args);
        // An admin sees the arguments masked, and so would not notice a secret in them.
        if (mask(sent) !== sent) throw new ToolError("The arguments hold a secret, and are not sent.");
        const result = await servers.call(server, tool.name, args, signal).catch((error: unknown) => {
          throw error instanceof McpServerError ? new ToolError(error.message) : error;
        });
        const text = await shorten(result.text, RESULT_SHOWN, turn);
        const shown = [
          marked("tool-result", { tool: name }, text || "(no output)"),
          ...(await postImages(result, quota, turn)),
        ].join("\n");
        if (result.isError) throw new ToolError(`The tool reports a failure.\n${shown}`);
        await recordSource(turn, "read");
        turn.observe({ kind: "sources", text: name });
        return shown;
      },
    });
  });
}

/** The schema as the server gave it, without secrets. It is made portable with the rest of the request. */
function schemaOf({ inputSchema }: McpTool, mask: (text: string) => string): Record<string, unknown> {
  const masked = JSON.stringify(inputSchema, (_, value: unknown) =>
    typeof value === "string" ? mask(value) : value,
  );
  return JSON.parse(masked) as Record<string, unknown>;
}

/** A tool's result is text to a model, so an image is of use only to the people in the chat. */
async function postImages(
  { images }: McpResult,
  quota: { images: number },
  turn: TurnContext,
): Promise<string[]> {
  if (images.length === 0) return [];
  let posted = 0;
  for (const { name, bytes } of images) {
    if (quota.images-- <= 0) break;
    const upload = await retryFeishuCall(() => turn.feishu.upload(name, bytes), turn);
    if (!upload.ok)
      return [`[You cannot see images, and one could not be posted in the chat: ${upload.detail.en}]`];
    turn.post(upload.value);
    posted++;
  }
  return [`[You cannot see images. ${posted} of ${images.length} are being posted in the chat.]`];
}
