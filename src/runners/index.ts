import { isFlow } from "../run/state.js";
import { runCommand } from "./command.js";
import { runFlow } from "./flow.js";
import { runModel } from "./model.js";
import type { Runner, RunnerParts } from "./runner.js";

/** Gives each task to the runner of its kind. */
export function runnerOf(parts: RunnerParts): Runner {
  return (job) => {
    const { command } = job.task;
    if (command === undefined) return runModel(job, parts);
    return isFlow(command) ? runFlow(command, job, parts) : runCommand(command, job, parts);
  };
}
