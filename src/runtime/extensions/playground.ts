// What a feature needs to extend the script that replaces the model in the playground.
import type { Member } from "../../protocol/members.js";
import type { Bilingual } from "../../support/language.js";

export interface ScriptExtension {
  /** Tools that its calls need. Every bot gets them. */
  tools: string[];
  /** The model's next tool calls. Undefined leaves the reply to the rest of the script. */
  reply(prompt: ScriptPrompt): ScriptCall[] | undefined;
}

/** The runs that a feature's command has started, or else why it has started none. */
export interface PlaygroundOutcome {
  runs: string[];
  note?: Bilingual;
}

/** What a model would be sent. */
export interface ScriptPrompt {
  system: string;
  /** Without the system message. */
  messages: ScriptMessage[];
  tools: string[];
}

export interface ScriptMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  tool_calls?: { function: { name: string; arguments: string } }[];
}

export interface ScriptCall {
  name: string;
  arguments: unknown;
}

export interface Peer extends Member {
  description: string;
}

export const QUESTION = /[?？吗呢]\s*$|什么|怎么|如何|^\s*(?:what|why|how|who|when|where|which)\b/i;

/** The `<kind>` blocks in a message, with their attributes as `origin`. */
export function markedBlocks(
  kind: string,
  content: string,
): { origin: Record<string, string>; text: string }[] {
  const found = content.matchAll(new RegExp(`<${kind}((?: \\w+="[^"]*")*)>\\n([^]*?)\\n</${kind}>`, "g"));
  return [...found].map(([, attributes = "", text = ""]) => ({
    origin: Object.fromEntries(
      [...attributes.matchAll(/(\w+)="([^"]*)"/g)].map(([, key = "", value = ""]) => [key, value]),
    ),
    text,
  }));
}

/** The person's request, if this message opens a turn. Unlike earlier talk, it is followed by its time. */
export function requestIn(content: string): string | undefined {
  const [untilRequest = ""] = /^[^]*<\/message>(?=\n<sent time=")/.exec(content) ?? [];
  return markedBlocks("message", untilRequest).at(-1)?.text;
}

export function rosterOf(system: string): Peer[] {
  const [, list = ""] = /.*\nThe crew:\n(.*?)(?:\n\n|$)/s.exec(system) ?? [];
  return [...list.matchAll(/^- (\S+) \((.*?)\):(.*) \[.*\]$/gm)].map(
    ([, id = "", name = "", description = ""]) => ({
      id,
      name,
      shownAs: name,
      lead: false,
      description: description.trim(),
    }),
  );
}

/** A person's text without its mentions of the crew. */
export function withoutMentions(text: string, system: string): string {
  return [botNameOf(system), ...rosterOf(system).map((peer) => peer.name)]
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, known) => rest.replaceAll(`@${known}`, ""), text);
}

export function botNameOf(system: string): string {
  return /^You are (.*?) \(id: /.exec(system)?.[1] ?? "";
}
