import type { FlowWords } from "./words.js";

const role = { lead: "队长", coder: "开发", debug: "排错", tester: "测试" };
const list = (names: string[]): string => names.map((name) => `\`${name}\``).join("、");

export const flowZh: FlowWords = {
  stage: { propose: "提案", review: "评审", apply: "实施", verify: "验收", fix: "快速修复" },
  role,
  severity: { critical: "严重", high: "高", medium: "中", low: "低" },
  findingKind: { missing: "缺少功能", bug: "缺陷", structure: "结构", naming: "命名", spec: "规格有误" },
  dimension: {
    scope: "范围",
    coverage: "覆盖",
    correctness: "正确性",
    naming: "命名",
    structure: "结构",
    maintainability: "可维护性",
  },
  hazard: {
    "core-logic": "核心逻辑",
    "auth-or-security": "鉴权或安全",
    "public-interface": "公共接口",
    concurrency: "并发",
    "state-or-cache": "状态或缓存",
    "data-migration": "数据迁移",
  },
  task: {
    propose: [
      "写提案",
      () => "结合对话和现有代码，在 `openspec/changes/` 下新建一个变更目录，写出这个需求：",
    ],
    scope: ["定评审范围", (spec) => `看过 ${spec} 后，定下这次评审的范围和方法：要对照哪些代码和规范。`],
    "review-direction": [
      "评审方向",
      (spec) =>
        `对照代码评审 ${spec}：方向、边界、术语、范围，以及 proposal → specs → design → tasks 是否连贯。可以直接改文档，并说明原因。`,
    ],
    "review-feasibility": [
      "评审可行性",
      (spec) =>
        `对照代码评审 ${spec}：可行性、任务粒度、隐性依赖、边界情况，以及 proposal → specs → design → tasks 是否连贯。可以直接改文档，并说明原因。`,
    ],
    merge: [
      "合并评审",
      (spec) =>
        `两份评审的改动都已放进 ${spec}。解决冲突，通读一遍，给出结论；findings 里只写仍未解决的。拿不准的冲突用 ask_user 问，或者以 blocked 交付。`,
    ],
    packet: ["写任务包", (spec) => `根据 ${spec} 给开发写一份简短的任务包。只写要什么，不写怎么做。`],
    implement: ["实现", (spec) => `实现 ${spec}。怎么做由你决定。`],
    resolve: ["解决冲突", (spec) => `几位开发同时实现 ${spec}，改动有冲突。逐个解决，两边的工作都要保住。`],
    sync: [
      "合入他人的提交",
      () =>
        "别人的提交（theirs）合入这份工作（ours）时有冲突。逐个解决，保住两边的意图，不留冲突标记，也不要改别的。",
    ],
    repair: [
      "让测试通过",
      (spec) => `按 ${spec} 写的代码没有通过项目测试。找到原因并修好，不要靠删除、跳过或放宽测试来过关。`,
    ],
    inspect: [
      "审查并修复",
      (spec) => `对照 ${spec} 审查这次实现，通读改过的整个文件，发现问题直接修。findings 里只写没修的。`,
    ],
    "debug-tests": [
      "排查测试失败",
      (spec) => `对照 ${spec} 审查之后，项目测试没有通过。找到原因并修好，不要靠删除、跳过或放宽测试来过关。`,
    ],
    hunt: [
      "独立找缺陷",
      (spec) => `从 ${spec} 出发，不看改了哪里，独立找出实现里的缺陷，写进 findings。不要修。`,
    ],
    "cross-check": ["核对指控", (spec) => `对照代码和 ${spec}，逐条判断另一位审查者的指控是否成立。`],
    rule: ["裁定", (spec) => `下面的指控还没有定论。读代码，对照 ${spec} 逐条裁定。`],
    fix: ["修复", (spec) => `修复下面的问题，以 ${spec} 为准。findings 里只写没修的。`],
    judge: [
      "验收",
      (spec) => `对照 ${spec}，从六个维度验收现在的代码。findings 里只写必须改的；没有 findings 就是通过。`,
    ],
    "small-fix": ["小修", () => "自己改掉下面的结构或命名问题，不要扩大范围。"],
    "check-fix": [
      "复核小修",
      () => "队长刚针对下面的问题改了代码。检查有没有引入缺陷，有就修掉；不同意的写进 findings。",
    ],
    test: [
      "运行验证",
      (spec) => `队长已经验收。按 ${spec} 的场景实际运行验证，问题写进 findings。你对文件的改动都不会保留。`,
    ],
  },
  aboutWish: (instruction) => instruction("下面的需求").replace(/ ?(下面的需求) ?/, "$1"),
  findingsOpen: "⚠️ 代码已写好，但还有未解决的问题",
  group: (own, others) =>
    `你只做 tasks.md 里的这些任务：${own}。${others} 由其他开发同时在各自的工作树里做，不要动他们的文件。`,
  groups: (groups) => `${groups.length} 位开发同时进行，分别做任务 ${groups.join(" | ")}。`,
  groupProblem: {
    unknown: (tasks) => `队长的分组里有 tasks.md 没有的任务（${tasks}），所以全部交给了一位开发。`,
    shared: (tasks) => `队长的分组有重叠（${tasks}），所以全部交给了一位开发。`,
    "left-out": (tasks) => `队长的分组漏了任务（${tasks}），所以全部交给了一位开发。`,
  },
  label: {
    goal: "目标",
    boundaries: "边界",
    risks: "风险",
    acceptance: "验收标准",
    redLines: "红线（不得改动）",
    note: "提出人的备注",
    wish: "需求",
    context: "前一步的结论",
    findings: "问题",
    claims: "指控",
    conflicts: "有冲突的文件（没有冲突标记的，是一方删了而另一方改了，现在留着改过的）",
    missing: "还缺这些文档",
    impact: "影响",
    suggestion: "建议",
    files: "改动的文件",
    open: "未解决的问题（会带到下一步）",
    dropped: "不归这一步改的文件，改动没有保留",
    taken: "已被占用的名字",
    setupFailure: "项目的 setup 现在会失败，请先修好",
    setupFailureIgnored: "项目的 setup 会失败，代码可能运行不了。这不记为代码缺陷",
    failing: "这个变更带来的失败",
    stillFailing: "改动前就失败、现在仍然失败的",
    litter: "工具生成的文件，没有提交",
    weakened: "⚠️ 测试可能被削弱了",
    resolved: "几位开发在这些文件上有冲突，已由开发解决",
    dismissed: "测试提出、队长未采纳的问题",
    settled: "两份评审在这些文件上有冲突，已由队长裁定",
    checked: "核对意见",
  },
  refusal: {
    "bad-name": () =>
      "变更名是 `openspec/changes/` 下的一个目录名，只能包含字母、数字、`-`、`_` 和单个的 `.`。",
    "unknown-change": ({ known }, name) =>
      `没有名为 \`${name}\` 的变更。${known.length > 0 ? `现有的是：${list(known)}。` : "可以先用 `/propose <需求>` 写一个。"}`,
    "missing-documents": ({ missing }, name) => `变更 \`${name}\` 还缺这些文档：${list(missing)}。`,
    "no-documents": (_, name) =>
      `\`${name}\` 是快速修复，没有文档可评审。要检查它的代码，用 \`/verify ${name}\`。`,
    "name-taken": ({ name }) => `已经有名为 \`${name}\` 的变更。再发一次需求，会换一个名字。`,
    "not-applied": (_, name) => `\`${name}\` 还没有实施完，请先 \`/apply ${name}\`。`,
  },
  gate: {
    task: (gate) => `${role[gate.role]}的任务没有完成。`,
    setup: () => "项目的 `setup` 失败了。这不记为代码缺陷。",
    "setup-unapproved": () => "这个变更的依赖没有装上，所以没有运行测试。",
    "red-line": (gate) => `${role[gate.role]}改动了红线文件 ${list(gate.paths)}，这一步的改动全部作废。`,
    "no-work": () => "开发说已完成，但 git 里除了变更文档没有任何改动。",
    tests: () => "项目测试仍然没有通过。代码保留在分支上。",
    unmerged: ({ paths, tasks }) =>
      `几位开发的改动在 ${list(paths)} 上有冲突，没能解决。任务 ${list(tasks)} 的改动没有合入，其余的已保留。`,
    "not-one-change": ({ names }) => `应当恰好新建一个名字合法的变更目录，实际是：${list(names) || "没有"}。`,
    "name-taken": ({ name }) => `已经有名为 \`${name}\` 的变更，没有覆盖它。`,
    "missing-documents": ({ missing }) => `缺少文档：${list(missing)}。`,
  },
  verdict: {
    passed: "✅ 通过",
    returned: "↩️ 退回",
    "tests-fail-on-base": "⚠️ 测试仍然没有通过（改动前就是这样）",
    untested: "⚠️ 代码已写好，但没有测试过",
    conflict: "⏸ 合并冲突，请你决定",
    failed: "❌ 未通过",
  },
  reworkSpent: (rounds, name) =>
    `⏸ 返工 ${rounds} 轮后仍有问题，请你决定：再验收、\`/apply ${name}\`、\`/rollback ${name}\`，或照现状 \`/push ${name}\``,
  decideConflict: "两边的改动都没有合入。重新评审时，队长会用你在群里说的取舍。",
  duel: ({ reviewers, claimed, confirmed, dropped }) =>
    `对决：${reviewers} 位审查者，提出 ${claimed} 处，确认 ${confirmed} 处，排除 ${dropped} 处。`,
  tests: (exitCode) => (exitCode === undefined ? "项目测试没有跑完。" : `项目测试的退出码是 ${exitCode}。`),
  onBase: {
    same: "测试在改动前的基线上就已经失败，从输出看，这个变更没有带来新的失败。如果它本来就是要修这些失败的，那么还没有修好。",
    other: "测试在改动前的基线上就已经失败，但和现在的失败不一样。",
  },
  sentBack: (times) => `因测试失败退回了 ${times} 次。`,
  noTest: "项目没有配置 `test`，所以没有自动运行测试。",
  weakening: {
    file: "删除了测试文件",
    cases: "删除或改名了用例",
    skips: "用例被跳过、单独运行或标为预期失败",
    assertions: "删除或改动了断言",
    config: "改变了 `test` 运行的内容",
    unread: "内容太多，没有比对",
  },
  checkWeakened: "这些是程序从 diff 里找出的。每一处都要能从需求里找到理由，否则必须改回去。",
  advice: {
    duel: {
      rescue: (withDuel, without) =>
        `📊 在这个聊天里对决是值得的：最近的实施中，对决查出并修掉缺陷的占 ${withDuel}，普通审查是 ${without}。建议给 \`/apply\` 加上 \`--duel\`。`,
      rework: (withDuel, without) =>
        `📊 在这个聊天里对决是值得的：最近的验收中，对决之后返工的占 ${withDuel}，没有对决的是 ${without}。建议给 \`/apply\` 加上 \`--duel\`。`,
    },
    rework: (stage, rate) => `📊 在这个聊天里 \`/${stage}\` 经常返工：最近占 ${rate}。`,
    remedy: {
      propose: "建议一次只提一个需求。",
      apply: "第一版代码常常过不了测试，建议把变更拆小，或给开发换更强的模型。",
      verify: "建议 `/apply` 之前先 `/review`，或把常被指出的问题写在 `/apply` 的备注里。",
      fix: "第一版代码常常过不了测试，较大的需求建议走 `/propose`。",
    },
  },
  setup: {
    request: (name) => `联网运行项目的 setup，用的是模型写的 ${name} 的代码。/diff ${name} 可以看全部改动`,
    changedFiles: "它会读这些改动过的文件：",
    withoutNetwork: "不联网时：",
    unapproved:
      "⚠️ 这个变更改了 `setup` 要读的文件。它不联网就会失败，而管理员没有批准联网，所以新的依赖没有装上。下一次 `/apply` 或 `/verify` 会再请管理员批准。",
    unapprovedForTask:
      "这个变更改了项目 setup 要读的文件。它不联网就会失败，而管理员没有批准联网，所以新的依赖没有装上。下一个阶段会再请求批准。在那之前，`bash` 加 `network: true` 会请管理员批准，装上的依赖只用于本任务。请说明哪些没能运行。",
  },
  none: "无",
  next: (command) => `建议下一步：\`${command}\``,
  duelAdvised: (hazards, name) => `这个变更涉及${hazards}，实施时建议对决审查：\`/apply ${name} --duel\``,
  noProject: (chat) => `这个聊天还没有项目。请管理员在 crew.yaml 的 \`projects\` 里加上 \`${chat}\`。`,
  askTheLead: (lead) => `流程由${lead}主持，请对它说。`,
  upgraded: "这个阶段是旧版本开始的，无法接着做。分支上的改动都还在，请重新开始这个阶段。",
  rolledBack: (name, to, left) => `\`${name}\` 已回到检查点 ${to}，之后的改动（到提交 ${left} 为止）已撤销。`,
  checkpoints: "还可以返回到",
  ruling: { upheld: "成立", rejected: "不成立" },
  colon: "：",
  noCheckpoint: (name) => `\`${name}\` 没有这样一个可以返回的检查点。`,
  checkpoint: (name, number, before, commit) =>
    `- \`/rollback ${name} ${number}\`：「${before}」之前（${commit}）`,
  unverified: (name) => `⚠️ \`${name}\` 现在的内容还没有通过验收。`,
  noChanges: "还没有任何改动。",
  diffCut: (characters) => `其余 ${characters} 个字符没有显示。`,
  pushed: (branch, commit) => `已推送到分支 \`${branch}\`（${commit}）。`,
  prInterrupted: "⚠️ `pr` 命令被中断，没有再次运行。请确认 PR 是否已经建好；如果没有，再发一次 `/push`。",
  prFailed: "⚠️ `pr` 命令失败了：",
  commandFailed: (detail) => `⚠️ 没有完成：${detail}`,
  help: {
    stages: "`/propose`、`/review`、`/apply`、`/verify`：变更流程；`/fix <需求>`：小改动一步做完",
    changes: "`/diff`、`/push`、`/sync`、`/rollback`：查看和处理改动",
  },
  usage:
    "用法：`/propose <需求>`、`/review <变更> [备注]`、`/apply <变更> [--duel] [备注]`、`/verify <变更> [备注]`、`/fix <需求>`、`/rollback <变更> [检查点]`、`/diff [变更]`、`/push [变更] [--branch <分支>]`、`/sync [变更]`、`/revise [PR 编号]`、`/merge [PR 编号] [提交]`",
};
