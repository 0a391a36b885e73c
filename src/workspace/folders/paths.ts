import { join } from "node:path";
import type { Crew } from "../../config/crew.js";
import type { ChatId } from "../../run/state.js";
import { nameOf } from "../../store/lowdb/names.js";

type Data = Pick<Crew, "dataDir">;

/** What the crew knows of a chat's folder. It is in the data folder, where no model can write. */
export function privateDirOf(crew: Data, chat: ChatId): string {
  return join(crew.dataDir, "folders", nameOf(chat));
}

/** One for each kind of work, so that a slow `setup` holds up no diff. */
export function lockFileOf(crew: Data, chat: ChatId, work: "edit" | "clone" | "setup" | "git"): string {
  return join(privateDirOf(crew, chat), `${work}.lock`);
}
