import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import type { Adapter } from "lowdb";
import type { ChatId, RunId } from "../../core/state.js";
import { ifPresent } from "../../support/fs.js";
import type { BatchResult } from "../batches.js";
import { type Decoded, encode, FORMAT } from "../format.js";
import {
  afterEntry,
  isSnapshotDue,
  replay,
  type Replica,
  type ReplicaCache,
  stateOf,
  type StoredChat,
  withoutEndedRuns,
} from "../journal.js";
import { createFile, type Disk, replaceFile, syncFolder, withFile } from "./disk.js";
import { damagedPath, setAside } from "./load.js";
import { runPath } from "./run-path.js";

const HEAD_BYTES = 64;

/** Ends the name of a damaged journal's copy, if the chat went on from an earlier line. */
export const ROLLED_BACK = ".rolled-back";

export interface FileReplica extends Replica {
  /** The file's first bytes, with its snapshot's random stamp. While they stay the same, the file only grows. */
  head: string;
  /** This process has synced it up to here. */
  durable: boolean;
  /** The version of the file when it was last seen to end here. */
  version?: string;
}

export interface JournalRead {
  replica: FileReplica;
  /** What follows the last good entry: a line that is being written or was torn, or a whole one that is damaged. */
  rest?: "unfinished" | { damage: string };
}

/** Continues from `known`, unless the file has been replaced. Undefined if there is no file. Needs no lock. */
export async function readJournal(
  disk: Disk,
  path: string,
  known?: FileReplica,
): Promise<Decoded<JournalRead> | undefined> {
  const version = disk.files.versionOf(path);
  if (version === undefined) return undefined;
  if (known?.version === version) return { data: { replica: known } };
  return ifPresent(
    withFile(disk, path, "r", async (file): Promise<Decoded<JournalRead>> => {
      const size = await file.size();
      const head = (await file.read(0, HEAD_BYTES)).toString("latin1");
      let replica = known?.head === head && known.bytes <= size ? known : undefined;
      let rest = await file.read(replica?.bytes ?? 0, size);
      for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
        const next = replay(path, replica, rest.toString("utf8", 0, end));
        // A restored backup has the same stamp, so `known` may include lines that the file no longer has.
        if ("damage" in next && known) return (await readJournal(disk, path)) ?? next;
        if ("damage" in next) return replica ? { data: { replica, rest: next } } : next;
        replica = { ...next.data, bytes: (replica?.bytes ?? 0) + end + 1, head, durable: false };
        rest = rest.subarray(end + 1);
      }
      if (replica && rest.length > 0) return { data: { replica, rest: "unfinished" } };
      if (replica) return { data: { replica: { ...replica, version } } };
      // A snapshot is put in place whole, so one without its line break has been edited by hand.
      const only = replay(path, undefined, rest.toString());
      if ("damage" in only) return only;
      return { data: { replica: { ...only.data, head, durable: false }, rest: "unfinished" } };
    }),
  );
}

/** The lowdb adapter for one commit to a chat's journal. Use it only under the chat's lock. */
export class JournalAdapter implements Adapter<BatchResult> {
  #found: JournalRead | undefined;

  /** With `rewrite`, the file is replaced by a snapshot. */
  constructor(
    private readonly disk: Disk,
    private readonly path: string,
    private readonly chat: ChatId,
    private readonly replicas: ReplicaCache<FileReplica>,
    private readonly rewrite: boolean,
  ) {}

  /** Whether the next write rolls the file back to before its damage. */
  get damaged(): boolean {
    return typeof this.#found?.rest === "object";
  }

  async read(): Promise<BatchResult | null> {
    const found = await readJournal(this.disk, this.path, this.replicas.get(this.chat));
    if (found && "damage" in found) await setAside(this.disk, this.path, found.damage);
    if (!found || "damage" in found) return null;
    const { replica, rest } = (this.#found = found.data);
    const read = stateOf(replica.stored);
    const state = rest ? await withoutEndedRuns(read, (run) => this.#isArchived(run)) : read;
    if (state === read) return { state, edits: [] };
    // A crash tears only a line that was never acknowledged. A run that has ended proves that more is missing.
    if (rest === "unfinished") this.#found = { replica, rest: { damage: "the file was cut short" } };
    return { state, edits: (["runs", "outbox"] as const).map((key) => ({ at: [key], set: state[key] })) };
  }

  async #isArchived(run: RunId): Promise<boolean> {
    return (await ifPresent(this.disk.files.stat(runPath(this.disk, run)))) !== undefined;
  }

  /** With no edits, it makes what was read durable: the caller will act on that. */
  async write({ state, edits }: BatchResult): Promise<void> {
    const { disk, path, chat, replicas } = this;
    const changed: StoredChat = { format: FORMAT, data: state };
    if (this.#found === undefined) return edits.length > 0 ? this.#snapshot(changed) : undefined;
    const { replica, rest } = this.#found;
    if (typeof rest === "object") await this.#copyToDamaged(rest.damage);
    // A repair keeps the format: `migrate` can tell that a format-1 chat is unchanged only while it is in format 1.
    if (rest || this.rewrite) return this.#snapshot(edits.length > 0 ? changed : replica.stored);
    if (edits.length === 0 && replica.durable) return;
    if (edits.length > 0 && isSnapshotDue(replica, state)) return this.#snapshot(changed);

    // The snapshot's writer may have crashed before it synced the folder. A later entry proves that it was synced.
    if (!replica.durable && replica.bytes === replica.snapshotBytes) await syncFolder(disk, dirname(path));
    await withFile(disk, path, "a", async (file) => {
      let next = replica;
      if (edits.length > 0) {
        const entry = encode(edits, FORMAT);
        await file.writeFile(`${entry}\n`);
        next = replicas.set(chat, {
          ...afterEntry(replica, changed, entry),
          head: replica.head,
          durable: false,
        });
      }
      await file.sync();
      replicas.set(chat, { ...next, durable: true, version: disk.files.versionOf(path) });
    });
  }

  async #snapshot(stored: StoredChat): Promise<void> {
    const text = JSON.stringify({ format: stored.format, stamp: randomUUID(), data: stored.data });
    await createFile(this.disk, this.path, `${text}\n`);
    const head = text.slice(0, HEAD_BYTES);
    this.replicas.set(this.chat, { ...afterEntry(undefined, stored, text), head, durable: true });
  }

  async #copyToDamaged(damage: string): Promise<void> {
    const { disk, path } = this;
    const copy = await damagedPath(disk, path + ROLLED_BACK);
    await replaceFile(disk, copy, await disk.files.readFile(path, "utf8"));
    await syncFolder(disk, dirname(copy));
    disk.log.error(
      { file: path, copy },
      `A line of ${path} is damaged (${damage}). The chat goes on from the line before. A copy is in ${copy}.`,
    );
  }
}
