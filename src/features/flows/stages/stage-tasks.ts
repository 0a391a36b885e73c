import type { StageTask } from "../../../core/state.js";
import { BilingualError } from "../../../support/language.js";
import type { FlowRole } from "../stage-record.js";
import type { Finding, ResultKind, Packet } from "./task-result.js";
import type { TestRun } from "./testing/test-run.js";
import type { Weakening } from "./testing/weakened.js";

interface StageTaskRules {
  role: FlowRole;
  type: StageTask["type"];
  skills: string[];
  resultKind: ResultKind;
  /** What the task may change: the change's documents, any other file, or nothing. */
  writes: "documents" | "code" | "nothing";
  /** Whether its worktree gets the project's setup. A task for which it is `optional` goes on if that fails. */
  setup: "required" | "optional" | "none";
}

const SELF_CHECK = "self-check";

function rules(
  role: FlowRole,
  type: StageTask["type"],
  writes: StageTaskRules["writes"],
  resultKind: ResultKind,
  setup: StageTaskRules["setup"],
  ...skills: string[]
): StageTaskRules {
  return { role, type, writes, resultKind, setup, skills };
}

/** Every kind of task that a flow hands out. */
export const STAGE_TASKS = {
  // Role, task type, what it writes, kind of result, setup, skills.
  propose: rules("lead", "DOCUMENTATION", "documents", "assessing", "none", "flow-propose-lead"),
  scope: rules("lead", "ANALYSIS", "nothing", "plain", "optional", "flow-review-lead"),
  "review-direction": rules("lead", "REVIEW", "documents", "plain", "optional", "flow-review-lead"),
  "review-feasibility": rules("coder", "REVIEW", "documents", "plain", "optional", "flow-review-coder"),
  merge: rules("lead", "REVIEW", "documents", "assessing", "optional", "flow-review-lead"),
  packet: rules("lead", "ANALYSIS", "nothing", "packet", "none", "flow-apply-lead"),
  implement: rules("coder", "DEVELOPMENT", "code", "plain", "required", "flow-apply-coder", SELF_CHECK),
  resolve: rules("coder", "DEVELOPMENT", "code", "plain", "required", "flow-apply-coder", SELF_CHECK),
  sync: rules("coder", "DEVELOPMENT", "code", "plain", "optional", SELF_CHECK),
  repair: rules("coder", "DEVELOPMENT", "code", "plain", "required", "flow-apply-coder", SELF_CHECK),
  inspect: rules("debug", "REVIEW", "code", "plain", "required", "flow-apply-debug", SELF_CHECK),
  "debug-tests": rules("debug", "DEVELOPMENT", "code", "plain", "required", "flow-verify-debug", SELF_CHECK),
  hunt: rules("debug", "REVIEW", "nothing", "plain", "required", "flow-duel-debug"),
  "cross-check": rules("debug", "REVIEW", "nothing", "ruling", "required", "flow-duel-debug"),
  rule: rules("lead", "REVIEW", "nothing", "ruling", "optional", "flow-apply-lead"),
  fix: rules("debug", "DEVELOPMENT", "code", "plain", "required", "flow-verify-debug", SELF_CHECK),
  judge: rules("lead", "REVIEW", "nothing", "judging", "optional", "flow-verify-lead", SELF_CHECK),
  "small-fix": rules("lead", "DEVELOPMENT", "code", "plain", "required", "flow-verify-lead", SELF_CHECK),
  "check-fix": rules("debug", "REVIEW", "code", "plain", "required", "flow-verify-debug", SELF_CHECK),
  test: rules("tester", "TESTING", "nothing", "plain", "required", "flow-verify-tester"),
} satisfies Record<string, StageTaskRules>;
export type StageTaskName = keyof typeof STAGE_TASKS;

export function rulesOf({ name }: StageTask): StageTaskRules {
  if (!Object.hasOwn(STAGE_TASKS, name))
    throw new BilingualError({
      zh: `当前版本没有「${name}」这种阶段任务`,
      en: `this version has no stage task "${name}"`,
    });
  return STAGE_TASKS[name as StageTaskName];
}

/** A finding as another reviewer sees it: the claim, without the reasoning. */
export interface Claim {
  id: string;
  location: string;
  problem: string;
  /** For the lead: what the cross-check said of it. */
  check?: string;
}

/** `setup` has failed without the network, and no admin has allowed it that. */
export interface UnapprovedSetup {
  /** Those that it reads and that the change has touched. */
  files: string[];
  output: string;
}

/** What every task of a stage is told. */
export interface Brief {
  note?: string;
  /** Stands in for the documents of a fix. */
  wish?: string;
  packet?: Packet;
  redLines?: string[];
}

/** What a task is told. words/text.ts renders it. */
export interface TaskDescription extends Brief {
  kind: StageTaskName;
  /** The change's name, or the wish that it is to be made from. */
  subject: string;
  /** What the lead has settled, or what an earlier task of the stage has reported. */
  context?: string;
  /** The numbers in tasks.md that are this coder's, and those that other coders do meanwhile. */
  group?: { own: string[]; others: string[] };
  findings?: Finding[];
  claims?: Claim[];
  conflicts?: string[];
  /** Names that a proposal must not take. */
  taken?: string[];
  setupFailure?: string;
  setupUnapproved?: UnapprovedSetup;
  /** Documents that a first try at a proposal lacked. */
  missing?: string[];
  test?: TestRun;
  weakened?: Weakening[];
}
