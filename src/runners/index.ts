import { runCommand } from "./command.js";
import { type ModelParts, runModel } from "./model.js";
import type { Runner } from "./runner.js";

/** Gives each task to the runner of its kind. */
export function runnerOf(parts: ModelParts): Runner {
  return (job) => (job.task.command ? runCommand(job.task.command, job, parts) : runModel(job, parts));
}
