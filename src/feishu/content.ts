import { z } from "zod";
import { linesOf } from "../a2a/code.js";
import type { Part } from "../a2a/message.js";
import { parseJson } from "../support/json.js";

/** The mentions that Feishu lists for a message, by their placeholders. Nothing else is a mention. */
export type Mentions = ReadonlyMap<string, Extract<Part, { kind: "mention" }>>;

const optionalText = z.string().catch("");
const elementSchema = z.object({
  tag: z.string(),
  text: optionalText,
  href: optionalText,
  user_id: optionalText,
  user_name: optionalText,
  language: optionalText,
  emoji_type: optionalText,
});
type Element = z.infer<typeof elementSchema>;

const rowsSchema = z.array(z.array(elementSchema));
const textSchema = z.object({ text: z.string() });
const postSchema = z.object({ title: optionalText, content: rowsSchema, content_v2: rowsSchema.catch([]) });

const PLACEHOLDER = /(@_user_\d+|@_all\b)/;
const TAG = /(<at\s[^<>]{0,200}>[^<>]{0,200}<\/at>)/;
const TAG_ID = /^<at\s+(?:user_)?id=["']?([^\s"'>]+)/;
const STAND_INS = new Map([
  ["img", "[image]"],
  ["media", "[video]"],
  ["hr", "---"],
]);

/** The readers of the types that can be read. Each gives undefined for content of the wrong shape. */
export const READERS = new Map([
  ["text", readText],
  ["post", readPost],
]);

function readText(content: string, mentions: Mentions): Part[] | undefined {
  const text = textSchema.safeParse(parseJson(content)).data?.text;
  return text === undefined ? undefined : joined(typed(text, mentions));
}

function readPost(content: string, mentions: Mentions): Part[] | undefined {
  const post = postSchema.safeParse(parseJson(content)).data;
  if (post === undefined) return undefined;
  const read = (rows: Element[][]): Part[] => {
    const title = post.title === "" ? [] : [typed(post.title, mentions)];
    return joined(stacked([...title, ...rows.map((row) => row.flatMap((one) => partsOf(one, mentions)))]));
  };
  const flattened = read(post.content);
  if (post.content_v2.length === 0) return flattened;
  // `content_v2` keeps the Markdown, but its tags may hold the sender's ids, which match no mention.
  const original = read(post.content_v2);
  return countMentions(original) < countMentions(flattened) ? flattened : original;
}

function partsOf(element: Element, mentions: Mentions): Part[] {
  const { tag, text, href } = element;
  switch (tag) {
    case "text":
      return typed(text, mentions);
    case "md":
      return markdown(text, mentions);
    case "a":
      return [plain(href === "" || text === "" || text === href ? text || href : `[${text}](${href})`)];
    case "at": {
      const id = element.user_id === "all" ? "@_all" : element.user_id;
      return [mentionOf(id, mentions) ?? plain(element.user_name === "" ? id : `@${element.user_name}`)];
    }
    case "code_block":
      return [inset(fenced(text, element.language.toLowerCase()))];
    case "emotion":
      return [inset(`[${element.emoji_type || "emoji"}]`)];
    default:
      return [inset(STAND_INS.get(tag) ?? (text || `[${tag}]`))];
  }
}

/** One pass, because `@_user_1` is the start of `@_user_10`, and a name may look like either. */
function typed(text: string, mentions: Mentions): Part[] {
  return text
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 === 1 ? mentionOf(piece, mentions) : undefined) ?? plain(piece));
}

function markdown(text: string, mentions: Mentions): Part[] {
  const prose = (line: string): Part[] =>
    line.split(TAG).flatMap((piece, index) => {
      const id = index % 2 === 1 ? TAG_ID.exec(piece)?.[1] : undefined;
      return (id === undefined ? undefined : mentionOf(id, mentions)) ?? typed(piece, mentions);
    });
  const rows: Part[][] = [];
  let block: string[] = [];
  for (const line of linesOf(text)) {
    if (line.fence === undefined) rows.push(prose(line.text));
    else block.push(line.text);
    if (block.length > 0 && !line.open) {
      rows.push([inset(block.join("\n"))]);
      block = [];
    }
  }
  return stacked(block.length > 0 ? [...rows, [inset(block.join("\n"))]] : rows);
}

function mentionOf(keyOrId: string, mentions: Mentions): Part | undefined {
  if (keyOrId === "@_all") return { kind: "everyone" };
  return mentions.get(keyOrId) ?? [...mentions.values()].find(({ openId }) => openId === keyOrId);
}

function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.replace(/\n$/, "")}\n${fence}`;
}

function stacked(rows: Part[][]): Part[] {
  return rows.flatMap((row, index) => (index === 0 ? row : [plain("\n"), ...row]));
}

/** Neighbouring texts as one, so that a change of style does not cut a keyword in two. */
function joined(parts: Part[]): Part[] {
  const result: Part[] = [];
  for (const part of parts) {
    const last = result.at(-1);
    if (part.kind !== "text") result.push(part);
    else if (last?.kind === "text") result[result.length - 1] = plain(last.text + part.text);
    else if (part.text !== "") result.push(part);
  }
  return result;
}

function countMentions(parts: Part[]): number {
  return parts.filter(({ kind }) => kind === "mention" || kind === "everyone").length;
}

function plain(text: string): Part {
  return { kind: "text", text };
}

function inset(text: string): Part {
  return { kind: "inset", text };
}
