// All but the first two go into the draft of an eval job, most of them as comments.
const en = {
  noRun: (id: string) => `There is no run "${id}". Take an id from the list of runs.`,
  requestGone:
    "The run's request has been deleted (retentionDays) or cannot be read, so no job can be made of it.",

  heading: (id: string) =>
    `The start of an eval job, made from run ${id}.\nIt holds what people wrote, so read it before you share it.\n` +
    `Save it as evals/run-${id}/job.yaml in the crew's folder, write the checks at the end, and run:\n` +
    `  feishu-crew eval --only run-${id}`,
  history: "What the crew read of the chat's history, without the messages that addressed a bot.",
  earlier: "Earlier talk, which is played first. Delete what the request does not need.",
  request: "The request.",
  followUp: "Said while the crew was at work.",
  mode: "Gives the request the consent to @ other bots that it had in the chat.",
  addedMentions: "The last line is added: the person had allowed these bots before.",
  addressed: (bot: string) => `It was for ${bot}. In a job, the lead gets every message.`,
  files: "These files came with it. Put them in files/ beside this file, and add this below `say`:",
  savedAt: (paths: string) => `The crew saved them in the chat's folder: ${paths}`,
  answered: "The crew answered:",
  noAnswer: "The crew gave no answer.",
  saidNext: "The person then said:",
  answers: "The person's answers. A job gives all of this in reply to each question.",
  approved:
    "A call was approved. To approve it here too, add `approval: approve` under `person`. It then really runs.",
  checks:
    "Write the checks here, in place of the TODO. Until then the job fails. docs/eval.md lists all kinds.",
  todo: "TODO: a figure or a word that only a right answer has",
  onlyAttached: "See what I have attached.",
  noReport: "Done.",
  gone: "(This text has been deleted.)",
};

const zh: typeof en = {
  noRun: (id) => `没有运行“${id}”。请从运行列表里取一个 id。`,
  requestGone: "这次运行的请求已被清理（retentionDays）或无法读取，不能生成评测任务。",

  heading: (id) =>
    `评测任务的草稿，来自运行 ${id}。里面有群成员的原话，分享前请先看一遍。\n` +
    `把它存为团队目录下的 evals/run-${id}/job.yaml，在末尾写好检查项，然后运行：\n` +
    `  feishu-crew eval --only run-${id}`,
  history: "机器人当时读到的聊天记录，不含发给机器人的消息。",
  earlier: "之前的对话，会先重放。和这次请求无关的可以删掉。",
  request: "这次的请求。",
  followUp: "机器人干活期间补充的话。",
  mode: "让这次请求和当时一样，可以或不可以 @ 其他机器人。",
  addedMentions: "最后一行是补上的：提出人之前已同意找这些机器人。",
  addressed: (bot) => `这句话当时是对${bot}说的。评测里每条消息都发给队长。`,
  files: "它带有这些文件。把它们放进本文件旁的 files/，再在 `say` 下面加上：",
  savedAt: (paths) => `文件当时存在该会话的目录里：${paths}`,
  answered: "当时的回答：",
  noAnswer: "当时没有回答。",
  saidNext: "提出人接着说：",
  answers: "提出人对提问的回答。评测里每次提问都会得到这整段话。",
  approved: "当时批准过一次调用。若评测里也要批准，在 `person` 下加上 `approval: approve`。它会真的执行。",
  checks: "在这里写检查项，替换掉 TODO。没写之前这个任务不会通过。各种检查项见 docs/eval.md。",
  todo: "TODO: 只有正确回答才会有的数字或词",
  onlyAttached: "请看附件。",
  noReport: "做完了。",
  gone: "（这段文字已被清理。）",
};

export const FEEDBACK_WORDS = { en, zh };
export type FeedbackWords = typeof en;
