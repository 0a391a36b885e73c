import { z } from "zod";
import type { Language } from "../../../support/language.js";
import type { StageRecord } from "../stage-record.js";
import {
  type Change,
  CHANGES_FOLDER,
  folderOf,
  isChangeName,
  missingDocuments,
  namesIn,
  newChange,
} from "./change.js";
import { type Flow, perform } from "./effects.js";
import type { Gate, StageSummary, Next, Refusal, Verdict } from "./outcome.js";
import type { Brief } from "./stage-tasks.js";
import type { TestRun } from "./testing/test-run.js";

export const stageArgs = z.object({
  /** The wish, or the change's name. */
  subject: z.string(),
  duel: z.boolean(),
  /** The person's words for every task of the stage. */
  note: z.string().optional(),
  /** The name that code has given to a fix. */
  name: z.string().optional(),
});
export type StageArgs = z.infer<typeof stageArgs>;

/** What a stage works with. It is built up anew on each replay. */
export interface StageState {
  /** The crew's, for the findings that code writes. */
  language: Language;
  change: Change;
  record: StageRecord;
  summary: StageSummary;
  brief: Brief;
  /** How many worktrees the stage has opened for tasks. */
  trees: number;
  tests: {
    /** Worktrees for tests count down from 0, so that they shift no number of a task that is under way. */
    lastTree: number;
    /** The head that `summary.test` is about. */
    ranAt?: string;
    /** The head that `summary.weakened` is about. */
    comparedAt?: string;
    /** The last head that could not be tested for want of its packages. */
    skippedAt?: string;
    /** The heads at which the tests have failed. */
    failedAt: string[];
    /** Set once it has been tried. It has no `run` if the base could not be tested. */
    ofBase?: { run?: TestRun };
  };
}

export interface StageDefinition {
  /** The lead's model may start the stage only if the person has typed one of these. */
  keywords: string[];
  /** What the person gives after the command. */
  subject: "wish" | "change";
  open(args: StageArgs): Flow<Change | Refusal>;
  refusalFor?(change: Change): Refusal | undefined;
  run(state: StageState, subject: string): Flow<Conclusion>;
  /** The commands that it suggests. */
  next: { passed: string; failed: string };
}

export interface Conclusion {
  verdict: Verdict;
  /** By default the one that follows a pass. */
  next?: Partial<Next>;
}

/** Thrown anywhere in a stage, it ends the stage as failed. */
export class GateFailed extends Error {
  constructor(readonly gate: Gate) {
    super(gate.kind);
  }
}

/** Finds a stored change, or else one that people have committed, had written from the chat, or left in the chat's folder. */
export function* findChange(name: string): Flow<Change | Refusal> {
  if (!isChangeName(name)) return { kind: "bad-name" };
  let change = yield* perform("load", name);
  if (change === null) {
    const base = yield* perform("fetchBase");
    const committed = namesIn(yield* perform("filesIn", base, CHANGES_FOLDER)).filter(isChangeName);
    const head = committed.includes(name)
      ? base
      : yield* perform("adopt", folderOf(name), base, `${name}: add the change`);
    if (head === base && !committed.includes(name)) {
      return { kind: "unknown-change", known: [...new Set([...(yield* perform("branches")), ...committed])] };
    }
    change = newChange(name, base, head);
  }
  if (change.wish !== undefined) return change;
  const missing = missingDocuments(name, yield* perform("filesIn", change.head, folderOf(name)));
  return missing.length > 0 ? { kind: "missing-documents", missing } : change;
}

export function* updateChange(state: StageState, fields: Partial<Change>): Flow<void> {
  state.change = { ...state.change, ...fields };
  yield* perform("save", state.change, false);
}

/** Makes a commit the change's head. A new head is not verified. */
export function* advanceHead(state: StageState, head: string, more: Partial<Change> = {}): Flow<void> {
  if (head !== state.change.head) yield* updateChange(state, { ...more, head, verified: false });
}
