import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { type Bilingual, explain, inBoth } from "./language.js";

const IN_PATH = /[\p{L}\p{N}_./-]/u;

/** What to tell a chat or its model about an error. Files are named from the data folder or the workspace. */
export function explainInChat(error: unknown, crew: { dataDir: string; workspace: string }): Bilingual {
  const text = explain(error);
  const folders = [crew.dataDir, crew.workspace].flatMap((folder) =>
    existsSync(folder) ? [folder, realpathSync(folder)] : folder,
  );
  return inBoth((language) => folders.reduce(withoutFolder, text[language]));
}

/** Only at the start of a path: with the folder /data, src/data/a.json stays whole. */
function withoutFolder(text: string, folder: string): string {
  return text.replaceAll(folder + sep, (found, at: number) =>
    IN_PATH.test(text[at - 1] ?? "") ? found : "",
  );
}
