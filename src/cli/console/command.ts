import { type Command, InvalidArgumentError } from "commander";

export function addConsole(program: Command, dir: () => string): void {
  program
    .command("console")
    .description("serve the web console, and print its link")
    .option("--port <port>", "where to listen, or 0 for any free port (default: console.port)", port)
    .option("--link", "only print the link, for a console that is running")
    .option("--quiet", "leave the token out of the output, since that is logged")
    .action(async (options) => (await import("./serve.js")).serve(dir(), options));
}

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a port, 0 to 65535.");
  return Number(text);
}
