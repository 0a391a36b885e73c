import type { Crew } from "../../config/crew.js";
import { headingOf } from "../../core/heading.js";
import type { Text } from "../../core/report.js";
import { type Post, ROOT, type Run, taskOf } from "../../core/state.js";
import { headOf } from "../../protocol/cut.js";
import { withoutNoticeMark } from "../../protocol/foreign.js";
import { imagesAsLinks } from "../../protocol/markdown/images.js";
import {
  joinParagraphs,
  MESSAGE_BYTES_MAX,
  splitMarkdown,
  wireBytes,
} from "../../protocol/markdown/split.js";
import type { Store } from "../../store/store.js";
import { readText } from "../../store/texts.js";
import { explainInChat } from "../../support/explain-in-chat.js";
import type { Log } from "../../support/log.js";
import type { Mask } from "../../support/secrets.js";
import type { ChatWords } from "../wording/chat-words.js";
import type { Wording } from "../wording/wording.js";
import { reasonText } from "../wording/words.js";
import type { Composed } from "./compose.js";

const MESSAGES_MAX = 5;
/** In an excerpt: how much is shown of the first long text, and of each later one. */
const EXCERPT_BYTES = { first: 12_000, later: 800 };
/** Feishu takes 150 KB of plain text. */
const TEXT_BYTES_MAX = 120_000;

/** A post as messages. */
export interface Parts {
  texts: string[];
  /** They are too long for Markdown, and go as plain text. */
  plain?: boolean;
  /** Set if `texts` are only an excerpt: the whole text, which follows them as a file. */
  whole?: string;
}

interface Reader {
  crew: Crew;
  store: Store;
  mask: Mask;
  wording: Wording;
  log: Log;
}

/** The result follows from the stored state alone, so a post is split in the same way after a crash. */
export async function partsOf(post: Post, composed: Composed, run: Run, reader: Reader): Promise<Parts> {
  const { chat: words } = reader.wording.words;
  const stored = [headingOf(post, run) ?? [], composed.paragraphs].flat();
  const paragraphs = await Promise.all(stored.map((text) => readParagraph(text, run, reader)));
  const whole = markdownOf(paragraphs.map(({ text }) => text));
  if (composed.singleMessage) return asOneMessage(paragraphs, words);

  // A stopped run's answer holds its reports, which the person who stopped it has no wish to see posted again.
  const isStopped = post.content.kind === "answer" && taskOf(run, ROOT).report?.reason?.kind === "stopped";
  const messagesMax = isStopped ? 1 : MESSAGES_MAX;
  const texts = whole.length > messagesMax * MESSAGE_BYTES_MAX ? undefined : splitMarkdown(whole);
  if (texts && texts.length <= messagesMax) return { texts };

  // The file is one of the messages. The excerpt's last one is always kept, since it has code's lines.
  const all = splitMarkdown(excerptOf(paragraphs));
  const excerpt = all.filter((_, at) => at < MESSAGES_MAX - 2 || at === all.length - 1);
  return { texts: excerpt.with(-1, `${excerpt.at(-1)}\n\n${words.wholeInFile}`), whole };
}

interface Paragraph {
  text: string;
  /** It was too long for the chat's state. Code's own lines never count as long. */
  isLong: boolean;
}

async function readParagraph(
  stored: Text,
  run: Run,
  { crew, store, mask, wording, log }: Reader,
): Promise<Paragraph> {
  // The rest of the post still goes out if one stored text is lost.
  const text = await readText(store, run.id, stored).catch((error: unknown) => {
    log.error({ err: error }, "a stored text cannot be read");
    return `⚠️ ${reasonText(wording.words, { kind: "internal", detail: explainInChat(error, crew) })}`;
  });
  return { text: mask(text), isLong: typeof stored !== "string" };
}

/** Images become links before any split, which could cut one in two or part it from its definition. */
function markdownOf(texts: string[]): string {
  return imagesAsLinks(joinParagraphs(texts), { keepUploads: true });
}

/** The start of each long text. The rest stays whole, so that the chat still shows what did not get done. */
function excerptOf(paragraphs: Paragraph[]): string {
  const first = paragraphs.find(({ isLong }) => isLong);
  return markdownOf(
    paragraphs.flatMap((paragraph) => {
      const { text, isLong } = paragraph;
      const bytes = paragraph === first ? EXCERPT_BYTES.first : EXCERPT_BYTES.later;
      const [start = ""] = isLong ? splitMarkdown(text.slice(0, bytes), bytes) : [text];
      return start === text ? text : [start, "…"];
    }),
  );
}

/** One that is too long loses the end of its long texts, which the file then has. Code's closing lines stay. */
function asOneMessage(paragraphs: Paragraph[], words: ChatWords): Parts {
  const joined = (some: Paragraph[]): string => withoutNoticeMark(markdownOf(some.map(({ text }) => text)));
  const whole = joined(paragraphs);
  if (whole.length <= TEXT_BYTES_MAX) {
    const texts = splitMarkdown(whole);
    if (texts.length === 1) return { texts };
    if (wireBytes(whole) <= TEXT_BYTES_MAX) return { texts: [whole], plain: true };
  }
  const closingAt = paragraphs.findLastIndex(({ isLong }) => isLong) + 1;
  const closing = joined(paragraphs.slice(closingAt));
  const kept = wireBytes(closing) <= TEXT_BYTES_MAX / 2 ? closing : "";
  const body = kept === "" ? whole : joined(paragraphs.slice(0, closingAt));
  for (let length = Math.min(body.length, TEXT_BYTES_MAX); ; length = Math.floor(length * 0.8)) {
    const head = headOf(body, length);
    const text = [head + words.cut(body.length - head.length), kept, words.wholeInFile]
      .filter(Boolean)
      .join("\n\n");
    if (wireBytes(text) <= TEXT_BYTES_MAX) return { texts: [text], plain: true, whole };
  }
}
