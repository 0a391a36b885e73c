import { literalMarkdown, markdownTable } from "../../protocol/markdown/table.js";
import type { StatsView } from "../../runtime/extensions/stats-types.js";
import { indent, table } from "../../support/terminal.js";

export function terminalText({ caption, warnings, sections }: StatsView): string {
  return [
    [caption, ...warnings].join("\n"),
    ...sections.map(({ title, notes, tables }) => {
      const blocks = [notes.join("\n"), ...tables.map(table)].filter(Boolean);
      return `${title}\n${indent(blocks.join("\n\n"))}`;
    }),
  ].join("\n\n");
}

export function chatText({ caption, warnings, sections }: StatsView): string {
  return [
    literalMarkdown(caption),
    ...warnings.map((warning) => `⚠️ ${literalMarkdown(warning)}`),
    ...sections.flatMap(({ title, notes, tables }) => [
      `**${literalMarkdown(title)}**`,
      ...notes.map(literalMarkdown),
      ...tables.map((rows) => markdownTable(rows, [])),
    ]),
  ].join("\n\n");
}
