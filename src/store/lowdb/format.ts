import { randomUUID } from "node:crypto";
import { join, relative, sep } from "node:path";
import { z } from "zod";
import { oneLine } from "../../support/text.js";
import { NewerFormatError } from "../store.js";
import { type Disk, ifPresent, syncFolder } from "./disk.js";

export const FORMAT = 1;

const versionSchema = z.object({ format: z.number() });
const envelopeSchema = z.object({ format: z.literal(FORMAT), data: z.unknown() });

const DAMAGE_LENGTH_MAX = 300;
const DAMAGED_NAME_LENGTH_MAX = 200;

/** What a file holds, or what is wrong with it. */
export type Decoded<T> = { data: T } | { damage: string };

export function encode(data: unknown): string {
  return JSON.stringify({ format: FORMAT, data });
}

/** Refuses a value that the next reader would take for damage, at the cost of the whole file. */
export function encodeChecked<T>(path: string, data: T, schema: z.ZodType<T>): string {
  const { error } = schema.safeParse(data);
  if (error) throw new Error(`${path} was not written, as the new value is not valid: ${describe(error)}`);
  return encode(data);
}

export function decode<T>(path: string, text: string, schema: z.ZodType<T>): Decoded<T> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which belongs to a chat.
    return { damage: text === "" ? "it is empty" : "it is not JSON" };
  }
  const format = versionSchema.safeParse(json).data?.format;
  if (format !== undefined && format > FORMAT) {
    throw new NewerFormatError(
      `${path} has format ${format}, and this version of feishu-crew reads format ${FORMAT}. ` +
        "Upgrade feishu-crew, or restore a backup that this version wrote.",
    );
  }
  const envelope = envelopeSchema.safeParse(json);
  if (!envelope.success) return { damage: describe(envelope.error) };
  const parsed = schema.safeParse(envelope.data.data);
  return parsed.success ? { data: parsed.data } : { damage: describe(parsed.error) };
}

/** Undefined where there is no file. An I/O error is thrown: it says nothing about the content. */
export async function load<T>(
  disk: Disk,
  path: string,
  schema: z.ZodType<T>,
): Promise<Decoded<T> | undefined> {
  const text = await ifPresent(disk.files.readFile(path, "utf8"));
  return text === undefined ? undefined : decode(path, text, schema);
}

/** Moves a damaged file to damaged/, under a name that no other has. */
export async function setAside(disk: Disk, path: string, damage: string): Promise<void> {
  const folder = join(disk.root, "damaged");
  const origin = relative(disk.root, path).replaceAll(sep, ".").slice(0, DAMAGED_NAME_LENGTH_MAX);
  const movedTo = join(folder, `${disk.clock.now()}.${randomUUID().slice(0, 8)}.${origin}`);
  await disk.files.rename(path, movedTo);
  disk.log.error(
    { file: path, movedTo },
    `${path} is damaged (${damage}). It was moved to ${movedTo}, and the crew goes on without it.`,
  );
  await syncFolder(disk, folder);
}

function describe(error: z.ZodError): string {
  return oneLine(z.prettifyError(error), DAMAGE_LENGTH_MAX);
}
