import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";
import type { Posted } from "../../emulator/feishu/index.js";
import { indent, printable, styled } from "../terminal.js";

const COLOURS = ["cyan", "green", "yellow", "magenta", "blue", "red"] as const;

/** The chat in a terminal: messages appear above the line that is being typed. */
export class Screen {
  /** Whether a person is typing, and watching. */
  readonly interactive = process.stdin.isTTY && process.stdout.isTTY;
  #prompt: Interface | undefined;

  constructor(private readonly botNames: string[]) {}

  /** The lines typed or piped in, until the input ends. */
  async *lines(onInterrupt: () => void): AsyncGenerator<string> {
    const output = this.interactive ? process.stdout : undefined;
    const input = createInterface({ input: process.stdin, output, prompt: styled("bold", "> ") });
    input.on("SIGINT", onInterrupt).on("close", () => this.close());
    if (this.interactive) this.#prompt = input;
    this.#prompt?.prompt();
    for await (const line of input) {
      this.#prompt?.prompt(true);
      if (line.trim() !== "") yield line.trim();
    }
  }

  message({ sender, fromBot, mentions, text }: Posted): void {
    if (!fromBot && this.#prompt) return this.#write(""); // It stands there as typed.
    const colour = COLOURS[this.botNames.indexOf(sender.name) % COLOURS.length];
    const names = mentions.map(({ name }) => `@${name}`).join(" ");
    const head = styled(colour ? ["bold", colour] : "bold", sender.name);
    const body = text.startsWith(names) ? text.slice(names.length).trimStart() : text;
    this.#write(`${head}${names && styled("dim", ` → ${names}`)}\n${indent(printable(body))}\n`);
  }

  note(text: string): void {
    this.#write(`${styled("dim", text)}\n`);
  }

  close(): void {
    const prompt = this.#prompt;
    if (prompt === undefined) return;
    this.#erase();
    this.#prompt = undefined;
    prompt.close();
  }

  #write(text: string): void {
    const rows = this.#erase();
    // readline goes up by the rows that it had drawn before it draws them again.
    process.stdout.write(`${text}\n${"\n".repeat(rows)}`);
    this.#prompt?.prompt(true);
  }

  /** Clears the prompt, and returns how many rows above the cursor it began. */
  #erase(): number {
    if (this.#prompt === undefined) return 0;
    const { rows } = this.#prompt.getCursorPos();
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }
}
