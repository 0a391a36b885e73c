import type { Crew } from "../../config/crew.js";
import { withExistingStore } from "../../store/command-store.js";
import { findAnyRun } from "../../store/runs.js";
import { CommandError } from "../../support/command-error.js";
import { print } from "../../support/terminal.js";
import { draftOf } from "./draft/index.js";
import { FEEDBACK_WORDS } from "./words.js";

export async function printDraft(crew: Crew, id: string): Promise<void> {
  const draft = await withExistingStore(crew, async (store) => {
    const found = await findAnyRun(store, id);
    return found && { yaml: await draftOf(found.run, { crew, store }, crew.language) };
  });
  if (draft === undefined) throw new CommandError(FEEDBACK_WORDS.en.noRun(id));
  if (draft.yaml === undefined) throw new CommandError(FEEDBACK_WORDS.en.requestGone);
  print(draft.yaml.trimEnd());
}
