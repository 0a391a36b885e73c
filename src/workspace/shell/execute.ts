import { systemClock as clock, within } from "../../support/clock.js";
import type { Bilingual, Language } from "../../support/language.js";
import { maskOf } from "../../support/secrets.js";
import type { CommandResult } from "../results.js";
import { limitsIn } from "./limits/limits.js";
import { Output, OUTPUT_KEPT, OUTPUT_SHOWN } from "./output.js";
import type { Plan } from "./plan.js";
import { sandboxNote, type StartOptions, startPlan } from "./start.js";

const DRAIN_MS_MAX = 2000; // Without a sandbox, a process that left its group can hold the pipe forever.

interface Options extends Pick<StartOptions, "secrets" | "size" | "resolve"> {
  timeoutMs: number;
  keepsOutput?: boolean;
  language?: Language;
  signal?: AbortSignal;
}

/** Runs a plan to its end. The sandbox's notes follow the output. */
export async function execute(
  plan: Plan,
  { timeoutMs, signal, keepsOutput, language = "en", ...options }: Options,
): Promise<CommandResult> {
  signal?.throwIfAborted();
  const notes: Bilingual[] = [];
  const program = await startPlan(plan, { ...options, piped: false, onNote: (note) => notes.push(note) });
  const output = new Output(options.secrets, keepsOutput ? OUTPUT_KEPT : OUTPUT_SHOWN);
  program.stdout.setEncoding("utf8").on("data", (text: string) => output.add(text));
  const drained = new Promise((resolve) => program.stdout.once("close", resolve));

  let timedOut = false;
  const kill = (): void => program.kill();
  const cancel = clock.after(timeoutMs, () => {
    timedOut = true;
    kill();
  });
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();
  const exitCode = await program.exited;
  cancel();
  signal?.removeEventListener("abort", kill);
  await within(clock, DRAIN_MS_MAX, drained);
  program.stdout.destroy();

  signal?.throwIfAborted();
  const printed = output.text();
  notes.push(...limitsIn(plan.limits, exitCode, printed).map(sandboxNote));
  const lines = notes.map((note) => note[language]);
  return {
    exitCode: timedOut ? undefined : exitCode,
    output:
      notes.length === 0
        ? printed
        : maskOf(options.secrets)([printed.trimEnd() || [], lines].flat().join("\n")),
    timedOut,
  };
}
