const en = {
  show: "Show",
  all: "Disliked or failed",
  disliked: "Only disliked",
  votes: "Votes",
  none: {
    title: "Nothing has gone wrong",
    next: "A run is listed here when it fails, or when someone reacts to its answer with a thumbs down.",
  },
  noMatch: { title: "Nothing matches", next: "Remove a filter to see more." },
  noneYet: { title: "None among these runs", next: "There are older runs to look through." },
  noVotes: "No votes yet",
  ofRequester: {
    up: (name: string): string => `${name}, who asked, liked the answer`,
    down: (name: string): string => `${name}, who asked, disliked the answer`,
  },
  draft: "Eval job",
  draftTitle: "The start of an eval job",
  draftHint: "It repeats this run's request, and fails until you write its checks.",
  download: "Download job.yaml",
  copy: "Copy",
  copied: "Copied.",
  copyByHand: "The browser does not allow copying here. The text is selected: press Ctrl-C.",
  close: "Close",
  react: { up: "Good answer", down: "Bad answer" },
};

const zh: typeof en = {
  show: "显示",
  all: "被踩或失败的",
  disliked: "只看被踩的",
  votes: "评价",
  none: { title: "还没有出过问题", next: "运行失败，或有人给它的回答点了踩，就会列在这里。" },
  noMatch: { title: "没有符合条件的运行", next: "去掉一个筛选条件试试。" },
  noneYet: { title: "这一批运行里没有", next: "可以接着查更早的运行。" },
  noVotes: "还没有评价",
  ofRequester: { up: (name) => `提出人${name}点了赞`, down: (name) => `提出人${name}点了踩` },
  draft: "转为评测",
  draftTitle: "评测任务草稿",
  draftHint: "它会重放这次运行的请求。写好检查项之前不会通过。",
  download: "下载 job.yaml",
  copy: "复制",
  copied: "已复制。",
  copyByHand: "浏览器不允许在这里复制。文字已选中，请按 Ctrl-C。",
  close: "关闭",
  react: { up: "回答得好", down: "回答得不好" },
};

export const feedbackWords = { en, zh };
