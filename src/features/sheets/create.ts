import { z } from "zod";
import type { Outcome } from "../../feishu/port.js";
import { ToolError } from "../../model/turn.js";
import { recordMade } from "../../runtime/access/posted-links.js";
import { defineTool, type TurnContext } from "../../runtime/feature.js";
import { causeOf, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { type RowsArgs, withRows } from "../../runtime/turn/rows.js";
import { recordSource } from "../../runtime/turn/source-record.js";
import { openWriteRecord } from "../../runtime/turn/write-record.js";
import { oneLine } from "../../support/text.js";
import { appendOnce } from "./append.js";
import { type Input, inputOf } from "./new-rows.js";
import { openSpreadsheet } from "./spreadsheet/book.js";
import { WRITING } from "./tool-parts.js";
import { SHEET_WORDS } from "./words.js";

const TITLE_LENGTH_MAX = 255; // Feishu's own limit.

const madeSchema = z.object({ token: z.string(), url: z.string() });

export const sheetCreateTool = defineTool({
  ...WRITING,
  name: "sheet_create",
  description:
    "Makes a Feishu sheet, shares it with this chat, and gives its link. Values are never formulas.",
  parameters: withRows({ title: z.string().trim().min(1) }, { name: "title" }),
  action: { name: (language) => SHEET_WORDS[language].making, subject: ({ title }) => title, isProse: true },
  approval: "never",
  run: create,
});

async function create(args: RowsArgs & { title: string }, turn: TurnContext): Promise<string> {
  const { feishu, crew, run, signal } = turn;
  const drive = feishu.drive("app", signal);
  const valueOf = <T>(outcome: Outcome<T>): T => {
    if (outcome.ok) return outcome.value;
    const note = noteInAnswer(SHEET_WORDS[crew.language].notMade(causeOf(outcome, turn)), turn);
    throw new ToolError(`${note}\nGive the table in your answer instead.`);
  };
  // Only the app that made a sheet can finish it.
  const record = await openWriteRecord(["create", turn.task.host, args], madeSchema, turn);
  let made = record.progress;
  let input: Input | undefined;
  if (made === undefined) {
    // Checked first, so that bad rows leave no empty sheet behind.
    input = await inputOf(args, turn);
    if (!input.columns && input.rows.flat().join("").trim() === "")
      throw new ToolError("Give columns and rows, or a query.");
    made = valueOf(await drive.createSpreadsheet(oneLine(turn.mask(args.title), TITLE_LENGTH_MAX)));
    await record.save(made);
  }
  const { token, url } = made;
  const file = { type: "sheet", token };

  // Shared before it is filled, so that a later failure leaves a partial sheet that people can open.
  valueOf(
    await drive.share(file, run.place.direct ? { unionId: run.requester.unionId } : { chat: run.place.chat }),
  );
  await recordMade(token, turn);
  await recordSource(turn, { made: url });
  turn.observe({ kind: "changed", text: url });
  const [tab] = (await openSpreadsheet({ as: "app", drive, file, right: "write", turn })).tabs;
  if (tab === undefined) throw new ToolError(`The new sheet ${url} has no tab.`);
  const added = await appendOnce(token, await tab.open(), async () => input ?? inputOf(args, turn), turn);
  return `Made and shared. Give this link in your answer: ${url}\nThe header counts as a row. ${added}`;
}
