import type { Crew } from "../../config/crew.js";
import type { Log } from "../../support/log.js";
import { trackChanges } from "../files/track-changes.js";
import type { CommandResult } from "../results.js";
import type { Shell } from "../workspace.js";
import type { Resolve } from "./network/policy.js";
import { Sandbox } from "./sandbox.js";
import { Slots } from "./slots.js";

export function openShell(
  crew: Crew,
  { log, env = process.env, resolve }: { log: Log; env?: NodeJS.ProcessEnv; resolve?: Resolve },
): Shell {
  const sandbox = new Sandbox(crew, env, resolve);
  const slots = new Slots(crew.limits.concurrentCommands);
  void sandbox.refusal().then((refusal) => {
    if (!crew.sandbox) log.warn("The sandbox is off: a command can do all that this user can.");
    else if (refusal === undefined) log.info("The sandbox works.");
    else log.warn(refusal.en);
  });
  return {
    run: (command) =>
      slots.hold(
        command.signal,
        async () => {
          const run = (): Promise<CommandResult> => sandbox.run(command);
          return command.tracksChanges ? trackChanges(command.folder, command.signal, run) : run();
        },
        command.user,
      ),
    start: (program) => sandbox.start(program),
    withSlot: (signal, work, user) => slots.hold(signal, work, user),
  };
}
