import { z } from "zod";
import { isRecord } from "../support/json.js";
import { oneLine } from "../support/text.js";
import { NewerFormatError } from "./store.js";

export const FORMAT = 1;

const envelopeSchema = z.object({ format: z.literal(FORMAT), data: z.unknown() });

const DAMAGE_LENGTH_MAX = 300;

/** What a file or a row holds, or what is wrong with it. */
export type Decoded<T> = { data: T } | { damage: string };

export function encode(data: unknown): string {
  return JSON.stringify({ format: FORMAT, data });
}

/** Refuses a value that the next reader would take for damage, at the cost of the whole file. */
export function encodeChecked<T>(where: string, data: T, schema: z.ZodType<T>): string {
  const { error } = schema.safeParse(data);
  if (error) throw notValid(where, describe(error));
  return encode(data);
}

export function notValid(where: string, flaw: string): Error {
  return new Error(`${where} was not written, as the new value is not valid: ${flaw}`);
}

export function decode<T>(where: string, text: string, schema: z.ZodType<T>): Decoded<T> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which belongs to a chat.
    return { damage: text === "" ? "it is empty" : "it is not JSON" };
  }
  const format = isRecord(json) ? json["format"] : undefined;
  if (typeof format === "number" && format > FORMAT) {
    throw new NewerFormatError(
      `${where} has format ${format}, and this version of feishu-crew reads format ${FORMAT}. ` +
        "Upgrade feishu-crew, or restore a backup that this version wrote.",
    );
  }
  const envelope = envelopeSchema.safeParse(json);
  if (!envelope.success) return { damage: describe(envelope.error) };
  const parsed = schema.safeParse(envelope.data.data);
  return parsed.success ? { data: parsed.data } : { damage: describe(parsed.error) };
}

export function describe(error: z.ZodError): string {
  return oneLine(z.prettifyError(error), DAMAGE_LENGTH_MAX);
}
