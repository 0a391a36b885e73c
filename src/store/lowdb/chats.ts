import { basename, join } from "node:path";
import { Low } from "lowdb";
import { isBusy } from "../../core/due.js";
import { involvesPeople } from "../../core/people.js";
import { CREW_CHAT, type Chat, type ChatId, emptyChat } from "../../core/state.js";
import { ifPresent } from "../../support/fs.js";
import { Batches, type Change, type BatchResult } from "../batches.js";
import { ReplicaCache, stateOf } from "../journal.js";
import { unescapeId, escapeId } from "../names.js";
import type { DocumentKind } from "../store.js";
import { type Disk, syncFolder, touch } from "./disk.js";
import type { Document } from "./documents.js";
import { type FileReplica, JournalAdapter, readJournal } from "./journal-file.js";
import type { Locks } from "./locks.js";

export const JOURNAL_FILE = "live.jsonl";

/** The folders of markers: for chats in which a bot has work, and for those with tasks of people. */
const BUSY = "live";
const WAITING = "waiting";

/** Each chat's journal, the paths of its documents, and the index of the chats that are live. */
export class Chats {
  private readonly replicas = new ReplicaCache<FileReplica>();
  /** The chats whose next commit writes a snapshot. */
  private readonly toRewrite = new Set<ChatId>();
  private readonly batches = new Batches((chat, apply) =>
    this.locks.hold(this.path(escapeId(chat), "live.lock"), () => this.commit(chat, apply)),
  );

  constructor(
    private readonly disk: Disk,
    private readonly locks: Locks,
  ) {}

  /** Takes no lock, unless there is damage to set aside. */
  async read(chat: ChatId): Promise<Chat> {
    const path = this.path(escapeId(chat), JOURNAL_FILE);
    const found = await readJournal(this.disk, path, this.replicas.get(chat));
    if (found === undefined) return emptyChat(chat);
    if ("damage" in found || typeof found.data.rest === "object")
      return this.update(chat, (current) => current);
    return stateOf(this.replicas.set(chat, found.data.replica).stored);
  }

  update(chat: ChatId, change: Change): Promise<Chat> {
    return this.batches.update(chat, change);
  }

  /** Replaces the journal by a snapshot, so that it no longer holds earlier states. */
  async rewrite(chat: ChatId): Promise<void> {
    await this.locks.hold(this.path(escapeId(chat), "live.lock"), () => {
      this.toRewrite.add(chat);
      return this.commit(chat, async (state) => ({ state, edits: [] }));
    });
  }

  async live(): Promise<ChatId[]> {
    return [...new Set([...(await this.busy()), ...(await this.listedIn(WAITING))])];
  }

  busy(): Promise<ChatId[]> {
    return this.listedIn(BUSY);
  }

  async all(): Promise<ChatId[]> {
    return (await this.listedIn("chats")).filter((chat) => chat !== CREW_CHAT);
  }

  async documentFiles(chat: ChatId): Promise<string[]> {
    const folder = this.path(escapeId(chat), "");
    const files = (await ifPresent(this.disk.files.readdir(folder))) ?? [];
    return files.filter((file) => file.endsWith(".json")).map((file) => join(folder, file));
  }

  async documentKeys(chat: ChatId, kind: string): Promise<string[]> {
    return (await this.documentFiles(chat)).flatMap((path) => {
      const [name, key = ""] = basename(path).split(".");
      return name === escapeId(kind) ? (unescapeId(key) ?? []) : [];
    });
  }

  document<T>(chat: ChatId, kind: DocumentKind<T>, key: string): Document<T> {
    return {
      path: this.path(escapeId(chat), `${escapeId(kind.name)}.${escapeId(key)}.json`),
      // Not the state's lock: an update of the state may read a document, and find damage to set aside.
      lock: this.path(escapeId(chat), "documents.lock"),
      schema: kind.schema,
      empty: () => kind.empty(),
    };
  }

  /** A marker is made first and removed last, so a crash can leave a stale one but never lose one. */
  private async commit(chat: ChatId, apply: (current: Chat) => Promise<BatchResult>): Promise<void> {
    const { disk, replicas, toRewrite } = this;
    const markerIn = (folder: string): string => join(disk.root, folder, escapeId(chat));
    const path = this.path(escapeId(chat), JOURNAL_FILE);
    const adapter = new JournalAdapter(disk, path, chat, replicas, toRewrite.has(chat));
    const db = new Low(adapter, { state: emptyChat(chat), edits: [] });
    await db.read();
    const before = markersOf(db.data.state);
    const { state, edits } = await apply(db.data.state);
    db.data = { state, edits: [...db.data.edits, ...edits] };
    const after = markersOf(state);
    for (const folder of after.filter((each) => adapter.damaged || !before.includes(each))) {
      await touch(disk, markerIn(folder));
      await syncFolder(disk, join(disk.root, folder));
    }
    // Stays set if the write fails: after a failed fsync, the next may report success for lost data.
    toRewrite.add(chat);
    await db.write();
    toRewrite.delete(chat);
    // Any update removes a stale marker in live/, since that one costs a read in every sweep.
    for (const folder of new Set([BUSY, ...before])) {
      if (after.includes(folder)) continue;
      await ifPresent(disk.files.unlink(markerIn(folder))).catch((err: unknown) =>
        disk.log.warn({ err, chat }, `Could not remove ${markerIn(folder)}. It is harmless.`),
      );
    }
  }

  private async listedIn(folder: string): Promise<ChatId[]> {
    const entries = await this.disk.files.readdir(join(this.disk.root, folder));
    const names = entries.filter((name) => !name.includes(".")); // Skips files such as .DS_Store.
    const ids = await Promise.all(names.map(async (name) => unescapeId(name) ?? this.storedId(name)));
    return ids.filter((id) => id !== undefined);
  }

  private async storedId(name: string): Promise<ChatId | undefined> {
    const found = await readJournal(this.disk, this.path(name, JOURNAL_FILE));
    return found && "data" in found ? stateOf(found.data.replica.stored).id : undefined;
  }

  private path(chatName: string, file: string): string {
    return join(this.disk.root, "chats", chatName, file);
  }
}

/** The folders in which a chat in this state has a marker. */
function markersOf(chat: Chat): string[] {
  return [
    ...(isBusy(chat) ? [BUSY] : []),
    ...(Object.values(chat.runs).some(involvesPeople) ? [WAITING] : []),
  ];
}
