import { z } from "zod";
import { defineCommand } from "../../runtime/feature.js";
import { DAYS_DEFAULT, parseDays } from "./period.js";
import { STATS_WORDS } from "./words.js";

/** `/stats`, or `/stats 7`: the figures of the chat that it is sent in. */
export const statsCommand = defineCommand({
  name: "stats",
  args: z.object({ days: z.string().optional() }),
  parse: ({ slash }) =>
    slash?.name === "stats" ? { args: { days: slash.args.join(" ") || undefined } } : undefined,
  help: ({ crew }) => STATS_WORDS[crew.language].help,
  async run(args, { runtime, crew: { language }, run }) {
    const days = args.days === undefined ? DAYS_DEFAULT : parseDays(args.days);
    if (days === undefined) return STATS_WORDS[language].usage;
    const [{ statsOf }, { chatText }] = await Promise.all([import("./report.js"), import("./text.js")]);
    return chatText(await statsOf(runtime, { days, chat: run.place.chat, language, isBrief: true }));
  },
});
