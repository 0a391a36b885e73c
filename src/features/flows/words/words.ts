import type { FlowRole } from "../stage-record.js";
import type { GroupProblem } from "../stages/groups.js";
import type { Stage } from "../stages/index.js";
import type { Gate, Refusal, StageSummary } from "../stages/outcome.js";
import type { StageTaskName } from "../stages/stage-tasks.js";
import type { DIMENSIONS, Finding, HAZARDS, Packet, SEVERITIES } from "../stages/task-result.js";
import type { Weakening } from "../stages/testing/weakened.js";

/** A function for each kind of a union. */
export type ByKind<T extends { kind: string }> = {
  [Kind in T["kind"]]: (value: Extract<T, { kind: Kind }>, subject: string) => string;
};

/** Everything that code says about flows, in one language. */
export interface FlowWords {
  stage: Record<Stage, string>;
  role: Record<FlowRole, string>;
  severity: Record<(typeof SEVERITIES)[number], string>;
  findingKind: Record<NonNullable<Finding["kind"]>, string>;
  dimension: Record<(typeof DIMENSIONS)[number], string>;
  hazard: Record<(typeof HAZARDS)[number], string>;
  /** A task's title, and what it is to do. `spec` names the change's folder. */
  task: Record<StageTaskName, [title: string, instruction: (spec: string) => string]>;
  /** An instruction for a fix, whose wish takes the place of the folder. */
  aboutWish(instruction: (spec: string) => string): string;
  /** The headline of a fix that has passed its gates, but has open findings. */
  findingsOpen: string;
  /** For one of several coders. */
  group(own: string, others: string): string;
  groups(groups: string[]): string;
  groupProblem: Record<GroupProblem["kind"], (tasks: string) => string>;
  label: Record<
    | keyof Packet
    | "redLines"
    | "note"
    | "wish"
    | "context"
    | "findings"
    | "claims"
    | "conflicts"
    | "missing"
    | "impact"
    | "suggestion"
    | "files"
    | "open"
    | "dropped"
    | "checked"
    | "taken"
    | "setupFailure"
    | "setupFailureIgnored"
    | "failing"
    | "stillFailing"
    | "litter"
    | "weakened"
    | "resolved"
    | "dismissed"
    | "settled",
    string
  >;
  refusal: ByKind<Refusal>;
  gate: ByKind<Gate>;
  verdict: Record<"passed" | "returned" | "tests-fail-on-base" | "untested" | "conflict" | "failed", string>;
  reworkSpent(rounds: number, name: string): string;
  decideConflict: string;
  duel(counts: NonNullable<StageSummary["duel"]>): string;
  tests(exitCode: number | undefined): string;
  /** For tests that fail on the base too: in the same way, or in another. */
  onBase: Record<"same" | "other", string>;
  sentBack(times: number): string;
  noTest: string;
  weakening: Record<Weakening["kind"], string>;
  /** What a reviewer is to do about weakened tests. */
  checkWeakened: string;
  /** The rates come with their counts. */
  advice: {
    duel: Record<"rescue" | "rework", (withDuel: string, without: string) => string>;
    rework(stage: string, rate: string): string;
    remedy: Partial<Record<Stage, string>>;
  };
  /** About a `setup` that needs the network for a change's own code. */
  setup: {
    request(name: string): string;
    changedFiles: string;
    withoutNetwork: string;
    unapproved: string;
    unapprovedForTask: string;
  };
  none: string;
  next(command: string): string;
  duelAdvised(hazards: string, name: string): string;
  noProject(chat: string): string;
  askTheLead(lead: string): string;
  upgraded: string;
  rolledBack(name: string, to: number, left: string): string;
  checkpoints: string;
  ruling: Record<"upheld" | "rejected", string>;
  /** For /diff or /push without a name, where the chat has changes. */
  colon: string;
  noCheckpoint(name: string): string;
  checkpoint(name: string, number: number, before: string, commit: string): string;
  unverified(name: string): string;
  noChanges: string;
  diffCut(characters: number): string;
  pushed(branch: string, commit: string): string;
  prFailed: string;
  prInterrupted: string;
  commandFailed(detail: string): string;
  /** Its lines in /help. */
  help: Record<"stages" | "changes", string>;
  usage: string;
}
