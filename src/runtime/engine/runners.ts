import type { Step } from "../../core/events.js";
import { contactOf } from "../../core/state.js";
import { BilingualError } from "../../support/language.js";
import { commandOf, textReport } from "../commands.js";
import type { TurnContext } from "../feature.js";
import { runModel } from "../turn/model-runner.js";
import { spendingRefusal } from "../turn/spending.js";
import { ruleNoteOf } from "../wording/wording.js";

/** Works on a task until it has a report, or something to wait for. */
export async function runTask(turn: TurnContext): Promise<Step> {
  const { executor } = turn.task;
  if (executor.kind === "command" || executor.kind === "job") return runCommand(executor, turn);
  const runner = turn.runtime.features.find((feature) => feature.runner?.claims(turn))?.runner;
  // The model loop is checked at each call, and a runner at each save. That is too late for a runner's start.
  const isOverheard = turn.task.via === "request" && contactOf(turn.run) === "overheard";
  const reason = turn.task.attempt === 1 && (runner || isOverheard) ? await spendingRefusal(turn) : undefined;
  // An overheard message may not be for the crew, so its refusal is only logged.
  if (reason && isOverheard) return { tokens: 0, report: { status: "done" }, log: [ruleNoteOf(reason)] };
  if (reason) return { tokens: 0, report: { status: "failed", reason } };
  return runner ? runner.run(turn) : runModel(turn);
}

async function runCommand({ name, args }: { name: string; args: unknown }, turn: TurnContext): Promise<Step> {
  const { crew, run, task, wording } = turn;
  const command = commandOf(task, turn.runtime);
  if (command === undefined)
    throw new BilingualError({
      zh: `当前版本没有「${name}」这个命令`,
      en: `this version has no command "${name}"`,
    });
  const asker = run.requester.unionId;
  if (command.adminsOnly && !crew.admins.includes(asker))
    return textReport(command.isJob ? "failed" : "done", wording.words.adminsOnly(asker), turn);
  const outcome = await command.run(command.args.parse(args), turn);
  return typeof outcome === "object" ? outcome : textReport("done", outcome, turn);
}
