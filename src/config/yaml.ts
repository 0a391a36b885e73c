import {
  type Document,
  type ErrorCode,
  isMap,
  isPair,
  isScalar,
  LineCounter,
  parseDocument,
  Scalar,
  visit,
} from "yaml";
import { readLines } from "./files.js";
import type { Findings } from "./findings.js";
import { keyOf, mendYaml } from "./mend.js";

export type Fields = Record<string, unknown>;

// The parser's own messages quote the source, which may hold a secret.
const SYNTAX_FIXES: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: "is set twice. Keep one.",
  TAB_AS_INDENT: "is indented with a tab. Use spaces.",
  MULTIPLE_DOCS: 'starts a second document. Remove the "---".',
};
const SYNTAX_FIX =
  'is not valid YAML. Write "key: value", check the indentation, close every quote and bracket, and put a value with punctuation in quotes.';
// Inside [ ] or { }, YAML takes these for its own. Private-use characters stand in for them while it reads.
const LITERAL = /\$\{[^{}\n]*\}|(?<=[\s[,])\*\.(?=\w)/g;
const STAND_INS = { "{": "\uE000", "}": "\uE001", "*": "\uE002", ":": "\uE003" };
const FENCE = /^\s*-{3,}\s*$/;

/** A YAML map. Its scalars are text as typed, except under `extra`. Undefined, with mistakes, if unreadable. */
export function readYaml(typed: readonly string[], file: string, findings: Findings): Fields | undefined {
  let readable = true;
  const refuse = (at: number, text: string): void => {
    const key = keyOf(typed[at]?.trim() ?? "");
    const line = `line ${at + 1}`;
    findings.mistake(file, key ? `${key} (${line})` : line, text);
    readable = false;
  };
  const lines = mendYaml(typed, refuse);
  if (!readable) return undefined;

  const lineCounter = new LineCounter();
  const document = parseDocument(hidden(lines.join("\n").trimEnd()), { lineCounter, logLevel: "error" });
  const refuseAt = (offset: number, text: string): void => refuse(lineCounter.linePos(offset).line - 1, text);
  // Later errors mostly follow from the first.
  const error = document.errors[0] ?? document.warnings[0];
  if (error) refuseAt(error.pos[0], SYNTAX_FIXES[error.code] ?? SYNTAX_FIX);
  else keepAsTyped(document, refuseAt);
  if (!readable) return undefined;

  const { contents } = document;
  if (contents === null || (isScalar(contents) && contents.value === null)) return {};
  if (isMap(contents))
    return document.toJS({ maxAliasCount: -1, reviver: (_, value) => shown(value) }) as Fields;
  refuseAt(contents.range[0], 'is not a setting. Write "key: value".');
  return undefined;
}

function hidden(yaml: string): string {
  const pairs = Object.entries(STAND_INS);
  return yaml.replace(LITERAL, (found) =>
    pairs.reduce((text, [own, standIn]) => text.replaceAll(own, standIn), found),
  );
}

function shown(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return Object.entries(STAND_INS).reduce((text, [own, standIn]) => text.replaceAll(standIn, own), value);
}

function keepAsTyped(document: Document, refuseAt: (offset: number, text: string) => void): void {
  const isPairOf = (key: string, node: unknown): boolean =>
    isPair(node) && isScalar(node.key) && node.key.value === key;
  const inExtra = (path: readonly unknown[]): boolean => path.some((node) => isPairOf("extra", node));

  visit(document, {
    Alias(_, alias, path) {
      const target = alias.resolve(document);
      if (!target || path.includes(target)) refuseAt(alias.range?.[0] ?? 0, SYNTAX_FIX);
    },
    Seq(_, list, path) {
      if (!list.flow || inExtra(path)) return;
      list.items = list.items.flatMap((item) =>
        isScalar(item) && item.type === "PLAIN" && typeof item.value === "string"
          ? item.value.split(/[，、]/).map((part) => new Scalar(part))
          : [item],
      );
    },
    Scalar(place, scalar, path) {
      if (scalar.type !== "PLAIN" || scalar.value === null) return;
      const map = path.at(-2);
      const isModelName = isPairOf("prices", path.at(-3));
      const runsOn = place === "key" && !isModelName ? /[:：，]/ : /[：，]/;
      if (isPair(path.at(-1)) && isMap(map) && map.flow && runsOn.test(scalar.source ?? "")) {
        refuseAt(
          scalar.range?.[0] ?? 0,
          'has keys and values that run together. Write {a: 1, b: 2}, with ASCII ": " and ",".',
        );
      }
      // The model 4.10 is not the number 4.1.
      if (!inExtra(path)) scalar.value = scalar.source;
    },
  });
}

/** A Markdown file that starts with YAML between two `---` lines. */
export function readFrontMatter(
  file: string,
  findings: Findings,
): { fields: Fields; body: string } | undefined {
  const lines = readLines(file, findings);
  if (!lines) return undefined;
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!FENCE.test(lines[start] ?? "")) {
    findings.mistake(
      file,
      "name",
      'the front matter is missing. Start the file with three lines: "---", "name: …", "---".',
    );
    return undefined;
  }
  // A "---" that is indented further is inside a value.
  const depth = lines[start]?.indexOf("-") ?? 0;
  const end = lines.findIndex((line, at) => at > start && FENCE.test(line) && line.indexOf("-") <= depth);
  if (end === -1) {
    findings.mistake(
      file,
      `line ${start + 1}`,
      'the front matter does not end. Add a line "---" after the last key.',
    );
    return undefined;
  }
  // Blanks stand in for what comes first, so that line numbers are those of the file.
  const yaml = lines.slice(0, end).map((line, at) => (at > start ? line : ""));
  const fields = readYaml(yaml, file, findings);
  return (
    fields && {
      fields,
      body: lines
        .slice(end + 1)
        .join("\n")
        .trim(),
    }
  );
}
