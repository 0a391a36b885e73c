import { type Area, type Block, columnOf, type SheetValue } from "../../../feishu/docs/spreadsheet.js";
import { ToolError } from "../../../model/turn.js";
import { causeOf, noteInAnswer } from "../../../runtime/turn/answer-notes.js";
import { unknownOutcome } from "../../../runtime/turn/write-record.js";
import { sleep } from "../../../support/clock.js";
import { errorFor, written } from "../opened.js";
import type { AppendGuard, Checkpoint, NewRow, Table } from "../table.js";
import { comparable, parseDate, serialOf, textOf } from "../values.js";
import { SHEET_WORDS } from "../words.js";
import type { Grid } from "./grid.js";

export const COLUMNS_MAX = 100; // Feishu's limit for one write.
const SENDS_MAX = 3;
const SETTLE_MS = 500; // For a request that is still on its way after its connection broke.
const LOOK_BACK_ROWS = 100; // Rows above may have been deleted since a checkpoint.
const TOTAL = /^(?:合\s*计|总\s*计|小\s*计|(?:grand |sub)?total)\s*[:：]?$/i;

export async function writeCells(grid: Grid, cells: Parameters<Table["write"]>[0]): Promise<void> {
  const blocks = cells.map(({ row, column, sent }) =>
    blockAt(Number(row), columnOf(column), [[valueOf(sent)]]),
  );
  await written(grid.calls.write(grid.tab.id, blocks.map(withSerials)), grid.opened);
  await formatDates(grid, blocks);
}

/**
 * Adds rows below the last one, and gives the number of the first. Feishu has no idempotency key for this, so the
 * sheet's state is saved first. After a crash or a lost answer, the sheet itself then shows whether the rows arrived.
 */
export async function appendRows(grid: Grid, rows: NewRow[], guard: AppendGuard): Promise<number> {
  const { turn } = grid.opened;
  const { left, values } = matrixOf(rows);
  const finish = async (top: number): Promise<number> => {
    await formatDates(grid, [blockAt(top, left, values)]);
    return top;
  };
  let { checkpoint } = guard;
  let lastFault = "";
  for (let sends = 0; ; sends++) {
    await grid.refresh();
    const last = await grid.lastRow();
    const lastRow = last?.position ?? 0;
    if (checkpoint) {
      const copies = await findCopies(grid, left, values, checkpoint);
      if (copies.length > checkpoint.copies) return finish(copies.at(-1) ?? 0);
      if (lastRow >= checkpoint.lastRow + values.length) {
        await guard.save(undefined);
        throw unknownOutcome("The sheet has new rows, and they are not exactly these.");
      }
    }
    if (sends === SENDS_MAX)
      throw new ToolError(noteInAnswer(SHEET_WORDS[turn.crew.language].notAdded(lastFault), turn));
    checkpoint = { lastRow, copies: (await findCopies(grid, left, values, { lastRow })).length };
    await guard.save(checkpoint);

    // Feishu looks down from here for a blank cell. Starting on a filled one keeps the range's start inside the grid.
    const start = (last?.cells[left - 1] ?? null) === null ? lastRow + 1 : lastRow;
    const sent = await grid.calls.append(grid.tab.id, withSerials(blockAt(start, left, values)));
    if (sent.ok) {
      if (last?.cells.some((cell) => TOTAL.test(textOf(cell).trim())))
        noteInAnswer(SHEET_WORDS[turn.crew.language].belowTotal(grid.tab.name, lastRow), turn);
      return finish(sent.value);
    }
    if (sent.next !== "retry") {
      await guard.save(undefined);
      throw await errorFor(sent, grid.opened);
    }
    lastFault = sent.detail[turn.crew.language];
    await sleep(turn.clock, SETTLE_MS, turn.signal);
  }
}

function matrixOf(rows: readonly NewRow[]): { left: number; values: SheetValue[][] } {
  const columns = [...new Set(rows.flatMap(Object.keys))].map(columnOf);
  const left = Math.min(...columns);
  const width = Math.max(...columns) - left + 1;
  if (width > COLUMNS_MAX) throw new ToolError(`Feishu writes at most ${COLUMNS_MAX} columns at once.`);
  const values = rows.map((row) => {
    const cells = Array.from<SheetValue>({ length: width }).fill(null);
    for (const [column, sent] of Object.entries(row)) cells[columnOf(column) - left] = valueOf(sent);
    return cells;
  });
  return { left, values };
}

/** The first rows of the places, near or below a checkpoint's last row, where the sheet holds these values. */
async function findCopies(
  grid: Grid,
  left: number,
  values: readonly SheetValue[][],
  { lastRow }: Pick<Checkpoint, "lastRow">,
): Promise<number[]> {
  const width = values[0]?.length ?? 0;
  const keyOf = (cells: readonly SheetValue[]): string =>
    JSON.stringify(Array.from({ length: width }, (_, at) => comparable(cells[at])));
  const held = new Map<number, string>();
  for await (const { position, cells } of grid.rowsFrom(Math.max(lastRow - LOOK_BACK_ROWS, 1)))
    held.set(position, keyOf(cells.slice(left - 1)));
  const wanted = values.map(keyOf);
  return [...held.keys()].filter((top) => wanted.every((key, at) => held.get(top + at) === key));
}

/** A date is written as a number, and shows as one until its cell has a date's format. */
async function formatDates(grid: Grid, blocks: readonly Block[]): Promise<void> {
  const runs: { area: Area; hasTime: boolean }[] = [];
  for (const { area, values } of blocks) {
    for (let column = area.left; column <= area.right; column++) {
      for (const [at, cells] of values.entries()) {
        const date = parseDate(textOf(cells[column - area.left]));
        if (date === undefined) continue;
        const [row, hasTime, run] = [area.top + at, date.time !== undefined, runs.at(-1)];
        if (run?.area.left === column && run.area.bottom === row - 1 && run.hasTime === hasTime)
          run.area.bottom = row;
        else runs.push({ area: { top: row, bottom: row, left: column, right: column }, hasTime });
      }
    }
  }
  if (runs.length === 0) return;
  const { turn } = grid.opened;
  const formatted = await grid.calls.formatDates(grid.tab.id, runs);
  if (!formatted.ok)
    noteInAnswer(SHEET_WORDS[turn.crew.language].datesUnformatted(causeOf(formatted, turn)), turn);
}

function withSerials({ area, values }: Block): Block {
  const withSerial = (value: SheetValue): SheetValue => {
    const date = parseDate(textOf(value));
    return date ? serialOf(date) : value;
  };
  return { area, values: values.map((cells) => cells.map(withSerial)) };
}

function blockAt(top: number, left: number, values: SheetValue[][]): Block {
  return {
    area: { top, left, bottom: top + values.length - 1, right: left + (values[0]?.length ?? 1) - 1 },
    values,
  };
}

/** Never an object, which Feishu could take for a formula or a mention. */
function valueOf(sent: unknown): SheetValue {
  return typeof sent === "number" || typeof sent === "string" ? sent : null;
}
