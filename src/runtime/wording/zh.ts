import { chatZh } from "./chat-zh.js";
import { evidenceZh } from "./evidence.js";
import { peopleZh } from "./people.js";
import type { Words } from "./words.js";

const TYPES = new Map([
  ["folder", "文件夹"],
  ["audio", "语音"],
  ["media", "视频"],
  ["sticker", "表情包"],
  ["hongbao", "红包"],
  ["share_chat", "群名片"],
  ["share_user", "个人名片"],
]);

export const zh: Words = {
  language: "zh",
  chat: chatZh,
  evidence: evidenceZh,
  people: peopleZh,
  someone: "群成员",
  status: { done: "已完成", failed: "失败", "timed-out": "超时", cancelled: "已取消" },
  modelFault: {
    rate: "模型接口一直在限流",
    server: "模型接口出错",
    stalled: "模型长时间没有响应，超过了 `limits.modelIdleSeconds`",
    key: "模型的 API Key 无效，请管理员检查配置",
    balance: "模型账户余额或额度不足",
    filter: "内容被模型服务商的审核拦截",
    overflow: "内容超出了模型的上下文长度",
    request: "模型接口拒绝了请求",
    empty: "模型没有给出任何内容",
    length: "模型的输出多次被长度上限截断",
    oversized: "模型的回复超过了 12 MB 或 1000 个调用的上限，已丢弃",
    repeating: "模型反复发起同一个调用，已停止",
    markup: "模型反复把工具调用写成无法执行的文字",
    looping: "模型的输出不断重复，已停止",
  },
  limit: {
    taskTimeoutSeconds: (value) => `超过了 ${value} 秒的时限`,
    stepsPerTurn: (value) => `用完了 ${value} 步`,
    tasksPerRun: (value) => `一次请求最多分出 ${value} 个任务`,
    tokensPerRun: (value) => `用完了 ${value} 个 token 的预算`,
    dependencyDepth: (value) => `任务依赖最多 ${value} 层`,
    requestsPerMinute: (value) => `每人每分钟最多 ${value} 条请求，请稍后再发`,
    queuedTasks: (value) => `已有 ${value} 个任务在排队，请稍后再试`,
    lateRequestSeconds: (value) => `我错过了这条消息，看到时已过去 ${value} 秒以上；如仍需要，请重新发送`,
  },
  withDetail: (text, detail) => `${text}（${detail}）`,
  dependency: (title) => `它依赖的「${title}」没有完成`,
  notPosted: "任务消息发不到群里",
  crashed: (times) => `处理它时进程崩溃了 ${times} 次`,
  unreadable: (type) => `我还读不了${TYPES.get(type) ?? ` ${type} `}消息，请改用文字`,
  internal: "内部错误",
  missingScope: (scope) => `应用缺少权限 \`${scope}\`，无法 @ 其他机器人，任务已由子代理完成`,
  taskTitle: (title) => `**任务：${title}**`,
  taskNotDone: (title, assignee, status, why) => `⚠️ 「${title}」（${assignee}）${status}：${why}`,
  doneLater: (line, title, assignee) => `${line}；后来由${assignee}的「${title}」接替并完成`,
  requestNotDone: (why) => `⚠️ 这条请求没有完成：${why}`,
  reportOf: (title, assignee) => `**「${title}」（${assignee}）的汇报**`,
  notified: (names) => `已通知${names.join("、")}。`,
  noticeNotPosted: (name) => `⚠️ 给${name}的通知没有发出`,
  down: (name) => `⚠️ ${name}目前不在线。它恢复后会接着做，否则任务将按时限结束。`,
  refused: (detail, run) =>
    `⚠️ 飞书拒收了这段内容（${detail}）。管理员可用 feishu-crew runs ${run} 查看原文。`,
  tasksNotDone: (count) => `有 ${count} 个任务没有完成。`,
  possibleRepeat: "（这条消息可能已经发过一次）",
  noAdmins: (asker) =>
    `这项操作需要管理员批准，但还没有设置管理员。请在 crew.yaml 里写上 \`admins: [管理员的 union_id]\` 并重启；你的是 \`${asker}\``,
  adminsAnswer: "只有管理员可以回答。",
  howToAnswer: (bot, minutes) => `请在 ${minutes} 分钟内${bot ? ` @${bot} ` : "直接"}回复，或引用这条消息。`,
  asks: (name) => `**${name}有个问题**`,
  approvalWanted: (name) => `**${name}请求批准这项操作**`,
  approvalWantedFor: (name, requester) => `**${name}在与${requester}的私聊中请求批准这项操作**`,
  howToApprove: {
    admin: (bot, code, minutes) =>
      `请管理员在 ${minutes} 分钟内${bot ? ` @${bot} ` : ""}回复「同意 ${code}」或「拒绝 ${code}」。「全部同意 ${code}」还会放行本次请求中后续的所有命令。只有一条待批时可以不写编号。`,
    requester: (bot, code, minutes) =>
      `请提出人在 ${minutes} 分钟内${bot ? ` @${bot} ` : ""}回复「同意 ${code}」或「拒绝 ${code}」。`,
  },
  delivered: {
    done: "完成",
    done_with_concerns: "完成，但有疑虑",
    needs_context: "缺少信息",
    blocked: "受阻",
    failed: "没能完成",
  },
  withConcerns: (text) => `${text}\n\n（完成，但有疑虑）`,
  plainReport: { admitted: "汇报里说没能完成", rejected: "从汇报看，任务没有完成" },
  badDelivery: "几次都没有用 deliver 正确交付",
  busy: (name) => `变更 \`${name}\` 上已有一个阶段在进行，请等它结束`,
  lacksScope: (scopes) => `应用缺少权限 ${scopes}`,
  orExternalGroup: (cause) => `${cause}；如果这是外部群，也可能是应用没有开启「对外共享」`,
  sendWithMention: (cause) => `${cause}。要给我文件或图片，请把它和 @ 放在同一条消息里`,
  imagesRefused: "模型拒绝了带图片的请求，因此没有看到图片",
  fileUnread: (name, cause) => `没能读取文件「${name}」：${cause}`,
  askedAdmins: "有一项操作需要批准，已私信管理员审批。",
  adminsOnly: (asker) =>
    `只有管理员可以这样做。管理员写在 crew.yaml 的 \`admins\` 里；你的 union_id 是 \`${asker}\`。`,
  noWorkspaceHere: (asker) =>
    `私聊里只有管理员或 \`allow.users\` 里的人可以使用工作区；你的 union_id 是 \`${asker}\`。`,
};
