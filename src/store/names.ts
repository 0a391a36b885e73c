import { createHash } from "node:crypto";

const NAME_LENGTH_MAX = 120; // Two names and a suffix must fit the 255 bytes of a file name.

/**
 * An id as a file name or a row's key. It has no dot, slash or capital, so it stays inside its folder,
 * cannot be taken for a suffix, and stays distinct on a disk that ignores case or normalises Unicode.
 */
export function escapeId(id: string): string {
  const name = id.replace(/[^a-z0-9_-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return name === "" || name.length > NAME_LENGTH_MAX ? `~${shortHash(name)}` : name;
}

/** The reverse of `escapeId`. Undefined for an id that was hashed, and for a file that is not ours. */
export function unescapeId(name: string): string | undefined {
  const id = name.replace(/%([0-9a-f]{4})/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return escapeId(id) === name ? id : undefined;
}

/** The id, or else the name itself, for display. */
export function idOrName(name: string): string {
  return unescapeId(name) ?? name;
}

export function shortHash(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

/** A message's key in the index of archived runs. It leaves out the chat, which a reaction's event does not name. */
export function messageKey(messageId: string): string {
  return shortHash(JSON.stringify([messageId]));
}

/** The keys to look a message up by. That of format 1 holds the chat too. */
export function messageKeys(chat: string | undefined, messageId: string): string[] {
  return [
    messageKey(messageId),
    ...(chat === undefined ? [] : [shortHash(JSON.stringify([chat, messageId]))]),
  ];
}
