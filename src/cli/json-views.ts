// What `--json` prints. Scripts depend on these shapes, so each field is named here and no stored object is passed on.
import { type LogLine, logLineOf, requesterTextOf, type RunEvent } from "../core/log.js";
import type { Text } from "../core/report.js";
import type { Content } from "../core/state.js";
import { kindOf, type Outcome, outcomeOf, type RunKind, type Summary } from "../core/summary.js";
import { FEATURES } from "../features/index.js";
import type { BotStatus } from "../store/bot-status.js";
import type { Standby } from "../store/store.js";

/** Features add their `summaryFields`. */
export interface SummaryView {
  id: string;
  owner: string;
  place: { chat: string; direct: boolean; thread?: string };
  createdAt: number;
  requester: string;
  title: string;
  status: Summary["status"];
  outcome: Outcome;
  kind: RunKind;
  tasks: number;
  tasksDone: number;
  tokens: number;
  endedAt?: number;
}

export interface LogLineView extends LogLine {
  post?: { sender: string; content: object };
  said?: Text;
}

export function summaryView(run: Summary): SummaryView {
  const { id, owner, createdAt, requester, title, status, tasks, tasksDone, tokens, endedAt } = run;
  const place = { chat: run.place.chat, direct: run.place.direct, thread: run.place.thread };
  const extra: object = Object.assign({}, ...FEATURES.map((feature) => feature.summaryFields?.(run)));
  return {
    id,
    owner,
    place,
    createdAt,
    requester,
    title,
    status,
    outcome: outcomeOf(run),
    kind: kindOf(run),
    tasks,
    tasksDone,
    ...extra,
    tokens,
    endedAt,
  };
}

export function logLineView(event: RunEvent): LogLineView {
  const post =
    event.type === "posted" ? { sender: event.sender, content: contentView(event.content) } : undefined;
  return { ...logLineOf(event, "en"), post, said: requesterTextOf(event) };
}

function contentView(content: Content): object {
  const { kind } = content;
  switch (content.kind) {
    case "answer":
      return { kind };
    case "remark":
      return { kind, text: content.text };
    case "file": {
      const { upload } = content;
      return { kind, upload: { kind: upload.kind, key: upload.key, name: upload.name } };
    }
    case "chart":
      return { kind, title: content.title };
    case "down":
      return { kind, bot: content.bot };
    case "question": {
      const { who, text, code, choices, task, to } = content;
      return { who, text, code, choices, kind, task, to };
    }
    default:
      return { kind, task: content.task };
  }
}

/** Only `link` is stored: `statusOf` makes the other fields. */
export function botView(bot: BotStatus): BotStatus {
  const { link } = bot;
  return { ...bot, link: link && { state: link.state, detail: link.detail, lastFrameAt: link.lastFrameAt } };
}

export function standbyView({ bot, host, pid }: Standby): Standby {
  return { bot, host, pid };
}
