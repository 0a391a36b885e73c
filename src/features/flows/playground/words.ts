import type { Finding, Packet } from "../stages/task-result.js";

/** A section that a reviewer adds to a document, and its reason. */
interface Addition {
  heading: string;
  text: string;
  why: string;
}

/** What the playground's script writes and says in a flow, in one language. */
export interface ScriptWords {
  /** Every summary goes through this. */
  scripted(summary: string): string;
  callFailed: string;
  /** By path in the change's folder. */
  documents(wish: string, source: string): Record<string, string>;
  proposed: string;
  scope: string;
  direction: Addition;
  feasibility: Addition;
  nothingToAdd: string;
  merged(name: string): string;
  packet: Packet;
  implemented: string;
  implementedAgain: string;
  bug: Pick<Finding, "problem" | "impact" | "suggestion">;
  found: string;
  ruled: string;
  fixed: string;
  clean: string;
  accepted: string;
  tested: string;
}

const quoted = (text: string): string => text.replace(/^/gm, "> ");

export const SCRIPT_WORDS: Record<"zh" | "en", ScriptWords> = {
  zh: {
    scripted: (summary) => `（脚本）${summary}`,
    callFailed: "一次工具调用出错了，原因见控制台里这次运行的详情。",
    documents: (wish, source) => ({
      "proposal.md": `## Why\n\n${quoted(wish)}\n\n## What Changes\n\n脚本读不懂需求，用一个输入校验代替它。\n\n## Impact\n\n新增 \`${source}\` 和它的测试。\n`,
      "specs/input/spec.md":
        "## ADDED Requirements\n\n### Requirement: 输入长度\n\n系统 SHALL 只接受 1 到 20 个字符。\n\n#### Scenario: 正好到上限\n\n- **WHEN** 输入有 20 个字符\n- **THEN** 接受它\n",
      "design.md": "## Decisions\n\n一个纯函数 `accepts(input)`。\n\n## Risks\n\n上限容易差一。\n",
      "tasks.md": "- [ ] 1.1 写 `accepts`\n- [ ] 1.2 写它的测试\n",
    }),
    proposed:
      "我是脚本，不是模型：不管需求是什么，写的都是「只接受 1 到 20 个字符」。文件、git 和各道关卡是真的。",
    scope: "对照项目现状看四份文档，重点是范围和边界情况。",
    direction: {
      heading: "## Non-Goals",
      text: "不检查输入的内容。",
      why: "提案没说不做什么，我在 proposal.md 里补上了。",
    },
    feasibility: {
      heading: "## Edge Cases",
      text: "0、1、20 和 21 个字符。",
      why: "可行。设计漏了边界情况，我在 design.md 里补上了。",
    },
    nothingToAdd: "上次评审的补充还在，没有新的意见。",
    merged: (name) => `两份评审没有冲突，可以实施。想看对决审查，就用 \`/apply ${name} --duel\`。`,
    packet: {
      goal: "只接受 1 到 20 个字符的输入。",
      boundaries: "只改 src/ 和 test/。",
      risks: "上限容易差一。",
      acceptance: "接受 1 和 20 个字符，拒绝 0 和 21 个。",
    },
    implemented: "写好了 `accepts` 和它的测试，故意留了一个小缺陷。",
    implementedAgain: "重写了 `accepts`，故意把那个小缺陷又放了回去。",
    bug: { problem: "上限差一。", impact: "正好 20 个字符的输入被拒绝。", suggestion: "把 `<` 改成 `<=`。" },
    found: "找到一个缺陷。",
    ruled: "已对照代码逐条核对。",
    fixed: "正好 20 个字符的输入会被拒绝。已把 `<` 改成 `<=`。",
    clean: "没有发现缺陷。",
    accepted: "代码和规格一致，上限也对了。",
    tested: "对照场景读了代码，没有发现问题；我自己没有运行它。",
  },
  en: {
    scripted: (summary) => `(Scripted) ${summary}`,
    callFailed: "A tool call failed. The run's page in the console says why.",
    documents: (wish, source) => ({
      "proposal.md": `## Why\n\n${quoted(wish)}\n\n## What Changes\n\nA script cannot read a wish, so an input check stands in for it.\n\n## Impact\n\nAdds \`${source}\` and its test.\n`,
      "specs/input/spec.md":
        "## ADDED Requirements\n\n### Requirement: Input length\n\nThe system SHALL accept only 1 to 20 characters.\n\n#### Scenario: At the limit\n\n- **WHEN** the input has 20 characters\n- **THEN** it is accepted\n",
      "design.md":
        "## Decisions\n\nOne pure function, `accepts(input)`.\n\n## Risks\n\nThe limit may be off by one.\n",
      "tasks.md": "- [ ] 1.1 Write `accepts`\n- [ ] 1.2 Write its test\n",
    }),
    proposed:
      'I am a script, not a model: whatever the wish, I propose "accept only 1 to 20 characters". The files, git and the gates are real.',
    scope: "Hold the four documents against the project, above all for scope and edge cases.",
    direction: {
      heading: "## Non-Goals",
      text: "Checking what the input says.",
      why: "The proposal did not say what it leaves out, so I added that to proposal.md.",
    },
    feasibility: {
      heading: "## Edge Cases",
      text: "0, 1, 20 and 21 characters.",
      why: "Feasible. The design had no edge cases, so I added them to design.md.",
    },
    nothingToAdd: "What the last review added is still there, and I have nothing new.",
    merged: (name) =>
      `The reviews agree, so it can be applied. To see a duel, use \`/apply ${name} --duel\`.`,
    packet: {
      goal: "Accept only an input of 1 to 20 characters.",
      boundaries: "Change only src/ and test/.",
      risks: "The limit may be off by one.",
      acceptance: "1 and 20 characters are accepted, 0 and 21 are refused.",
    },
    implemented: "I wrote `accepts` and its test, and left a small bug on purpose.",
    implementedAgain: "I wrote `accepts` again, and put the small bug back on purpose.",
    bug: {
      problem: "The limit is off by one.",
      impact: "An input of exactly 20 characters is refused.",
      suggestion: "Change `<` to `<=`.",
    },
    found: "I found one bug.",
    ruled: "I checked each claim against the code.",
    fixed: "An input of exactly 20 characters was refused. I changed `<` to `<=`.",
    clean: "I found no bug.",
    accepted: "The code matches the spec, the limit included.",
    tested: "I read the code against the scenario and found nothing wrong. I did not run it myself.",
  },
};
