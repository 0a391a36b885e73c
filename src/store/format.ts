import { z } from "zod";
import { isRecord } from "../support/json.js";
import { BilingualError } from "../support/language.js";
import { oneLine } from "../support/text.js";
import { NewerFormatError } from "./store.js";

export const FORMAT = 2;

const envelopeSchema = z.object({ format: z.literal([1, FORMAT]), data: z.unknown() });
export type Format = z.infer<typeof envelopeSchema>["format"];

/** The schemas of a value whose shape differs between formats. `format1` reads the old shape and converts it. */
export interface Versioned<T> {
  current: z.ZodType<T>;
  format1: z.ZodType<T>;
}

/** A plain schema is for a value that has the same shape in every format. */
export type StoredSchema<T> = z.ZodType<T> | Versioned<T>;

const DAMAGE_LENGTH_MAX = 300;

/** The value of a file or a row, or why it is damaged. */
export type Decoded<T> = { data: T } | { damage: string };

/**
 * A value is written with the format in which its shape last changed. So steps and documents stay at 1,
 * and the hashes of their text, which are the keys of steps and what `migrate` compares, stay the same.
 */
export function encode(data: unknown, format: Format = 1): string {
  return JSON.stringify({ format, data });
}

/** Throws for an invalid value: once written, it would make readers set the whole file aside as damaged. */
export function checked<T>(where: string, value: T, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalidWriteError(where, describeIssues(error));
  return data;
}

export function encodeChecked<T>(where: string, data: T, schema: StoredSchema<T>): string {
  checked(where, data, schemaFor(FORMAT, schema));
  return encode(data, "current" in schema ? FORMAT : 1);
}

export function invalidWriteError(where: string, problem: string): Error {
  return new BilingualError({
    zh: `数据不合法，没有写入（「${where}: ${problem}」）`,
    en: `${where} was not written, as the new value is not valid: ${problem}`,
  });
}

export function decode<T>(where: string, text: string, schema: StoredSchema<T>): Decoded<T> {
  const envelope = decodeEnvelope(where, text);
  if ("damage" in envelope) return envelope;
  return validate(schemaFor(envelope.format, schema), envelope.data);
}

/** Throws for a newer format. */
export function decodeEnvelope(
  where: string,
  text: string,
): { format: Format; data: unknown } | { damage: string } {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's message would quote chat content into the log.
    return { damage: text === "" ? "it is empty" : "it is not JSON" };
  }
  const format = isRecord(json) ? json["format"] : undefined;
  if (typeof format === "number" && format > FORMAT) {
    throw new NewerFormatError({
      zh: `${where} 的格式是 ${format}，而当前的 feishu-crew 只能读格式 ${FORMAT}。请升级 feishu-crew，或恢复本版本写的备份。`,
      en:
        `${where} has format ${format}, and this version of feishu-crew reads format ${FORMAT}. ` +
        "Upgrade feishu-crew, or restore a backup that this version wrote.",
    });
  }
  const envelope = envelopeSchema.safeParse(json);
  return envelope.success ? envelope.data : { damage: describeIssues(envelope.error) };
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): Decoded<T> {
  const parsed = schema.safeParse(value);
  return parsed.success ? { data: parsed.data } : { damage: describeIssues(parsed.error) };
}

/** Undefined for a value that is damaged. */
export function decodeOrSkip<T>(where: string, text: string, schema: StoredSchema<T>): T | undefined {
  return skipDamaged([decode(where, text, schema)])[0];
}

/** The values that are not damaged. */
export function skipDamaged<T>(values: (Decoded<T> | undefined)[]): T[] {
  return values.flatMap((value) => (value && "data" in value ? [value.data] : []));
}

function schemaFor<T>(format: Format, schema: StoredSchema<T>): z.ZodType<T> {
  if (!("current" in schema)) return schema;
  return format === 1 ? schema.format1 : schema.current;
}

export function describeIssues(error: z.ZodError): string {
  return oneLine(z.prettifyError(error), DAMAGE_LENGTH_MAX);
}
