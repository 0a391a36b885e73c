/** What the playground's script says, in one language. Every text says that it is scripted. */
export interface ScriptWords {
  answer(name: string, hasCrew: boolean): string;
  title(worker: string): string;
  task(job: string, specialty: string): string;
  report(title: string): string;
  summary(done: number, total: number): string;
  subagents: string;
  notDone: string;
  realModel: string;
  called: (tool: string) => string;
  /** Opens with words that code takes for a report of failure. */
  failed: (tool: string) => string;
  release: {
    where: string;
    places: string[];
    released(place: string): string;
    noAnswer: string;
    notRun: string;
  };
}

const ZH_REAL =
  "这些话来自脚本，不是模型。在 `.env` 里设置 OPENAI_API_KEY 和 OPENAI_MODEL 即可换成真实模型。";
const EN_REAL =
  "These words come from a script, not a model. Set OPENAI_API_KEY and OPENAI_MODEL in `.env` for a real one.";

export const SCRIPT_WORDS: Record<"zh" | "en", ScriptWords> = {
  zh: {
    answer: (name, hasCrew) =>
      `你好，我是${name}。简单的问题由我直接回答。` +
      `${hasCrew ? "想看大家协作，可以说：群内协作 实现用户登录功能" : ""}\n\n${ZH_REAL}`,
    title: (worker) => `${worker}负责的部分`,
    task: (job, specialty) =>
      `请完成「${job}」中你的部分${specialty && `：${specialty}`}\n（脚本生成的任务）`,
    report: (title) => `「${title}」已完成。（脚本生成的汇报，并没有真的动手）`,
    summary: (done, total) => `${total} 个任务完成了 ${done} 个，汇报如下：`,
    subagents: "你没有要求群内协作，所以他们以子代理的身份完成了任务。加上「群内协作」就能在群里看到全过程。",
    notDone: "没有完成。",
    realModel: ZH_REAL,
    called: (tool) => `脚本调用了 \`${tool}\`。结果见控制台里这次运行的详情。`,
    failed: (tool) => `无法完成：脚本调用 \`${tool}\` 时出错了。原因见控制台里这次运行的详情。`,
    release: {
      where: "发布到哪个环境？",
      places: ["预发环境", "生产环境"],
      released: (place) => `已发布到「${place}」。（脚本演示，并没有真的发布）`,
      noAnswer: "没有发布：没有人回答发布到哪里。（脚本演示）",
      notRun: "没有发布：命令未获批准，或没能运行。（脚本演示）",
    },
  },
  en: {
    answer: (name, hasCrew) =>
      `Hello, I am ${name}. I answer simple questions myself.` +
      `${hasCrew ? ' To see the crew at work, say "work together: build a login page".' : ""}\n\n${EN_REAL}`,
    title: (worker) => `${worker}'s part`,
    task: (job, specialty) =>
      `Please do your part of "${job}"${specialty && `: ${specialty}`}\n(A scripted task.)`,
    report: (title) => `"${title}" is done. (A scripted report: no real work was done.)`,
    summary: (done, total) => `${done} of ${total} tasks are done. The reports:`,
    subagents:
      'You did not ask for work in the group, so they worked as subagents. Add "work together" to watch them.',
    notDone: "Not done.",
    realModel: EN_REAL,
    called: (tool) => `The script called \`${tool}\`. The run's page in the console has the result.`,
    failed: (tool) =>
      `I could not complete this: the script's call of \`${tool}\` failed. The run's page in the console says why.`,
    release: {
      where: "Where shall it go?",
      places: ["Staging", "Production"],
      released: (place) => `Released to "${place}". (A scripted play: nothing was really released.)`,
      noAnswer: "Not released: nobody said where to. (A scripted play.)",
      notRun: "Not released: the command was not approved, or could not run. (A scripted play.)",
    },
  },
};
