import { z } from "zod";
import { escapeRegExp } from "../../support/text.js";
import { type Body, Element, Mentions, postText, type Target } from "./body.js";
import type { Chat } from "./types.js";

const Text = z.object({ text: z.string() });
const Post = z.object({ title: z.string().default(""), content: z.array(z.array(Element)) });

/** What a person's client makes of typed text. */
export function typedBody(chat: Chat, text: string): Body {
  const targets = targetsByName(chat);
  const mentions = new Mentions();
  const names = [...targets.keys()]
    .toSorted((a, b) => b.length - a.length)
    .map((name) => escapeRegExp(name) + (/\w$/.test(name) ? "\\b" : ""));
  // An @ that follows a letter or digit is part of an address.
  const keyed = text.replace(new RegExp(`(?<!\\w)@(${names.join("|")})`, "g"), (typed, name: string) => {
    const target = targets.get(name);
    return target ? mentions.add(target) : typed;
  });
  return mentions.body("text", { text: keyed }, text);
}

export function richBody(chat: Chat, type: string, content: unknown): Body {
  if (type === "text") return typedBody(chat, Text.parse(content).text);
  if (type === "post") return postBody(chat, Post.parse(content));
  const raw = typeof content === "string" ? content : JSON.stringify(content);
  return { type, content: raw, text: `[${type}]`, mentions: [], mentionsAll: false };
}

function postBody(chat: Chat, { title, content }: z.infer<typeof Post>): Body {
  const targets = targetsByName(chat);
  const mentions = new Mentions();
  const rows = content.map((row) =>
    row.map((element) => {
      if (element.tag !== "at") return element;
      const target = targets.get(element.user_name ?? "");
      if (target) return mentions.element(target);
      throw new Error(
        `Nobody in the chat is called "${element.user_name}". Set user_name to a member's name.`,
      );
    }),
  );
  return mentions.body("post", { title, content: rows }, postText(title, rows));
}

function targetsByName(chat: Chat): Map<string, Target> {
  const targets = new Map<string, Target>();
  if (chat.mode !== "p2p") targets.set("all", "all").set("所有人", "all");
  for (const member of chat.members) if (!targets.has(member.name)) targets.set(member.name, member);
  return targets;
}
