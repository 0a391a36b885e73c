import type { IgnoreCode } from "../../../protocol/ignored.js";

/** Why a message was ignored. The English is stored with the code. */
export const ignoredZh: Record<IgnoreCode, (subject: string) => string> = {
  "for-no-bot": () => "没有 @ 本团队的任何机器人",
  "for-other-bots": (bots) => `这条消息是发给 ${bots} 的`,
  "user-not-allowed": (user) => `${user} 不在 allow.users 中`,
  "chat-not-allowed": (chat) => `${chat} 不在 allow.chats 中`,
  "other-company": (user) => `${user} 来自其他企业，且不在 allow.guests 中`,
  "unknown-company": (user) =>
    `飞书没有说明 ${user} 属于哪家企业，且此人不在 allow.guests 中；开通 im:chat:read 和 tenant:tenant:readonly 权限有助于判断`,
  "unknown-sender": () => "飞书没有说明发送者是谁",
  "stop-without-mention": () => "停止别人的运行需要 @ 机器人",
  "before-deletion": () => "发送于这个会话的数据被删除之前",
  duplicate: () => "重复的消息",
  "part-of-answer": () => "属于前一条回答",
  "part-of-report": () => "属于前一条汇报",
  "part-of-request": () => "其中的文件属于另一条请求",
  "bot-without-mention": () => "来自机器人，且没有 @ 这个机器人",
  "from-crew": () => "来自本团队的机器人，它们的任务和汇报通过存储传递",
  "from-crew-without-run": () => "来自本团队的机器人，但不属于任何运行",
  "from-namesake": (bot) => `发送者与 ${bot} 同名，且消息不属于任何运行`,
  "from-foreign-bot": () => "来自团队以外的机器人",
  "foreign-acknowledgement": () => "只是团队以外的机器人发来的一句确认",
  "too-many-foreign": () => "这个会话已处理了太多来自团队以外的机器人的消息",
};
