// What a feature needs to add routes to the console's API.
import { z } from "zod";
import type { Crew } from "../../config/crew.js";
import type { Store } from "../../store/store.js";
import type { Clock } from "../../support/clock.js";
import { type Bilingual, BilingualError, inBoth, type Language } from "../../support/language.js";

export interface RouteContext {
  crew: Crew;
  store: Store;
  clock: Clock;
}

export interface ConsoleRoute {
  method: "get" | "delete";
  /** Below /api/. The web page shows a section only if its route exists. */
  path: string;
  /** Gives the JSON response, or throws an HttpError. `language` is the browser's. */
  handle(query: unknown, language: Crew["language"]): Promise<object>;
}

/** Ends a request with a 4xx. Its text says what to do instead, and is sent in the browser's language. */
export class HttpError extends BilingualError {
  constructor(
    readonly status: number,
    text: Bilingual,
  ) {
    super(text);
  }
}

export const idParam = z.string().min(1).max(200);
export const searchParam = z.string().trim().max(200).optional();
export const countParam = integerParam(1, 200).default(50);

export function integerParam(min: number, max: number): z.ZodType<number> {
  return z.string().trim().min(1).pipe(z.coerce.number<string>().int().min(min).max(max));
}

const ZOD_LOCALES = { zh: z.locales.zhCN, en: z.locales.en };

/** Checks a query or a body, and answers 400 if it is wrong. Give the schema no messages: zod has both languages. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, success } = schema.safeParse(input);
  if (success) return data;
  const problems = (language: Language): string => {
    const issues =
      schema.safeParse(input, { error: ZOD_LOCALES[language]().localeError }).error?.issues ?? [];
    return issues.map(({ path, message }) => [...path, message].join(": ")).join("; ");
  };
  throw new HttpError(400, inBoth(problems));
}
