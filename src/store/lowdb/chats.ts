import { dirname, join } from "node:path";
import { type Chat, type ChatId, chatSchema, emptyChat, isLive } from "../../run/state.js";
import type { DocumentKind } from "../store.js";
import { type Disk, ifPresent, syncFolder, touch } from "./disk.js";
import type { Document, Documents } from "./document.js";
import { load } from "./format.js";
import { idOf, nameOf } from "./names.js";

/** Each chat's documents, and the index of the chats that are live. */
export class Chats {
  constructor(
    private readonly disk: Disk,
    private readonly documents: Documents,
  ) {}

  read(chat: ChatId): Promise<Chat> {
    return this.documents.read(this.state(chat));
  }

  update(chat: ChatId, change: (current: Chat) => Chat | Promise<Chat>): Promise<Chat> {
    return this.documents.update(this.state(chat), change);
  }

  live(): Promise<ChatId[]> {
    return this.listedIn("live");
  }

  all(): Promise<ChatId[]> {
    return this.listedIn("chats");
  }

  document<T>(chat: ChatId, kind: DocumentKind<T>, key: string): Document<T> {
    const folder = this.folder(nameOf(chat));
    return {
      path: join(folder, `${nameOf(kind.name)}.${nameOf(key)}.json`),
      // Not the state's lock: an update of the state may read a document, and find damage to set aside.
      lock: join(folder, "documents.lock"),
      schema: kind.schema,
      empty: () => kind.empty(),
    };
  }

  /** The marker is made first and removed last, so a crash can leave one too many but never too few. */
  private state(chat: ChatId): Document<Chat> {
    const { disk } = this;
    const marker = join(disk.root, "live", nameOf(chat));
    const folder = this.folder(nameOf(chat));
    return {
      path: join(folder, "live.json"),
      lock: join(folder, "live.lock"),
      schema: chatSchema,
      empty: () => emptyChat(chat),
      async beforeCommit(current, next) {
        if (isLive(current) || !isLive(next)) return;
        await touch(disk, marker);
        await syncFolder(disk, dirname(marker));
      },
      async settled(state) {
        if (isLive(state)) return;
        await ifPresent(disk.files.unlink(marker)).catch((err: unknown) =>
          disk.log.warn({ err, chat }, `Could not remove ${marker}. The chat's next update tries again.`),
        );
      },
    };
  }

  private async listedIn(folder: string): Promise<ChatId[]> {
    const entries = await this.disk.files.readdir(join(this.disk.root, folder));
    const names = entries.filter((name) => !name.includes(".")); // Such as a file manager leaves.
    const ids = await Promise.all(names.map(async (name) => idOf(name) ?? this.storedId(name)));
    return ids.filter((id) => id !== undefined);
  }

  private async storedId(name: string): Promise<ChatId | undefined> {
    const found = await load(this.disk, join(this.folder(name), "live.json"), chatSchema);
    return found && "data" in found ? found.data.id : undefined;
  }

  private folder(name: string): string {
    return join(this.disk.root, "chats", name);
  }
}
