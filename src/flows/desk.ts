import type { StageRecord } from "../run/stage.js";
import {
  type Change,
  CHANGES_FOLDER,
  folderOf,
  isChangeName,
  missingDocuments,
  namesIn,
  newChange,
} from "./change.js";
import { type Delivery, succeeded } from "./delivery.js";
import { type Brief, DUTIES, type TestRun } from "./duties.js";
import type { Gate, Minutes, Next, Refusal, Verdict } from "./outcome.js";
import { type Flow, move } from "./script.js";

const CHECKPOINTS_MAX = 50; // Then the oldest is forgotten.

/** What a stage works with. It is built up anew on each replay. */
export interface Desk {
  change: Change;
  record: StageRecord;
  minutes: Minutes;
  /** How many worktrees the stage has opened. */
  trees: number;
}

export interface Conclusion {
  verdict: Verdict;
  next: Next;
}

/** Ends a stage from wherever it is. */
export class GateFailed extends Error {
  constructor(readonly gate: Gate) {
    super(gate.kind);
  }
}

/** A change that the crew has worked on, or else one that people have committed or left in the chat's folder. */
export function* findChange(name: string): Flow<Change | Refusal> {
  if (!isChangeName(name)) return { kind: "bad-name" };
  let change = yield* move("load", name);
  if (change === null) {
    const base = yield* move("fetchBase");
    const committed = namesIn(yield* move("filesIn", base, CHANGES_FOLDER)).filter(isChangeName);
    const head = committed.includes(name)
      ? base
      : yield* move("adopt", folderOf(name), base, `${name}: add the change`);
    if (head === base && !committed.includes(name)) {
      return { kind: "unknown-change", known: [...new Set([...(yield* move("branches")), ...committed])] };
    }
    change = newChange(name, base, head);
  }
  const missing = missingDocuments(name, yield* move("filesIn", change.head, folderOf(name)));
  return missing.length > 0 ? { kind: "missing-documents", missing } : change;
}

export function* amend(desk: Desk, fields: Partial<Change>): Flow<void> {
  desk.change = { ...desk.change, ...fields };
  yield* move("save", desk.change, false);
}

/** Makes a commit the change's head. What was verified was the one before. */
export function* land(desk: Desk, head: string): Flow<void> {
  if (head !== desk.change.head) yield* amend(desk, { head, verified: false });
}

function* checkpoint(desk: Desk, before: string): Flow<void> {
  const { name, base: _, checkpoints, ...standing } = desk.change;
  const last = checkpoints.at(-1);
  // A proposal has no branch until it has a name; its checkpoint is the base.
  if (name === "" || last?.head === standing.head) return;
  const made = { ...standing, number: (last?.number ?? 0) + 1, before };
  yield* amend(desk, { checkpoints: [...checkpoints, made].slice(-CHECKPOINTS_MAX) });
}

export interface Done {
  brief: Brief;
  delivery: Delivery | null;
  /** Its worktree's files, committed; the starting commit if it changed nothing or may not. */
  commit: string;
  files: string[];
}

/**
 * The only way that a flow hands out work, and so where the gates are: a checkpoint first, a fresh
 * worktree each, the changed files from git, and no red line among them.
 */
export function* delegate(
  desk: Desk,
  wanted: (Omit<Brief, "subject"> & { seat?: number })[],
  options: { from?: string; subject?: string } = {},
): Flow<Done[]> {
  const { name, base, head } = desk.change;
  const { from = head, subject = name } = options;
  yield* checkpoint(desk, wanted[0]?.duty ?? "");
  const orders = [];
  for (const { seat = 0, ...fields } of wanted) {
    const tree = ++desk.trees;
    const brief: Brief = { ...fields, subject };
    // A hunter is not told which files have changed.
    const opened = yield* move("openTree", tree, {
      commit: from,
      base: brief.duty === "hunt" ? undefined : base,
      setup: DUTIES[brief.duty].runs,
    });
    if (opened.setupFailure !== undefined)
      throw new GateFailed({ kind: "setup", output: opened.setupFailure });
    if (brief.duty === "test") brief.test = desk.minutes.test = (yield* move("test", tree)) ?? undefined;
    orders.push({ brief, tree, seat });
  }

  const deliveries = yield* move("delegate", orders);
  const done: Done[] = [];
  for (const [at, { brief, tree }] of orders.entries()) {
    const { writes, part } = DUTIES[brief.duty];
    const delivery = deliveries[at] ?? null;
    if (writes === "nothing") {
      done.push({ brief, delivery, commit: from, files: [] });
      continue;
    }
    const only = writes === "code" ? undefined : name === "" ? CHANGES_FOLDER : folderOf(name);
    const { commit, files, dropped } = yield* move("collect", tree, {
      commit: from,
      message: `${name || "propose"}: ${brief.duty}`,
      only,
    });
    const paths = yield* move("redLined", [...files, ...dropped]);
    if (paths.length > 0) throw new GateFailed({ kind: "red-line", part, paths });
    desk.minutes.dropped.push(...dropped);
    done.push({ brief, delivery, commit, files });
  }
  yield* move("dropTrees");
  return done;
}

/** The delivery of a task that succeeded. Any other ends the stage. */
export function accepted({ brief, delivery }: Done): Delivery {
  if (delivery && succeeded(delivery)) return delivery;
  throw new GateFailed({ kind: "task", part: DUTIES[brief.duty].part });
}

export function* delegateOne(
  desk: Desk,
  brief: Omit<Brief, "subject">,
  options: Parameters<typeof delegate>[2] = {},
): Flow<Done> {
  const [done] = yield* delegate(desk, [brief], options);
  if (done === undefined) throw new Error("one order gives one result");
  return done;
}

/** One task, whose work goes on the branch even if it then fails: the next try need not start over. */
export function* work(desk: Desk, brief: Omit<Brief, "subject">): Flow<Delivery & { files: string[] }> {
  const done = yield* delegateOne(desk, brief);
  yield* land(desk, done.commit);
  return { ...accepted(done), files: done.files };
}

export function testFailed(test: TestRun | undefined): boolean {
  return test !== undefined && test.exitCode !== 0;
}
