import type { FlowWords } from "./words.js";

const role = { lead: "The lead", coder: "The coder", debug: "Debug", tester: "The tester" };
const list = (names: string[]): string => names.map((name) => `\`${name}\``).join(", ");
const CHAIN =
  "Check that proposal → specs → design → tasks is unbroken. You may edit the documents; say why.";

export const flowEn: FlowWords = {
  stage: { propose: "Propose", review: "Review", apply: "Apply", verify: "Verify", fix: "Fix" },
  role,
  severity: { critical: "critical", high: "high", medium: "medium", low: "low" },
  findingKind: { missing: "missing", bug: "bug", structure: "structure", naming: "naming", spec: "spec" },
  dimension: {
    scope: "scope",
    coverage: "coverage",
    correctness: "correctness",
    naming: "naming",
    structure: "structure",
    maintainability: "maintainability",
  },
  hazard: {
    "core-logic": "core logic",
    "auth-or-security": "auth or security",
    "public-interface": "a public interface",
    concurrency: "concurrency",
    "state-or-cache": "state or a cache",
    "data-migration": "a data migration",
  },
  task: {
    propose: [
      "Write the proposal",
      () => "From the conversation and the code, write this wish as one new folder in `openspec/changes/`:",
    ],
    scope: [
      "Settle the review's scope",
      (spec) =>
        `Read ${spec}, and settle the review's scope and method: which code and conventions to hold it against.`,
    ],
    "review-direction": [
      "Review the direction",
      (spec) => `Review ${spec} against the code: direction, boundaries, terms and scope. ${CHAIN}`,
    ],
    "review-feasibility": [
      "Review the feasibility",
      (spec) =>
        `Review ${spec} against the code: feasibility, task size, hidden dependencies and edge cases. ${CHAIN}`,
    ],
    merge: [
      "Merge the reviews",
      (spec) =>
        `Both reviews' edits are in ${spec}. Resolve any conflict, read it through, and conclude. List as findings only what is still open. If a conflict is not yours to decide, use ask_user, or deliver as blocked.`,
    ],
    packet: [
      "Write the packet",
      (spec) => `Write the coder a short packet for ${spec}. Say what is wanted, not how.`,
    ],
    implement: ["Implement", (spec) => `Implement ${spec}. How is up to you.`],
    resolve: [
      "Resolve the conflicts",
      (spec) =>
        `Several coders have worked on ${spec} at once, and their work conflicts. Resolve each conflict so that the work of both sides is kept.`,
    ],
    sync: [
      "Merge other people's commits",
      () =>
        "Other people's commits (theirs) have been merged into this work (ours), and they conflict. Resolve each conflict so that the intent of both sides is kept, leave no conflict marker, and change nothing else.",
    ],
    repair: [
      "Make the tests pass",
      (spec) =>
        `The project's tests fail on the implementation of ${spec}. Fix the cause. Do not delete, skip or loosen a test to pass it.`,
    ],
    inspect: [
      "Review and fix",
      (spec) =>
        `Review the implementation of ${spec}. Read each changed file whole, and fix what you find. List as findings only what you did not fix.`,
    ],
    "debug-tests": [
      "Debug the failing tests",
      (spec) =>
        `The project's tests fail after the review of ${spec}. Fix the cause. Do not delete, skip or loosen a test to pass it.`,
    ],
    hunt: [
      "Hunt for bugs",
      (spec) =>
        `Start from ${spec}, and not from what has changed. Find the bugs in the implementation, and list them as findings. Fix nothing.`,
    ],
    "cross-check": [
      "Check the claims",
      (spec) => `Uphold or reject each claim of another reviewer, against the code and ${spec}.`,
    ],
    rule: [
      "Rule on the claims",
      (spec) => `These claims are still open. Read the code, and rule on each against ${spec}.`,
    ],
    fix: [
      "Fix",
      (spec) => `Fix these findings, as ${spec} wants it. List as findings only what you did not fix.`,
    ],
    judge: [
      "Judge",
      (spec) =>
        `Judge the code as it is now against ${spec}, in the six dimensions. List as findings only what must change; with none, it is accepted.`,
    ],
    "small-fix": [
      "Make a small fix",
      () => "Fix these matters of structure or naming yourself, and nothing else.",
    ],
    "check-fix": [
      "Check the lead's fix",
      () =>
        "The lead has just changed the code for these findings. Fix any bug that this brought in, and list as findings what you disagree with.",
    ],
    test: [
      "Test",
      (spec) =>
        `The lead has accepted the code. Run it through the scenarios of ${spec}, and list what fails as findings. No change of yours to any file is kept.`,
    ],
  },
  aboutWish: (instruction) => instruction("the wish below"),
  findingsOpen: "⚠️ written, with findings still open",
  group: (own, others) =>
    `Do only these tasks of tasks.md: ${own}. Other coders do ${others} at the same time, in worktrees of their own, so keep out of their files.`,
  groups: (groups) => `${groups.length} coders worked at once, on the tasks ${groups.join(" | ")}.`,
  groupProblem: {
    unknown: (tasks) =>
      `One coder got all the tasks, since the lead's groups name some that tasks.md lacks: ${tasks}.`,
    shared: (tasks) => `One coder got all the tasks, since the lead's groups share some: ${tasks}.`,
    "left-out": (tasks) => `One coder got all the tasks, since the lead's groups leave some out: ${tasks}.`,
  },
  label: {
    goal: "Goal",
    boundaries: "Boundaries",
    risks: "Risks",
    acceptance: "Acceptance criteria",
    redLines: "Red lines (do not touch)",
    note: "The person's note",
    wish: "The wish",
    context: "From the step before",
    findings: "Findings",
    claims: "Claims",
    conflicts:
      "Files in conflict (one with no markers was deleted by one side and edited by the other, and is now the edited one)",
    missing: "Documents still missing",
    impact: "Impact",
    suggestion: "Suggestion",
    files: "Changed files",
    open: "Open findings (the next stage gets them)",
    dropped: "Left out, as not that task's to change",
    taken: "Names that are taken",
    setupFailure: "The project's setup now fails; mend that first",
    setupFailureIgnored: "The project's setup fails, so the code may not run. That is no finding",
    failing: "Failing with this change",
    stillFailing: "Still failing, as on the base",
    litter: "Left out, as generated files",
    weakened: "⚠️ The tests may have been weakened",
    resolved: "The coders' work conflicted in these files, and a coder has resolved it",
    dismissed: "Found by the tester, and dismissed by the lead",
    settled: "The reviews conflicted in these files, and the lead has settled it",
    checked: "The check",
  },
  refusal: {
    "bad-name": () =>
      "A change's name is that of a folder in `openspec/changes/`: letters, digits, `-`, `_` and single dots.",
    "unknown-change": ({ known }, name) =>
      `There is no change \`${name}\`. ${known.length > 0 ? `There are: ${list(known)}.` : "Write one with `/propose <wish>`."}`,
    "missing-documents": ({ missing }, name) =>
      `The change \`${name}\` lacks these documents: ${list(missing)}.`,
    "no-documents": (_, name) =>
      `\`${name}\` is a fix, and has no documents to review. \`/verify ${name}\` has its code judged.`,
    "name-taken": ({ name }) =>
      `There is a change \`${name}\` already. Send the wish again, and it gets another name.`,
    "not-applied": (_, name) => `\`${name}\` has not been applied. Run \`/apply ${name}\` first.`,
  },
  gate: {
    task: (gate) => `${role[gate.role]} did not finish its task.`,
    setup: () => "The project's `setup` failed. That is no finding.",
    "setup-unapproved": () => "The tests were not run, because the packages of the change are not installed.",
    "red-line": (gate) =>
      `${role[gate.role]} touched the red lines ${list(gate.paths)}, so none of that step's work is kept.`,
    "no-work": () => "The coder says that it is done, but git shows no change beyond the documents.",
    tests: () => "The project's tests still fail. The code is kept on the branch.",
    unmerged: ({ paths, tasks }) =>
      `The coders' work conflicts in ${list(paths)}, and that was not resolved. The work on ${list(tasks)} is left out, and the rest is kept.`,
    "not-one-change": ({ names }) =>
      `Exactly one change folder with a valid name was wanted. Git shows: ${list(names) || "none"}.`,
    "name-taken": ({ name }) => `There is a change \`${name}\` already, and it was left as it is.`,
    "missing-documents": ({ missing }) => `These documents are missing: ${list(missing)}.`,
  },
  verdict: {
    passed: "✅ passed",
    returned: "↩️ sent back",
    "tests-fail-on-base": "⚠️ the tests still fail, as they do on the base",
    untested: "⚠️ written, but not tested",
    conflict: "⏸ a merge conflict, for you to decide",
    failed: "❌ failed",
  },
  reworkSpent: (rounds, name) =>
    `⏸ findings remain after ${rounds} rounds of rework. You decide: verify again, \`/apply ${name}\`, \`/rollback ${name}\`, or \`/push ${name}\` as it is`,
  decideConflict:
    "Neither side has been taken. Say here which you want, and the lead will follow that in the next review.",
  duel: ({ reviewers, claimed, confirmed, dropped }) =>
    `Duel: ${reviewers} reviewers, ${claimed} claimed, ${confirmed} confirmed, ${dropped} dropped.`,
  tests: (exitCode) =>
    exitCode === undefined
      ? "The project's tests did not finish."
      : `The project's tests exit with ${exitCode}.`,
  onBase: {
    same: "They already fail on the base, and this change adds no failure that the output shows. If it was meant to repair one of these failures, it has not.",
    other: "They already fail on the base, but in another way.",
  },
  sentBack: (times) => `A failure of the tests was sent back ${times === 1 ? "once" : `${times} times`}.`,
  noTest: "The project sets no `test`, so code has run none.",
  weakening: {
    file: "test file deleted",
    cases: "tests removed or renamed",
    skips: "tests skipped, singled out or expected to fail",
    assertions: "assertions removed or changed",
    config: "changes what `test` runs",
    unread: "not compared, as there is too much to read",
  },
  checkWeakened:
    "Code has found these in the diff. Each needs a reason in what was asked for, or must be undone.",
  advice: {
    duel: {
      rescue: (withDuel, without) =>
        `📊 The duel pays in this chat: it led to a fix in ${withDuel} of recent applies, and a plain review in ${without}. Add \`--duel\` to \`/apply\`.`,
      rework: (withDuel, without) =>
        `📊 The duel pays in this chat: verify sent work back in ${withDuel} of recent runs after a duel, and in ${without} without one. Add \`--duel\` to \`/apply\`.`,
    },
    rework: (stage, rate) =>
      `📊 In this chat \`/${stage}\` keeps sending work back: in ${rate} of its recent runs.`,
    remedy: {
      propose: "Give it one wish at a time.",
      apply:
        "The first code often fails the tests, so try smaller changes, or a stronger model for the coder.",
      verify: "Run `/review` before `/apply`, or say in a note to `/apply` what it keeps finding.",
      fix: "The first code often fails the tests, so take larger wishes through `/propose`.",
    },
  },
  setup: {
    request: (name) =>
      `run the project's setup with the network, on the code of ${name}, which a model has written. /diff ${name} shows all of it`,
    changedFiles: "it reads these changed files: ",
    withoutNetwork: "without the network: ",
    unapproved:
      "⚠️ This change touches files that `setup` reads. It fails without the network, and no admin has approved that, so no new package is installed. The next `/apply` or `/verify` asks the admins again.",
    unapprovedForTask:
      "This change touches files that the project's setup reads. It fails without the network, and no admin has approved that, so no new package is installed. The next stage asks again. Until then `bash` with `network: true` asks an admin, and installs for this task only. Say what you could not run.",
  },
  none: "none",
  next: (command) => `Suggested next: \`${command}\``,
  duelAdvised: (hazards, name) =>
    `This change touches ${hazards}, so a duel is advised: \`/apply ${name} --duel\``,
  noProject: (chat) =>
    `This chat has no project. An admin can add \`${chat}\` under \`projects\` in crew.yaml.`,
  askTheLead: (lead) => `${lead} runs the flows; please ask it.`,
  upgraded:
    "An earlier version began this stage, and this one cannot go on with it. The work on the branch is kept; start the stage again.",
  rolledBack: (name, to, left) =>
    `\`${name}\` is back at checkpoint ${to}. What came after it, up to the commit ${left}, is undone.`,
  checkpoints: "It can still return to",
  ruling: { upheld: "upheld", rejected: "rejected" },
  colon: ": ",
  noCheckpoint: (name) => `\`${name}\` has no such checkpoint to return to.`,
  checkpoint: (name, number, before, commit) =>
    `- \`/rollback ${name} ${number}\`: before "${before}" (${commit})`,
  unverified: (name) => `⚠️ \`${name}\` has not been verified as it is now.`,
  noChanges: "Nothing has changed yet.",
  diffCut: (characters) => `${characters} more characters are not shown.`,
  pushed: (branch, commit) => `Pushed to the branch \`${branch}\` (${commit}).`,
  prInterrupted:
    "⚠️ The `pr` command was interrupted, and was not run again. Check whether it has opened the pull request. If not, send `/push` again.",
  prFailed: "⚠️ The `pr` command failed:",
  commandFailed: (detail) => `⚠️ Not done: ${detail}`,
  help: {
    stages:
      "`/propose`, `/review`, `/apply`, `/verify`: the stages of a change. `/fix <wish>`: a small one in one run",
    changes: "`/diff`, `/push`, `/sync`, `/rollback`: work with a change",
  },
  usage:
    "Usage: `/propose <wish>`, `/review <change> [note]`, `/apply <change> [--duel] [note]`, `/verify <change> [note]`, `/fix <wish>`, `/rollback <change> [checkpoint]`, `/diff [change]`, `/push [change] [--branch <branch>]`, `/sync [change]`, `/revise [pull request]`, `/merge [pull request] [commit]`",
};
