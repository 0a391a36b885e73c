import { sep } from "node:path";
import type { Crew } from "../../config/crew.js";
import { type Bilingual, explain, inBoth } from "../../support/language.js";

/** What to tell a chat about an error. Stored files are named from the data folder, so log the error for the full path. */
export function explainInChat(error: unknown, { dataDir }: Pick<Crew, "dataDir">): Bilingual {
  const text = explain(error);
  return inBoth((language) => text[language].replaceAll(`${dataDir}${sep}`, ""));
}
