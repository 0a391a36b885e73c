import { z } from "zod";
import { ToolError } from "../../model/turn.js";
import { marked } from "../../protocol/markup.js";
import { defineTool, type TurnContext } from "../../runtime/feature.js";
import { noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { unseenNotes } from "../../runtime/turn/query.js";
import { withRows } from "../../runtime/turn/rows.js";
import { hashOf, openWriteRecord } from "../../runtime/turn/write-record.js";
import { type Input, inputOf, newRowsOf } from "./new-rows.js";
import { chooseTab, openBook } from "./open.js";
import { checkpointSchema, type NewRow, type Table } from "./table.js";
import { fileIn, target, TARGET_ALIASES, WRITING } from "./tool-parts.js";
import { SHEET_WORDS } from "./words.js";

const BATCH_ROWS = 1000; // A base takes no more in one call.
const BATCH_LENGTH = 1_000_000;

const storedSchema = z.object({
  rows: z.array(z.record(z.string(), z.unknown())),
  notes: z.array(z.object({ table: z.string(), text: z.string() })),
});
const progressSchema = z.object({
  /** Where the rows are stored. A query could give others the second time, as when it reads the same sheet. */
  stored: z.object({ run: z.string(), key: z.string() }),
  added: z.number(),
  firstRow: z.number().optional(),
  checkpoint: checkpointSchema.optional(),
});

export const sheetAppendTool = defineTool({
  ...WRITING,
  name: "sheet_append",
  description:
    "Adds rows at the end of a Feishu sheet or base. Values are never formulas. Write dates as YYYY-MM-DD.",
  parameters: withRows(target, TARGET_ALIASES),
  action: { name: (language) => SHEET_WORDS[language].appending, subject: fileIn },
  approval: "never",
  async run({ url, tab, ...rows }, turn) {
    const book = await openBook(url, "write", turn);
    const chosen = chooseTab(book, tab, "write");
    const result = await appendOnce(
      [book.token, chosen.id, rows],
      await chosen.open(),
      () => inputOf(rows, turn),
      turn,
    );
    turn.observe({ kind: "changed", text: book.url });
    return result;
  },
});

/** Adds the rows once in this run, however often it is called with the same `subject`. Gives the model's result. */
export async function appendOnce(
  subject: unknown,
  table: Table,
  getInput: () => Promise<Input>,
  turn: TurnContext,
): Promise<string> {
  const record = await openWriteRecord(["append", subject], progressSchema, turn);
  let progress = record.progress ?? { stored: await storeRows(await getInput(), table, turn), added: 0 };
  const save = (change: Partial<typeof progress>): Promise<void> =>
    record.save((progress = { ...progress, ...change }));
  const { rows, notes } = storedSchema.parse(await turn.store.get(progress.stored.run, progress.stored.key));
  const wasDone = progress.added === rows.length;
  if (record.progress === undefined) await save({});

  while (progress.added < rows.length) {
    const { added, checkpoint, firstRow } = progress;
    const batch = batchOf(rows.slice(added));
    const guard = {
      key: hashOf([record.key, added]),
      checkpoint,
      save: (next: typeof checkpoint) => save({ checkpoint: next }),
    };
    const top = await table.append(batch, guard).catch((error: unknown) => {
      if (added === 0 || !(error instanceof ToolError)) throw error;
      const note = noteInAnswer(SHEET_WORDS[turn.crew.language].partlyAdded(added, rows.length), turn);
      throw new ToolError(`${error.message}\n${note}\nThe very same call adds only the rest.`);
    });
    await save({ added: added + batch.length, firstRow: firstRow ?? top, checkpoint: undefined });
  }

  const unseen = unseenNotes(notes, turn);
  const what = `${rows.length} rows${progress.firstRow === undefined ? "" : `, from row ${progress.firstRow} on`}`;
  return [
    wasDone ? `This request has added these ${what}. They were not added a second time.` : `Added ${what}.`,
    ...(unseen.length > 0 ? [marked("tool-result", { tool: "sql" }, unseen.join("\n"))] : []),
  ].join("\n");
}

async function storeRows(
  input: Input,
  table: Table,
  turn: TurnContext,
): Promise<{ run: string; key: string }> {
  return {
    run: turn.run.id,
    key: await turn.storeValue({ rows: await newRowsOf(input, table), notes: input.notes }),
  };
}

function batchOf(rows: NewRow[]): NewRow[] {
  let length = 0;
  const end = rows.findIndex(
    (row, at) => (length += JSON.stringify(row).length) > BATCH_LENGTH || at === BATCH_ROWS,
  );
  return end < 0 ? rows : rows.slice(0, Math.max(end, 1));
}
