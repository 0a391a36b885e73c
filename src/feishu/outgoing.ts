import type { Outgoing } from "./port.js";

/** The text with all that Feishu could read as a mention made harmless. Code is no exception. */
function inert(text: string): string {
  return text.replace(/<(?=[\s/]*at\b)/gi, "＜").replace(/@_(?=all|user_\d)/gi, "@");
}

export function contentOf({ format, mention, text }: Outgoing): { msg_type: string; content: string } {
  const words = inert(text);
  if (format === "plain") {
    // Any angle bracket in the name could break the tag around it.
    const name = inert(mention?.name ?? "")
      .replaceAll("<", "＜")
      .replaceAll(">", "＞");
    // Feishu drops style tags, which would lose them and could join the halves of a mention.
    const literal = words.replace(/<(?=\/?[bius]>)/gi, "＜");
    const tag = mention === undefined ? "" : `<at user_id="${mention.openId}">${name}</at> `;
    return { msg_type: "text", content: JSON.stringify({ text: tag + literal }) };
  }
  // In a row of its own the mention is live whatever the Markdown holds, an open code fence included.
  const rows = [
    ...(mention === undefined ? [] : [[{ tag: "at", user_id: mention.openId }]]),
    ...(words === "" ? [] : [[{ tag: "md", text: words }]]),
  ];
  return { msg_type: "post", content: JSON.stringify({ zh_cn: { content: rows } }) };
}
