/** What is said in the chat about quotes, files, images and history. */
export interface MediaWords {
  quote: string;
  forwarded: string;
  history: string;
  image: string;
  file(name: string): string;
  lacksScope(scopes: string): string;
  unread(what: string, why: string): string;
  unsent(what: string, why: string): string;
  unsaved(what: string, why: string): string;
  recalled: string;
  inBundle: string;
  tooBig(bytes: number): string;
  tooMany(count: number): string;
  holdsSecret: string;
  imageUnfit: string;
  imagesRefused: string;
}

export const MEDIA_WORDS: Record<"zh" | "en", MediaWords> = {
  zh: {
    quote: "引用的消息",
    forwarded: "转发的内容",
    history: "聊天记录",
    image: "图片",
    file: (name) => `文件「${name}」`,
    lacksScope: (scopes) => `应用缺少权限 ${scopes}`,
    unread: (what, why) => `没能读取${what}：${why}`,
    unsent: (what, why) => `没能发送${what}：${why}`,
    unsaved: (what, why) => `没能把${what}存入工作区：${why}`,
    recalled: "它已被撤回",
    inBundle: "飞书不提供合并转发里的附件，请单独发送",
    tooBig: (bytes) => `超过了 ${bytes} 字节（limits.fileBytes）`,
    tooMany: (count) => `一次最多读取 ${count} 个文件和图片，其余的没有读取`,
    holdsSecret: "其中含有机器人的密钥",
    imageUnfit: "有图片太大或格式不受支持，模型没有看到",
    imagesRefused: "模型拒绝了带图片的请求，因此没有看到图片",
  },
  en: {
    quote: "the quoted message",
    forwarded: "what was forwarded",
    history: "the chat's history",
    image: "an image",
    file: (name) => `the file "${name}"`,
    lacksScope: (scopes) => `the app lacks the scope ${scopes}`,
    unread: (what, why) => `Could not read ${what}: ${why}`,
    unsent: (what, why) => `Could not send ${what}: ${why}`,
    unsaved: (what, why) => `Could not put ${what} in the workspace: ${why}`,
    recalled: "it was recalled",
    inBundle: "Feishu does not give out what is attached inside a forwarded bundle, so send it on its own",
    tooBig: (bytes) => `it is over ${bytes} bytes (limits.fileBytes)`,
    tooMany: (count) => `Only the first ${count} files and images were read`,
    holdsSecret: "it holds one of the crew's secrets",
    imageUnfit: "An image was too large or of an unsupported kind, so the model has not seen it",
    imagesRefused: "The model refused a request with images, so it has not seen them",
  },
};
