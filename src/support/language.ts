import { messageOf } from "./text.js";

export type Language = "zh" | "en";

/** One text in both languages, for code that does not know who will read it. */
export type Bilingual = Readonly<Record<Language, string>>;

export function inBoth(write: (language: Language) => string): Bilingual {
  return { zh: write("zh"), en: write("en") };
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
  return { zh: `「${said}」`, en: said };
}

/** What to tell a person about any error. One that we did not word is quoted. */
export function explain(error: unknown): Bilingual {
  if (error instanceof BilingualError) return error.text;
  const said = quoted(messageOf(error));
  return { zh: `出现意外错误：${said.zh}`, en: said.en };
}
