import type { Crew } from "../config/crew.js";
import type { ChatId } from "../core/state.js";
import { FEATURES } from "../features/index.js";
import { deleteChat } from "../runtime/delete-chat.js";
import { storeName, withExistingStore } from "../store/command-store.js";
import { FolderReader } from "../store/lowdb/folder-reader.js";
import { openStore } from "../store/lowdb/index.js";
import type { CrewStore, Store } from "../store/store.js";
import { CommandError, EXIT_BAD_INPUT } from "../support/command-error.js";
import { type Log, openCommandLog } from "../support/log.js";
import { print, printable } from "../support/terminal.js";
import { chatPathsOf, deleteChatFiles } from "../workspace/retention.js";
import { openServices } from "../workspace/services/index.js";
import { loadCrew } from "./crew.js";

export async function deleteChatCommand(
  dir: string,
  chat: ChatId,
  { yes }: { yes?: boolean },
): Promise<void> {
  if (!/^oc_[\w-]+$/.test(chat)) {
    const fix = "One starts with oc_, and `/whoami` in the chat shows it.";
    throw new CommandError(`"${printable(chat)}" is not a chat's id. ${fix}`, EXIT_BAD_INPUT);
  }
  const crew = loadCrew(dir, process.env);
  const log = openCommandLog(crew.secrets);
  const runs = await withExistingStore(crew, async (store) => {
    const paths = await chatPathsOf(crew, chat);
    if (paths.length === 0 && !(await hasChat(store, chat))) return undefined;
    if (!yes) await confirm(crew, store, chat, paths);
    return deleteChat({ features: FEATURES, store, clock: store.clock }, chat, async () => {
      await deleteChatFiles(crew, chat, openServices(crew, { log }), log);
      if (crew.databaseUrl !== undefined) await deleteFromOldFolder(crew, store, chat, log);
    });
  });
  if (runs === undefined) throw new CommandError(`There is no chat "${chat}" in ${storeName(crew)}.`);
  print(
    `Deleted the data of ${chat}. Runs: ${runs}. Its messages in Feishu, backups and pushed branches stay.`,
  );
}

async function hasChat(store: Store, chat: ChatId): Promise<boolean> {
  return (await store.chats()).includes(chat) || (await store.runs({ chat, count: 1 })).runs.length > 0;
}

async function confirm(crew: Crew, store: Store, chat: ChatId, paths: string[]): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new CommandError(
      "Deleting cannot be undone. Without a terminal to ask in, add --yes.",
      EXIT_BAD_INPUT,
    );
  const live = Object.keys((await store.read(chat)).runs).length;
  print(
    [
      `This deletes all that the crew keeps of ${chat}:`,
      `- in ${storeName(crew)}: its runs, conversations, memory, schedules, mode and other records`,
      ...(live > 0 ? [`- its unfinished runs (${live}), which get no answer`] : []),
      ...paths.map((path) => `- ${path}`),
      "- its services, and any work that was not pushed",
    ].join("\n"),
  );
  const clack = await import("@clack/prompts");
  if ((await clack.confirm({ message: "Delete it for good?", initialValue: false })) !== true)
    throw new CommandError("Nothing was deleted.");
}

/** `migrate` leaves the data folder as it was, with a copy of the chat. */
async function deleteFromOldFolder(crew: Crew, { clock }: CrewStore, chat: ChatId, log: Log): Promise<void> {
  if (!(await new FolderReader(crew.dataDir, log).exists())) return;
  const store = await openStore(crew.dataDir, { log });
  try {
    if (await hasChat(store, chat))
      await deleteChat({ features: FEATURES, store, clock }, chat, async () => {});
  } finally {
    await store.close();
  }
}
