import { join } from "node:path";
import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import { defineTool, type ToolAction, type TurnContext } from "../../runtime/feature.js";
import { causeOf, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { retryFeishuCall } from "../../runtime/turn/feishu-calls.js";
import { postInTurn } from "../../runtime/turn/post-in-turn.js";
import { unseenNotes } from "../../runtime/turn/query.js";
import { type RowsArgs, withRows } from "../../runtime/turn/rows.js";
import { optional, withAliases, word } from "../../runtime/turn/tools/parameters.js";
import { isRecord } from "../../support/json.js";
import { PACKAGE_DIR } from "../../support/package.js";
import { oneLine } from "../../support/text.js";
import type { Table } from "./cells.js";
import { tableOf } from "./rows.js";
import { COMMON } from "./tool-parts.js";
import { EXPORT_WORDS } from "./words.js";
import type { FileSpec } from "./writers/job.js";

const TABLES_MAX = 20;
const CELLS_MAX = { xlsx: 1_000_000, docx: 10_000 };
const COLUMNS_MAX = { xlsx: 1000, docx: 63 }; // Word's own limit.
const CELL_LENGTH_MAX = 32_767; // Excel's own limit.
const MARKDOWN_LENGTH_MAX = 200_000;
const NAME_LENGTH_MAX = 80;
const JOB = { memoryMB: 1024, timeoutMs: 30_000 };
const JOB_MODULE = join(PACKAGE_DIR, "dist", "features", "exports", "writers", "job.js");

const ALIASES = { title: "name", filename: "name", file_name: "name", content: "markdown" };
const fileName = word.describe("The file's name");
const action: ToolAction = {
  name: (language) => EXPORT_WORDS[language].makingFile,
  subject: ({ name }) => name,
  isProse: true,
};

/** Models often give the rows of a single sheet beside the file's name. */
function withSheets(args: unknown): unknown {
  return isRecord(args) && args.sheets === undefined
    ? { ...args, sheets: [{ ...args, name: undefined }] }
    : args;
}

export const excelTool = defineTool({
  ...COMMON,
  name: "excel_create",
  description: "Makes an Excel file, and posts it in this chat. Values are never formulas.",
  parameters: withAliases(
    ALIASES,
    z.preprocess(
      withSheets,
      z.object({
        name: fileName,
        sheets: z
          .array(withRows({ name: optional(word) }))
          .min(1)
          .max(TABLES_MAX),
      }),
    ),
  ),
  action,
  run: ({ name, sheets }, turn) =>
    postInTurn(turn, async () => {
      const tables = await tablesOf(sheets, "xlsx", turn);
      const names = sheets.map((sheet) => turn.mask(sheet.name ?? ""));
      return postFile(name, { format: "xlsx", tables, names }, turn);
    }),
});

export const wordTool = defineTool({
  ...COMMON,
  name: "word_create",
  description: "Makes a Word file from Markdown, and posts it in this chat.",
  parameters: withAliases(
    ALIASES,
    z.object({
      name: fileName,
      markdown: z.string().trim().min(1).max(MARKDOWN_LENGTH_MAX),
      tables: optional(z.array(withRows({})).max(TABLES_MAX)).describe(
        "Each replaces its line in the Markdown: {{table 1}}, {{table 2}}",
      ),
    }),
  ),
  action,
  run: ({ name, markdown, tables = [] }, turn) =>
    postInTurn(turn, async () =>
      postFile(
        name,
        { format: "docx", markdown: turn.mask(markdown), tables: await tablesOf(tables, "docx", turn) },
        turn,
      ),
    ),
});

async function tablesOf(all: RowsArgs[], format: FileSpec["format"], turn: TurnContext): Promise<Table[]> {
  const tables: Table[] = [];
  let cells = 0;
  for (const args of all) {
    const table = await tableOf(args, turn);
    cells += table.rows.length * table.columns.length;
    if (cells > CELLS_MAX[format] || table.columns.length > COLUMNS_MAX[format])
      throw new ToolError(
        `A .${format} file takes ${CELLS_MAX[format]} cells, and ${COLUMNS_MAX[format]} columns in a table. Filter or group them.`,
      );
    if (table.rows.some((row) => row.some((cell) => cell !== null && cell.length > CELL_LENGTH_MAX)))
      throw new ToolError(`A cell takes at most ${CELL_LENGTH_MAX} characters.`);
    tables.push(table);
  }
  return tables;
}

async function postFile(wantedName: string, spec: FileSpec, turn: TurnContext): Promise<string> {
  const { workspace, feishu, crew, run, signal } = turn;
  const name = `${stemOf(turn.mask(wantedName))}.${spec.format}`;
  const outcome = await workspace.runJob({
    ...JOB,
    module: JOB_MODULE,
    input: spec,
    chat: run.place.chat,
    signal,
  });
  if ("exceeded" in outcome)
    throw new ToolError(`Making the file took too much ${outcome.exceeded}. Make it smaller.`);
  const written = outcome.result as Uint8Array | { error: string };
  if ("error" in written) throw new ToolError(written.error);

  const upload = await retryFeishuCall(() => feishu.upload(name, written), turn);
  if (!upload.ok)
    throw new ToolError(noteInAnswer(EXPORT_WORDS[crew.language].unsent(name, causeOf(upload, turn)), turn));
  turn.observe({ kind: "changed", text: name });
  turn.post(upload.value);
  const counts = spec.tables.map(({ rows }) => rows.length).join(", ");
  return [
    ...unseenNotes(
      spec.tables.flatMap(({ notes }) => notes),
      turn,
    ),
    `${name} is being posted in the chat.${counts && ` Rows in its tables: ${counts}.`}`,
  ].join("\n");
}

/** A name that every system can save, without its extension. */
function stemOf(name: string): string {
  const stem = name.replace(/\.(?:xlsx?|docx?|csv|md)$/i, "").replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, " ");
  return oneLine(stem.replace(/^[.\s]+/, ""), NAME_LENGTH_MAX) || "file";
}
