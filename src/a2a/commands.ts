import type { Word } from "./members.js";

export type Verdict = "approved" | "approved-for-run" | "refused";

/** What a whole message can mean to code. */
export type Said =
  | { name: "verdict"; verdict: Verdict; code: string | undefined }
  | { name: "diff" }
  | { name: "push"; branch: string | undefined };

const YES = "(?:同意|批准|approve)";
const ALL = "(?:全部|all)";
const CODE = "(?:(\\d{4})\\s*)?";
const VERDICTS: [Verdict, RegExp][] = [
  ["approved", new RegExp(`^${YES}\\s*${CODE}$`, "i")],
  ["approved-for-run", new RegExp(`^(?:${ALL}\\s*${YES}|${YES}\\s*${ALL})\\s*${CODE}$`, "i")],
  ["approved-for-run", new RegExp(`^${YES}\\s*${CODE}${ALL}$`, "i")],
  ["refused", new RegExp(`^(?:拒绝|不同意|refuse|reject|deny)\\s*${CODE}$`, "i")],
];

/** The mentions aside, the message must be the command and nothing else. */
export function commandIn(words: readonly Word[]): Said | undefined {
  if (words.some((word) => word.kind === "inset")) return undefined;
  const typed = words
    .map((word) => (word.kind === "text" ? word.text : " "))
    .join("")
    .normalize("NFKC")
    .trim();
  if (/^\/diff$/i.test(typed)) return { name: "diff" };
  const push = /^\/push(?:\s+(.+))?$/is.exec(typed);
  if (push) return { name: "push", branch: push[1] };

  // A question mark is not among these: "同意？" decides nothing.
  const bare = typed.replace(/[「」“”"。.!,:#]/g, " ").trim();
  for (const [verdict, pattern] of VERDICTS) {
    const match = pattern.exec(bare);
    if (match) return { name: "verdict", verdict, code: match[1] };
  }
  return undefined;
}
