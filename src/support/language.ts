import { messageOf, oneLine } from "./text.js";

export type Language = "zh" | "en";

/** One text in both languages, for code that does not know who will read it. */
export type Bilingual = Readonly<Record<Language, string>>;

export function inBoth(write: (language: Language) => string): Bilingual {
  return { zh: write("zh"), en: write("en") };
}

/** Earlier versions stored one string, and a feature may give one in the crew's language. It is shown as it is. */
export function inLanguage(text: Bilingual | string, language: Language): string {
  return typeof text === "string" ? text : text[language];
}

/** Joins sentences, with a space only in English. */
export function sentences(...parts: (Bilingual | undefined)[]): Bilingual {
  const given = parts.filter((part) => part !== undefined);
  return inBoth((language) => given.map((part) => part[language]).join(language === "en" ? " " : ""));
}

/** Masks a text, and cuts it to one line. A quote that the cut leaves open is closed. */
export function shortLine(text: Bilingual, mask: (text: string) => string, length: number): Bilingual {
  const { zh, en } = inBoth((language) => oneLine(mask(text[language]), length));
  return { zh: /「[^」]*$/.test(zh) ? `${zh}」` : zh, en };
}

/** An error that a person may be shown. `message` is the English text, for logs and models. */
export class BilingualError extends Error {
  constructor(
    readonly text: Bilingual,
    options?: ErrorOptions,
  ) {
    super(text.en, options);
  }
}

/** Text that is not ours to translate, such as what a server or a program said. Chinese shows it in quotes. */
export function quoted(said: string): Bilingual {
  return { zh: said && `「${said}」`, en: said };
}

/** What to tell a person about any error. One that we did not word is quoted. */
export function explain(error: unknown): Bilingual {
  return error instanceof BilingualError ? error.text : quoted(messageOf(error));
}
