import { z } from "zod";
import type { Task } from "../../core/state.js";
import { type Entry, entrySchema } from "../../model/turn.js";
import type { TurnContext } from "../feature.js";
import { evidenceLines } from "./evidence/whole.js";

const pairsSchema = z.array(z.tuple([z.string(), z.string()]));

/** A saved step holds only what is new, so that a long turn writes no more than it says. */
const savedStepSchema = z.object({
  entries: z.array(entrySchema),
  seen: pairsSchema,
  memo: pairsSchema.optional(),
});

export function readSteps(
  task: Task,
  { store, run }: Pick<TurnContext, "store" | "run">,
): Promise<z.infer<typeof savedStepSchema>[]> {
  return Promise.all(task.steps.map(async (key) => savedStepSchema.parse(await store.get(run.id, key))));
}

/** A model turn's saved steps: its entries, and the turn's `seen` and `memo`. */
export class TurnHistory {
  #seen: Map<string, string>;
  #memo: Map<string, string>;

  private constructor(
    readonly entries: Entry[],
    private readonly turn: TurnContext,
  ) {
    this.#seen = new Map(turn.seen);
    this.#memo = new Map(turn.memo);
  }

  /** Also restores `turn.seen` and `turn.memo`. */
  static async load(turn: TurnContext): Promise<TurnHistory> {
    const { task } = turn;
    const steps = await readSteps(task, turn);
    for (const [path, hash] of steps.flatMap((step) => step.seen)) turn.seen.set(path, hash);
    // The memo holds keys of stored values, which are not copied to a retry.
    for (const [key, value] of steps.slice(task.inherited).flatMap(({ memo = [] }) => memo))
      turn.memo.set(key, value);
    return new TurnHistory(
      steps.flatMap((step) => step.entries),
      turn,
    );
  }

  /** Stores one step, and gives its key. */
  store(entries: Entry[]): Promise<string> {
    const { turn } = this;
    const [seen, memo] = [changesOf(turn.seen, this.#seen), changesOf(turn.memo, this.#memo)];
    this.#seen = new Map(turn.seen);
    this.#memo = new Map(turn.memo);
    return turn.storeValue({
      entries,
      seen,
      memo: memo.length > 0 ? memo : undefined,
      evidence: evidenceLines(turn.observed()),
    });
  }
}

function changesOf(now: Map<string, string>, before: Map<string, string>): [string, string][] {
  return [...now].filter(([key, value]) => before.get(key) !== value);
}
