/** Why a coding agent did not finish its task. */
export type AgentFault =
  | { kind: "missing" | "login" | "error"; detail: string }
  | { kind: "exited"; status: number; detail: string }
  | { kind: "version"; version: number }
  | { kind: "start-timeout" | "silent"; seconds: number }
  | { kind: "stopped"; reason: string }
  | { kind: "too-many-waiting"; count: number }
  | { kind: "settings"; files: string[] }
  | { kind: "restarted" | "empty" | "refused" | "untrusted" | "webhook" };

interface AgentWords {
  fault(fault: AgentFault): string;
  actions: Record<"change" | "run", string>;
  /** What the agent's programs can reach. */
  where(isSandboxed: boolean): string;
  /** The first line of what an admin is shown. */
  permission(where: string): string;
  settings(where: string): string;
}

function zhFault(fault: AgentFault): string {
  switch (fault.kind) {
    case "missing":
      return `agent 无法启动，请安装它，或修改机器人文件里的 agent.command：「${fault.detail}」`;
    case "login":
      return `agent 需要登录，请以运行 crew 的用户登录，或在 agent.env 里给它密钥：「${fault.detail}」`;
    case "error":
      return `agent 报错：「${fault.detail}」`;
    case "exited":
      return `agent 中途退出，状态码 ${fault.status}${fault.detail && `：「${fault.detail}」`}`;
    case "version":
      return `agent 使用 ACP 第 ${fault.version} 版，这里只支持第 1 版`;
    case "start-timeout":
      return `agent 启动后 ${fault.seconds} 秒内没有应答，请检查 agent.args 是否开启了 ACP`;
    case "silent":
      return `agent 已有 ${fault.seconds} 秒没有动静（limits.modelIdleSeconds）`;
    case "stopped":
      return `agent 没做完就停下了（${fault.reason}）`;
    case "too-many-waiting":
      return `已有 ${fault.count} 个 agent 在等待审批（limits.concurrentTurns），请先处理审批`;
    case "settings":
      return `目录里有 agent 会加载的设置，没有得到管理员批准：${fault.files.join("、")}`;
    case "restarted":
      return "机器人重启，agent 随之中断；它已做的改动可能还在目录里";
    case "empty":
      return "agent 结束时什么也没说";
    case "refused":
      return "agent 请求的操作没有获批，它就此停下了";
    case "untrusted":
      return "这个机器人靠 agent 工作，只接受 allow.bots 里的机器人派来的任务";
    case "webhook":
      return "这个机器人靠 agent 工作，而 agent 会改动文件；要让触发器用它，请在该触发器的 tools 里加上 agent";
  }
}

function enFault(fault: AgentFault): string {
  switch (fault.kind) {
    case "missing":
      return `the agent cannot be started. Install it, or correct agent.command in the bot's file: ${fault.detail}`;
    case "login":
      return `the agent wants a login. Log in as the crew's user, or give it a key in agent.env: ${fault.detail}`;
    case "error":
      return `the agent reported an error: ${fault.detail}`;
    case "exited":
      return `the agent exited with status ${fault.status}${fault.detail && `: ${fault.detail}`}`;
    case "version":
      return `the agent speaks version ${fault.version} of ACP, and the crew only version 1`;
    case "start-timeout":
      return `the agent did not answer within ${fault.seconds} s of its start. Check that agent.args turns ACP on`;
    case "silent":
      return `the agent was silent for ${fault.seconds} s (limits.modelIdleSeconds)`;
    case "stopped":
      return `the agent stopped early (${fault.reason})`;
    case "too-many-waiting":
      return `${fault.count} agents are waiting for approval (limits.concurrentTurns). Answer those first`;
    case "settings":
      return `the folder holds settings that an agent would load, and no admin approved them: ${fault.files.join(", ")}`;
    case "restarted":
      return "the bot was restarted, which ended its agent. What it had changed may still be in the folder";
    case "empty":
      return "the agent ended without a word";
    case "refused":
      return "the agent stopped when what it asked for was not approved";
    case "untrusted":
      return "this bot works through an agent, and takes tasks only from the bots in allow.bots";
    case "webhook":
      return "this bot works through an agent, which can change files. To let the trigger use it, add agent to the trigger's tools";
  }
}

export const AGENT_WORDS: Record<"zh" | "en", AgentWords> = {
  zh: {
    fault: zhFault,
    actions: { change: "修改文件", run: "运行命令" },
    where: (isSandboxed) =>
      isSandboxed
        ? "在沙箱里，可以使用本任务的目录、agent 的登录信息和它获准访问的主机"
        : "没有沙箱，拥有 crew 用户的全部权限",
    permission: (where) => `# 由 agent 执行：${where}`,
    settings: (where) => `# 启动 agent。目录里的这些设置可以让它不经询问就运行命令：${where}`,
  },
  en: {
    fault: enFault,
    actions: { change: "changing the file", run: "running" },
    where: (isSandboxed) =>
      isSandboxed
        ? "in the sandbox, with the task's folder, the agent's login and its allowed hosts"
        : "with no sandbox, and all the rights of the crew's user",
    permission: (where) => `# done by the agent ${where}`,
    settings: (where) =>
      `# start the agent. These settings in the folder can make it run commands unasked, ${where}`,
  },
};
