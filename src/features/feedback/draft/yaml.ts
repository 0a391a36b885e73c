import { Document, isCollection, isMap, isNode, isScalar, Scalar, visit } from "yaml";
import type { Mask } from "../../../support/secrets.js";
import { printable } from "../../../support/terminal.js";

/** A comment, above a key of the job or above an entry of its `messages`. */
export type Comments = Map<string | number, string>;

/** A job as YAML. Secrets are masked before any text is escaped, which could hide them. */
export function yamlOf(job: object, heading: string, comments: Comments, mask: Mask): string {
  const document = new Document(job, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(key, node) {
      if (typeof node.value !== "string") return;
      const text = mask(node.value);
      node.value = text;
      // No value is left bare, since the console masks the finished text again, and a bare *** is no valid YAML.
      if (key !== "key") node.type = text.includes("\n") ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
    },
  });

  document.commentBefore = commentOf(heading, mask);
  const [keys, messages] = [
    isMap(document.contents) ? document.contents.items : [],
    document.get("messages"),
  ];
  for (const [place, text] of comments) {
    const node =
      typeof place === "number"
        ? isCollection(messages) && messages.get(place)
        : keys.find(({ key }) => isScalar(key) && key.value === place)?.key;
    if (!isNode(node) || text === "") continue;
    node.commentBefore = commentOf(text, mask);
    node.spaceBefore = place !== 0;
  }
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

/** Whatever a parser or an editor takes for a line break starts a new line of the comment. */
function commentOf(text: string, mask: Mask): string {
  return mask(text)
    .split(/\r\n|[\n\r\u0085\u2028\u2029]/)
    .map((line) => ` ${mask(printable(line))}`)
    .join("\n");
}
