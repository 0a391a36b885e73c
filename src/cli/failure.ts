import { printable } from "./terminal.js";

/** An operator has to change something first, so pm2 does not restart after it. */
export const EXIT_MISTAKE = 2;
/** Another process runs the bot. pm2 does not restart after it either. */
export const EXIT_OCCUPIED = 3;

/** Ends a command with a message for its user, and no stack. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

/** What to tell the user about an error that ended a command. Only a bug gets a stack. */
export async function explain(error: unknown): Promise<{ message: string; exitCode: number }> {
  const { ConfigError } = await import("../config/error.js");
  const { DatabaseError, NewerFormatError } = await import("../store/store.js");
  if (!(error instanceof Error)) return { message: printable(String(error)), exitCode: 1 };
  const message = printable(error.message);
  if (error instanceof Failure) return { message, exitCode: error.exitCode };
  if (error instanceof ConfigError || error instanceof NewerFormatError)
    return { message, exitCode: EXIT_MISTAKE };
  const explained = "syscall" in error || error instanceof DatabaseError;
  return { message: explained ? message : printable(error.stack ?? message), exitCode: 1 };
}
