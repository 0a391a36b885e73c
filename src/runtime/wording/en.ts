import { chatEn } from "./chat-en.js";
import { evidenceEn } from "./evidence.js";
import { peopleEn } from "./people.js";
import type { Words } from "./words.js";

export const en: Words = {
  language: "en",
  chat: chatEn,
  evidence: evidenceEn,
  people: peopleEn,
  someone: "A member",
  status: { done: "done", failed: "failed", "timed-out": "timed out", cancelled: "cancelled" },
  modelFault: {
    rate: "the model's provider kept limiting the rate",
    server: "the model's provider failed",
    stalled: "the model was silent for longer than `limits.modelIdleSeconds`",
    key: "the model's API key is not valid; an admin should check the settings",
    balance: "the model's account is out of credit or quota",
    filter: "the provider's content filter refused it",
    overflow: "it does not fit the model's context",
    request: "the model's provider refused the request",
    empty: "the model said nothing",
    length: "the model's output was cut at its length limit, again and again",
    oversized: "the model's reply went past the size limit of 12 MB or 1,000 calls, and was dropped",
    repeating: "the model kept making the same call, and was stopped",
    markup: "the model kept writing tool calls as text that could not be run",
    looping: "the model kept repeating itself, and was stopped",
  },
  limit: {
    taskTimeoutSeconds: (value) => `it took more than ${value} seconds`,
    stepsPerTurn: (value) => `it used all of its ${value} steps`,
    tasksPerRun: (value) => `a request may make at most ${value} tasks`,
    tokensPerRun: (value) => `it used its budget of ${value} tokens`,
    dependencyDepth: (value) => `dependencies may be at most ${value} deep`,
    requestsPerMinute: (value) => `one person may send ${value} requests a minute; please try again shortly`,
    queuedTasks: (value) => `${value} tasks are queued already; please try again later`,
    lateRequestSeconds: (value) =>
      `I missed this message, and saw it over ${value} seconds late; send it again if you still need it`,
  },
  withDetail: (text, detail) => `${text} (${detail})`,
  dependency: (title) => `it depends on "${title}", which did not get done`,
  notPosted: "its message could not be posted",
  crashed: (times) => `the process crashed ${times} times while working on it`,
  unreadable: (type) => `I cannot read ${type} messages; please send text`,
  internal: "internal error",
  missingScope: (scope) =>
    `The app lacks the scope \`${scope}\` and cannot @ other bots, so subagents did the tasks`,
  taskTitle: (title) => `**Task: ${title}**`,
  taskNotDone: (title, assignee, status, why) => `⚠️ "${title}" (${assignee}) ${status}: ${why}`,
  doneLater: (line, title, assignee) => `${line}. ${assignee} later did "${title}" in its place`,
  requestNotDone: (why) => `⚠️ This request did not get done: ${why}`,
  reportOf: (title, assignee) => `**Report on "${title}" (${assignee})**`,
  notified: (names) => `Notified ${names.join(", ")}.`,
  noticeNotPosted: (name) => `⚠️ The notice to ${name} could not be posted`,
  down: (name) =>
    `⚠️ ${name} is offline. It will go on when it is back; otherwise its task ends at the deadline.`,
  refused: (detail, run) =>
    `⚠️ Feishu refused this text (${detail}). An admin can read it with: feishu-crew runs ${run}`,
  tasksNotDone: (count) => `Tasks not done: ${count}.`,
  possibleRepeat: "(This message may be a repeat.)",
  noAdmins: (asker) =>
    `That needs an admin's approval, and no admin is set. Put \`admins: [their union_id]\` in crew.yaml and restart; yours is \`${asker}\``,
  adminsAnswer: "Only an admin can answer.",
  howToAnswer: (bot, minutes) =>
    `Please quote this message, or reply${bot ? ` with @${bot}` : ""}, within ${minutes} min.`,
  asks: (name) => `**${name} has a question**`,
  approvalWanted: (name) => `**${name} asks for approval of this**`,
  approvalWantedFor: (name, requester) =>
    `**${name} asks for approval of this, in a direct chat with ${requester}**`,
  howToApprove: {
    admin: (bot, code, minutes) =>
      `An admin can reply${bot ? ` with @${bot} and` : ""} "approve ${code}" or "refuse ${code}" within ${minutes} min. "approve all ${code}" also covers the rest of this request. If only one is open, the code can be left out.`,
    requester: (bot, code, minutes) =>
      `Only the requester can decide. Reply${bot ? ` with @${bot} and` : ""} "approve ${code}" or "refuse ${code}" within ${minutes} min.`,
  },
  delivered: {
    done: "done",
    done_with_concerns: "done, with concerns",
    needs_context: "it needs more context",
    blocked: "it is blocked",
    failed: "it could not do it",
  },
  withConcerns: (text) => `${text}\n\n(Done, with concerns.)`,
  plainReport: {
    admitted: "its report says that it could not do it",
    rejected: "its report shows that it was not done",
  },
  badDelivery: "it failed several times to end with a valid call of deliver",
  busy: (name) => `a stage is under way on the change \`${name}\`; please wait for it to end`,
  lacksScope: (scopes) => `the app lacks the scope ${scopes}`,
  orExternalGroup: (cause) => `${cause}; or, if this is an external group, the app's external sharing is off`,
  sendWithMention: (cause) => `${cause}. To give me a file or an image, put it in the same message as the @`,
  imagesRefused: "The model refused a request with images, so it has not seen them",
  fileUnread: (name, cause) => `Could not read the file "${name}": ${cause}`,
  askedAdmins: "Something needs approval. The admins have been asked in a direct chat.",
  adminsOnly: (asker) =>
    `Only an admin can do that. Admins are listed under \`admins\` in crew.yaml; your union_id is \`${asker}\`.`,
  noWorkspaceHere: (asker) =>
    `In a direct chat the workspace is for admins and those in \`allow.users\`; your union_id is \`${asker}\`.`,
};
