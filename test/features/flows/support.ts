// Runs a flow's generator against a repository in memory.
import { expect } from "vitest";
import { replay } from "../../../src/features/flows/stages/replay.js";
import { rollback } from "../../../src/features/flows/stages/rollback.js";
import { stageFlow } from "../../../src/features/flows/stages/stage-flow.js";
import { taskResultSchema } from "../../../src/features/flows/stages/task-result.js";
import { commandsOf } from "../../../src/features/flows/stages/testing/test-config.js";
import { testRunOf } from "../../../src/features/flows/stages/testing/test-run.js";
import { weakeningsIn } from "../../../src/features/flows/stages/testing/weakened.js";
import { memoryRepository } from "./repository.js";

export const FOLDER = "openspec/changes/login";
export const documentsOf = (name) => ({
  [`openspec/changes/${name}/proposal.md`]: "why",
  [`openspec/changes/${name}/design.md`]: "how",
  [`openspec/changes/${name}/specs/auth/spec.md`]: "what",
  [`openspec/changes/${name}/tasks.md`]: "- [ ] 1.1 login",
});

export const finding = (problem, more = {}) => ({
  location: "src/login.js:5",
  problem,
  impact: "login fails",
  suggestion: "fix it",
  severity: "high",
  ...more,
});

/** What a task does unless the test says otherwise. */
const USUAL = {
  propose: { files: documentsOf("login") },
  packet: { packet: { goal: "login", boundaries: "src", risks: "none", acceptance: "tests" } },
  implement: { files: { "src/login.js": "code" } },
};

/** `setup` and `tests` get a worktree's files, and give the setup's failure and the tests' run. */
export function project({
  files = documentsOf("login"),
  uncommitted = {},
  debugBots = 1,
  hasTest = true,
  setup,
  tests,
} = {}) {
  const { repository, commits, trees } = memoryRepository({ files, uncommitted, setup, tests });
  const changes = {};
  const handlers = {
    ...repository,
    settings: () => ({ redLines: ["test/"], debugBots }),
    redLined: (paths) => paths.filter((path) => path.startsWith("test/")),
    readFile: (id, path) => repository.readFile(id, path) ?? null,
    hasTest: () => hasTest,
    test(tree) {
      const { exitCode, output } = repository.test(tree);
      return testRunOf(exitCode, output);
    },
    weakenedTests: (from, to) =>
      weakeningsIn(
        repository
          .changed(from, to)
          .map((path) => ({ path, before: commits[from][path], after: commits[to][path] })),
        commandsOf("npm test", []),
      ),
    load: (name) => changes[name] ?? null,
    save(change, isNew) {
      if (isNew && change.name in changes) return false;
      changes[change.name] = change;
      repository.setBranch(change.name, change.head);
      return true;
    },
    dropTrees: () => (trees.clear(), null),
  };

  /** Also checks that a new flow, given the saved results, comes to the same end, as it must after a restart. */
  function drive(newFlow, tasks) {
    const [steps, made, assignments] = [[], [], []];
    function perform(assignment) {
      const { kind } = assignment.description;
      const nth = assignments.filter(({ description }) => description.kind === kind).length;
      assignments.push(assignment);
      const given = [kind in tasks ? tasks[kind] : (USUAL[kind] ?? {})].flat();
      const each = given[Math.min(nth, given.length - 1)];
      const task = typeof each === "function" ? each(assignment.description) : each;
      Object.assign(trees.get(assignment.tree), task.files);
      return task.undelivered
        ? null
        : taskResultSchema.parse({ status: "done", summary: `${kind} done`, ...task });
    }
    const flow = newFlow();
    let next = flow.next();
    while (!next.done) {
      const { name, args } = next.value;
      const saved = JSON.stringify(name === "delegate" ? args[0].map(perform) : handlers[name](...args));
      made.push(next.value);
      steps.push({ move: name, result: JSON.parse(saved) });
      next = flow.next(JSON.parse(saved));
    }
    expect(replay(newFlow(), steps)).toEqual(next);
    return { outcome: next.value, effects: made, steps, assignments };
  }

  return {
    changes,
    /** The files at the change's head. */
    head: (name = "login") => commits[changes[name].head],
    /**
     * `tasks` says by kind of task what a task writes (`files`) and delivers, or that it is `undelivered`. A function
     * gets the task's description. A list is for the first, second… task of that kind, and its last entry for all later ones.
     */
    run(stage, tasks = {}, args = {}) {
      let record;
      const newFlow = () => {
        const made = stageFlow(stage, { subject: "login", duel: false, ...args }, "en");
        record ??= made.record;
        return made.flow;
      };
      const { outcome, effects: made, steps, assignments } = drive(newFlow, tasks);
      return {
        ...outcome,
        record,
        effects: made,
        steps,
        assignments,
        handedOut: assignments.map(({ description }) => description.kind),
        descriptions: (kind) =>
          assignments
            .map(({ description }) => description)
            .filter((description) => description.kind === kind),
      };
    },
    rollback: (name, checkpoint?) => drive(() => rollback(name, checkpoint), {}).outcome,
  };
}
