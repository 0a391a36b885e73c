import { type Command, InvalidArgumentError } from "commander";

function chatId(text: string): string {
  if (/^oc_[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError("A chat's id starts with oc_. `feishu-crew doctor` lists the bots' groups.");
}

export function addDoctor(program: Command, dir: () => string): void {
  program
    .command("doctor")
    .description("check the crew against Feishu, the model and this machine")
    .option("--chat <id>", "also have the bots @ each other in this group", chatId)
    .option("--json", "print JSON")
    .action(async (options) => (await import("./index.js")).doctor(dir(), options));
}
