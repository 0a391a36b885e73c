import { z } from "zod";
import { CHART_TYPES } from "../../core/schemas/chart.js";
import { fitsCard } from "../../feishu/cards/json.js";
import { ToolError } from "../../model/turn.js";
import { chartCard } from "../../runtime/delivery/chart-card.js";
import { defineTool } from "../../runtime/feature.js";
import { postInTurn } from "../../runtime/turn/post-in-turn.js";
import { unseenNotes } from "../../runtime/turn/query.js";
import { withRows } from "../../runtime/turn/rows.js";
import { word } from "../../runtime/turn/tools/parameters.js";
import { oneLine } from "../../support/text.js";
import { chartOf, TOO_MANY_FIGURES } from "./chart.js";
import { tableOf } from "./rows.js";
import { COMMON } from "./tool-parts.js";
import { EXPORT_WORDS } from "./words.js";

const TITLE_LENGTH_MAX = 100;

export const chartTool = defineTool({
  ...COMMON,
  name: "chart_create",
  description:
    "Posts a chart in this chat, and gives its figures. The first column has the labels, in order, and each further one is a series of numbers.",
  parameters: withRows({ type: z.enum(CHART_TYPES), title: word.describe("With the unit") }),
  action: {
    name: (language) => EXPORT_WORDS[language].makingChart,
    subject: ({ title }) => title,
    isProse: true,
  },
  run: (args, turn) =>
    postInTurn(turn, async () => {
      const title = oneLine(turn.mask(args.title), TITLE_LENGTH_MAX);
      const rows = await tableOf(args, turn);
      const { chart, table } = chartOf(args.type, title, rows);
      if (!fitsCard(chartCard(title, chart))) throw new ToolError(TOO_MANY_FIGURES);
      const { cards } = turn.crew;
      turn.post({
        kind: "chart",
        title,
        chart: cards ? await turn.storeText(JSON.stringify(chart)) : undefined,
        table: await turn.storeText(table),
      });
      const what = cards ? "The chart is" : "Cards are off, so in place of a chart this table is";
      return [...unseenNotes(rows.notes, turn), `${what} being posted in the chat.`, table].join("\n");
    }),
});
