import type { Bilingual } from "../../support/language.js";

/** What a kind of call is for, and which scopes it needs. */
interface RouteInfo {
  /** Completes the error message "没能…" or "Could not …". */
  purpose: Bilingual;
  /** Any one will do. */
  scopes: string[];
  /** A further scope that the call needs in a group. */
  groupScope?: string;
  /** Whether Feishu may reject the call for its content. */
  sendsContent?: true;
}

const SEND = "im:message:send_as_bot";
const READ = "im:message:readonly";
const READ_GROUP = "im:message.group_msg";
const WRITE_SHEETS = "sheets:spreadsheet";

export const ROUTES = {
  token: { purpose: { zh: "获取令牌", en: "get a token" }, scopes: [] },
  endpoint: { purpose: { zh: "建立长连接", en: "open the long connection" }, scopes: [] },
  identify: { purpose: { zh: "读取机器人信息", en: "read the bot's details" }, scopes: [] },
  scopes: { purpose: { zh: "列出应用的权限", en: "list the app's scopes" }, scopes: [] },
  application: {
    purpose: { zh: "读取应用设置", en: "read the app's settings" },
    scopes: ["application:application:self_manage"],
  },
  send: { purpose: { zh: "发送消息", en: "send a message" }, scopes: [SEND], sendsContent: true },
  reply: { purpose: { zh: "发送回复", en: "send a reply" }, scopes: [SEND], sendsContent: true },
  react: {
    purpose: { zh: "添加表情回复", en: "add a reaction" },
    scopes: ["im:message.reactions:write_only"],
  },
  redraw: { purpose: { zh: "更新卡片", en: "update a card" }, scopes: [SEND], sendsContent: true },
  stream: {
    purpose: { zh: "流式更新卡片", en: "stream into a card" },
    scopes: ["cardkit:card:write"],
    sendsContent: true,
  },
  upload: { purpose: { zh: "上传文件", en: "upload a file" }, scopes: ["im:resource"], sendsContent: true },
  download: { purpose: { zh: "下载文件", en: "download a file" }, scopes: [READ] },
  bots: {
    purpose: { zh: "列出群里的机器人", en: "list the bots of a group" },
    scopes: ["im:chat.members:read"],
  },
  members: {
    purpose: { zh: "列出群成员", en: "list the members of a chat" },
    scopes: ["im:chat.members:read"],
  },
  contact: {
    purpose: { zh: "读取姓名", en: "read a person's name" },
    scopes: ["contact:user.basic_profile:readonly"],
  },
  groups: { purpose: { zh: "列出机器人所在的群", en: "list the bot's groups" }, scopes: ["im:chat:read"] },
  chat: { purpose: { zh: "读取会话信息", en: "read a chat's details" }, scopes: ["im:chat:read"] },
  tenant: {
    purpose: { zh: "读取应用所属的企业", en: "read which company the app belongs to" },
    scopes: ["tenant:tenant:readonly"],
  },
  history: { purpose: { zh: "读取聊天记录", en: "read a chat's history" }, scopes: [READ] },
  groupHistory: {
    purpose: { zh: "读取群聊记录", en: "read a group's history" },
    scopes: [READ],
    groupScope: READ_GROUP,
  },
  message: { purpose: { zh: "读取消息", en: "read a message" }, scopes: [READ] },
  groupMessage: { purpose: { zh: "读取消息", en: "read a message" }, scopes: [READ], groupScope: READ_GROUP },
  docRead: { purpose: { zh: "读取文档", en: "read a document" }, scopes: ["docs:document.content:read"] },
  wikiNode: { purpose: { zh: "找到知识库页面", en: "find a wiki page" }, scopes: ["wiki:node:read"] },
  docOwner: {
    purpose: { zh: "读取文档的所有者", en: "read who owns a document" },
    scopes: ["drive:drive.metadata:readonly"],
  },
  docCollaborators: {
    purpose: { zh: "列出文档的协作者", en: "list a document's collaborators" },
    scopes: ["docs:permission.member:retrieve"],
  },
  docSharing: {
    purpose: { zh: "读取文档的链接分享设置", en: "read who may use a document's link" },
    scopes: ["docs:permission.setting:read"],
  },
  login: { purpose: { zh: "完成登录", en: "log a person in" }, scopes: [] },
  loginHolder: { purpose: { zh: "读取登录者的身份", en: "read who has logged in" }, scopes: [] },
  docConvert: {
    purpose: { zh: "转换 Markdown", en: "convert Markdown" },
    scopes: ["docx:document.block:convert"],
  },
  docCreate: { purpose: { zh: "创建文档", en: "create a document" }, scopes: ["docx:document:create"] },
  docWrite: {
    purpose: { zh: "写入文档", en: "write into a document" },
    scopes: ["docx:document:write_only"],
  },
  docShare: {
    purpose: { zh: "分享文档", en: "share a document" },
    scopes: ["docs:permission.member:create"],
  },
  docLink: {
    purpose: { zh: "获取文档链接", en: "get a document's link" },
    scopes: ["drive:drive.metadata:readonly"],
  },
  docEditable: {
    purpose: { zh: "确认应用能否编辑文档", en: "check that the app may edit a document" },
    scopes: ["docs:permission.member:auth"],
  },
  sheetRead: { purpose: { zh: "读取表格", en: "read a sheet" }, scopes: ["sheets:spreadsheet:readonly"] },
  sheetWrite: { purpose: { zh: "写入表格", en: "write into a sheet" }, scopes: [WRITE_SHEETS] },
  sheetAppend: { purpose: { zh: "向表格追加行", en: "add rows to a sheet" }, scopes: [WRITE_SHEETS] },
  sheetCreate: { purpose: { zh: "创建表格", en: "create a sheet" }, scopes: [WRITE_SHEETS] },
  baseDetails: {
    purpose: { zh: "读取多维表格的设置", en: "read a base's settings" },
    scopes: ["base:app:read"],
  },
  baseTables: {
    purpose: { zh: "列出多维表格的数据表", en: "list a base's tables" },
    scopes: ["base:table:read"],
  },
  baseFields: {
    purpose: { zh: "列出数据表的字段", en: "list a table's fields" },
    scopes: ["base:field:read"],
  },
  baseRecords: {
    purpose: { zh: "读取数据表的记录", en: "read a table's records" },
    scopes: ["base:record:retrieve"],
  },
  baseCreate: {
    purpose: { zh: "向多维表格添加记录", en: "add records to a base" },
    scopes: ["base:record:create"],
  },
  baseUpdate: {
    purpose: { zh: "修改多维表格的记录", en: "change records of a base" },
    scopes: ["base:record:update"],
  },
  freeBusy: {
    purpose: { zh: "读取忙闲信息", en: "read when people are busy" },
    scopes: ["calendar:calendar.free_busy:read"],
  },
  calendar: {
    purpose: { zh: "找到组织者的日历", en: "find the organiser's calendar" },
    scopes: ["calendar:calendar:read"],
  },
  eventCreate: {
    purpose: { zh: "创建日程", en: "create an event" },
    scopes: ["calendar:calendar.event:create"],
  },
  eventInvite: {
    purpose: { zh: "邀请他人参加日程", en: "invite people to an event" },
    scopes: ["calendar:calendar.event:update"],
  },
} satisfies Record<string, RouteInfo>;

export type Route = keyof typeof ROUTES;

export function routeInfo(route: Route): RouteInfo {
  return ROUTES[route];
}
