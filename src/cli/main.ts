#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError, Option } from "commander";
import { FEATURES } from "../features/index.js";
import { parseCount } from "../runtime/extensions/cli.js";
import { EXIT_BAD_INPUT } from "../support/command-error.js";
import { PACKAGE_DIR } from "../support/package.js";
import { addConsole } from "./console/command.js";
import { crewDir } from "./crew-dir.js";
import { loadCrew } from "./crew.js";
import { addDoctor } from "./doctor/command.js";
import { addEval } from "./eval/command.js";
import { explainError } from "./explain-error.js";
import { addInit } from "./init/command.js";

const { version } = JSON.parse(readFileSync(join(PACKAGE_DIR, "package.json"), "utf8")) as {
  version: string;
};

const program = new Command("feishu-crew")
  .description("A crew of AI bots for Feishu (Lark) groups.")
  .version(version)
  .option("--dir <dir>", "the crew's folder (default: CREW_HOME, or the current one)")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

const dir = (): string => crewDir(program.opts<{ dir?: string }>().dir);

const sayOption = new Option("--say <text>", "post one message, print the chat until its run ends, and exit");
const crewOption = new Option("--crew <kind>", "play this built-in crew in place of the folder's").choices([
  "office",
]);
const languageOption = new Option("--language <code>", "with --crew: its language").choices(["zh", "en"]);
const waitOption = new Option("--wait <seconds>", "how long to wait for the bots to connect")
  .argParser(parseCount)
  .default(30);

// Each command loads its own module, so that a bot's process holds neither pm2 nor the emulator.
addInit(program, dir);
addDoctor(program, dir);
addConsole(program, dir);

program
  .command("playground")
  .description("chat with the crew in this terminal, against a local Feishu")
  .addOption(sayOption)
  .addOption(crewOption)
  .addOption(languageOption)
  .action(async (options) => (await import("./playground.js")).playground(dir(), options));

addEval(program, dir);

program
  .command("start")
  .description("start every bot that has credentials, under pm2")
  .addOption(waitOption)
  .action(async (options) => (await import("./pm2/commands.js")).start(dir(), options));

program
  .command("restart")
  .description("check the configuration, then stop the crew and start it anew")
  .addOption(waitOption)
  .action(async (options) => (await import("./pm2/commands.js")).restart(dir(), options));

program
  .command("stop")
  .description("stop the crew and remove it from pm2")
  .action(async () => (await import("./pm2/commands.js")).stop(dir()));

program
  .command("pm2 [args...]")
  .description("run the pm2 that comes with this package, as in `feishu-crew pm2 save`")
  .action(async (args) => (await import("./pm2/pass-through.js")).runPm2(args));

program
  .command("logs [id]")
  .description("print the latest log lines of every bot, or of one")
  .option("-n, --lines <count>", "how many lines", parseCount, 50)
  .option("-f, --follow", "go on printing new lines")
  .option("--json", "print the lines as they were logged")
  .action(async (id, options) => (await import("./logs.js")).logs(dir(), id, options));

program
  .command("status")
  .description("show each bot's process and connection, the live runs, and damaged data")
  .option("--json", "print JSON")
  .action(async (options) => (await import("./status.js")).status(dir(), options));

program
  .command("runs [id]")
  .description("list live and past runs, or show one in full")
  .option("--limit <count>", "how many runs to list", parseCount, 20)
  .option("--all", "also list internal runs, such as greetings and notices")
  .option("--json", "print JSON")
  .action(async (id, options) => (await import("./runs.js")).runs(dir(), id, options));

for (const feature of FEATURES)
  feature.addSubcommands?.(program, () => loadCrew(dir(), process.env), FEATURES);

program
  .command("delete-chat <id>")
  .description("delete all that the crew keeps of one chat")
  .option("--yes", "do not ask first")
  .action(async (id, options) => (await import("./delete-chat.js")).deleteChatCommand(dir(), id, options));

program
  .command("migrate")
  .description("copy the data folder into the database of CREW_DATABASE_URL, and verify it")
  .action(async () => (await import("./migrate.js")).migrate(dir()));

program
  .command("bot <id>")
  .description("run one bot in the foreground")
  .addOption(new Option("--from-parent", "take the crew from the parent process").hideHelp())
  .action(async (id, options) => (await import("./bot.js")).bot(dir(), id, options));

program
  .command("launch", { hidden: true })
  .description("what `npm start` runs: `start` with Feishu credentials, else the playground")
  .addOption(sayOption)
  .addOption(crewOption)
  .addOption(languageOption)
  .addOption(waitOption)
  .action(async (options) => (await import("./launch.js")).launch(dir(), options));

// EPIPE means that the reader, such as `head`, has closed the pipe.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  // Without the `--`, commander would take pm2's flags, such as --help, for its own.
  const args = process.argv.slice(2);
  const pm2At = args[0] === "--dir" ? 2 : Number(args[0]?.startsWith("--dir=") === true);
  await program.parseAsync(args[pm2At] === "pm2" ? args.toSpliced(pm2At + 1, 0, "--") : args, {
    from: "user",
  });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  } else {
    const { message, exitCode } = explainError(error);
    console.error(message);
    process.exitCode = exitCode;
  }
}
// Exit explicitly, since libraries leave timers and sockets open, but only after the output is flushed.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
