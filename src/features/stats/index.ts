import { InvalidArgumentError } from "commander";
import type { Feature } from "../../runtime/feature.js";
import { statsCommand } from "./command.js";
import { DAYS_DEFAULT, DAYS_MAX, parseDays } from "./period.js";

function daysOption(text: string): number {
  const days = parseDays(text);
  if (days === undefined) throw new InvalidArgumentError(`Give a whole number from 1 to ${DAYS_MAX}.`);
  return days;
}

/** Shows the figures of a period, in the terminal, a chat and the console. Other features add sections with `statsSource`. */
export const stats: Feature = {
  name: "stats",
  commands: [statsCommand],
  addSubcommands(program, loadCrew, features) {
    program
      .command("stats")
      .description("show how requests went, and what was spent")
      .option("--days <count>", "this many calendar days, ending today", daysOption, DAYS_DEFAULT)
      .option("--chat <id>", "only this chat")
      .option("--json", "print JSON")
      .action(async (options) => (await import("./cli.js")).printStats(loadCrew(), features, options));
  },
  consoleRoutes: async (context) => [(await import("./console.js")).statsRoute(context)],
};
