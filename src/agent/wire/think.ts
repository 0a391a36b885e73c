const OPEN = "<think>";
const THINK_BLOCKS = /^(?:\s*<think>[\s\S]*?(?:<\/think>|$))+\s*/;
// A chat template can open the block itself, so that the reply holds only its end.
const THINK_END_ALONE = /^<\/think>[ \t]*$\s*/m;

/** The reasoning that `content` starts with, tags included. Tags later in the text are text. */
export function thinkOf(content: string): string {
  const blocks = THINK_BLOCKS.exec(content);
  if (blocks) return blocks[0];
  const end = THINK_END_ALONE.exec(content);
  if (!end) return "";
  const before = content.slice(0, end.index);
  const inCode = before.split("```").length % 2 === 0;
  return inCode || before.includes(OPEN) ? "" : before + end[0];
}

/** Whether this reasoning came without its opening tag. */
export function isUnopened(think: string | undefined): boolean {
  return think !== undefined && !think.includes(OPEN);
}

/** What may be shown of a reply that is still arriving. With `unopened`, it is known to start inside its reasoning. */
export function visibleSoFar(content: string, unopened: boolean): string {
  const think = thinkOf(content);
  const rest = content.slice(think.length);
  return (unopened && think === "") || OPEN.startsWith(rest.trimStart()) ? "" : rest;
}
