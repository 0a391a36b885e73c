const KINDS = ["message", "task", "report", "notice", "memory", "file"] as const;
const OWN_MARKUP = new RegExp(`<(?=\\s*/?\\s*(?:${KINDS.join("|")})(?![\\w-]))|\\[(?=\\s*来自机器人)`, "gi");

/** The text with anything that could pass for our own markup or sender line made harmless. */
export function inert(text: string): string {
  return text.replace(OWN_MARKUP, (bracket) => (bracket === "<" ? "＜" : "［"));
}

/** Text for a model, marked with its origin. Nothing inside can end the mark or forge another. */
export function marked(
  kind: (typeof KINDS)[number],
  origin: Record<string, string | undefined>,
  text: string,
): string {
  const attributes = Object.entries(origin).map(([name, value]) =>
    value === undefined
      ? ""
      : ` ${name}="${inert(value)
          .replace(/["<>\s]+/g, " ")
          .trim()}"`,
  );
  return `<${kind}${attributes.join("")}>\n${inert(text)}\n</${kind}>`;
}
