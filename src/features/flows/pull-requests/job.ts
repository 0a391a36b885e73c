import { z } from "zod";
import { mayUseWorkspace } from "../../../config/rights.js";
import type { Step, TaskSpec } from "../../../core/events.js";
import type { Report } from "../../../core/report.js";
import { taskOf } from "../../../core/state.js";
import { ForgeError } from "../../../forge/forge.js";
import { textReport } from "../../../runtime/commands.js";
import type { TurnContext } from "../../../runtime/feature.js";
import { requestApproval, verdictOn } from "../../../runtime/turn/admin-approval.js";
import { explainInChat } from "../../../support/explain-in-chat.js";
import { WorkspaceError } from "../../../workspace/workspace.js";
import { FLOW_WORDS } from "../words/index.js";
import { PULL_WORDS, type PullWords } from "./words/index.js";

const savedStepSchema = z.object({ name: z.string(), result: z.unknown().optional() });

/** A job's final answer. `next` is the command of its button. */
export interface Answer {
  status: "done" | "failed";
  paragraphs: (string | false | undefined)[];
  next?: string;
}

/** Thrown anywhere in a job, it ends the job as failed. Its message is for the chat. */
export class JobRefused extends Error {}

/** Thrown to end the attempt with a wait. */
class Waiting extends Error {
  constructor(readonly step: Step) {
    super("the job is waiting");
  }
}

/**
 * A command that saves each of its steps. After a crash or a wait its code runs again from the top, and each step
 * that was saved gives its result again.
 */
export class Job {
  readonly words: PullWords;

  constructor(
    readonly turn: TurnContext,
    private readonly saved: Map<string, unknown>,
  ) {
    this.words = PULL_WORDS[turn.crew.language];
  }

  /** `work` must give plain JSON, and be safe to repeat, since a crash may come before its result is saved. */
  async step<T>(name: string, work: () => Promise<T>): Promise<T> {
    if (this.saved.has(name)) return this.saved.get(name) as T;
    const result = await work();
    const saved = await this.turn.storeValue({ name, result });
    await this.turn.save({ tokens: 0, progressed: true, saved });
    this.saved.set(name, result);
    return result;
  }

  /** Waits for an admin's verdict on `text`. */
  isApproved(name: string, text: string): Promise<boolean> {
    return this.step(name, async () => {
      const verdict = verdictOn(name, this.turn.task);
      if (verdict !== undefined) return verdict;
      const asked = await requestApproval(text, this.turn);
      if ("wait" in asked) throw new Waiting({ tokens: 0, waits: { [name]: asked.wait } });
      return "approved" in asked;
    });
  }

  /** Hands out a task, and waits for its report. `prepare` also gives what the run's tasks need to read. */
  delegate(
    name: string,
    prepare: () => Promise<{ task: TaskSpec } & Pick<Step, "data" | "attachmentText">>,
  ): Promise<Report | undefined> {
    return this.step(name, async () => {
      const wait = this.turn.task.waits[name];
      if (wait?.on === "tasks") return taskOf(this.turn.run, wait.tasks[0] ?? "").report;
      const { task, ...fields } = await prepare();
      throw new Waiting({ ...fields, tokens: 0, waits: { [name]: { on: "tasks", tasks: [task] } } });
    });
  }
}

/** Runs a job until it waits or ends. `footer` gives a last paragraph for its answer, whatever that is. */
export async function runJob(
  turn: TurnContext,
  work: (job: Job) => Promise<Answer>,
  footer?: () => Promise<string | undefined>,
): Promise<Step> {
  const { crew, run, task, store, wording } = turn;
  if (!mayUseWorkspace(crew, run))
    return textReport("failed", wording.words.noWorkspaceHere(run.requester.unionId), turn);
  const values = await Promise.all(task.steps.map((key) => store.get(run.id, key)));
  const saved = values.map((value) => savedStepSchema.parse(value));
  let answer: Answer;
  try {
    answer = await work(new Job(turn, new Map(saved.map(({ name, result }) => [name, result]))));
  } catch (error) {
    if (error instanceof Waiting) return error.step;
    answer = { status: "failed", paragraphs: [failureText(error, turn)] };
  }
  const text = [...answer.paragraphs, await footer?.()].filter(Boolean).join("\n\n");
  return { ...(await textReport(answer.status, text, turn)), next: answer.next };
}

/** Throws again any error that a person cannot act on. */
export function failureText(error: unknown, { crew }: TurnContext): string {
  if (error instanceof JobRefused) return error.message;
  if (error instanceof WorkspaceError || error instanceof ForgeError)
    return FLOW_WORDS[crew.language].commandFailed(explainInChat(error, crew)[crew.language]);
  throw error;
}
