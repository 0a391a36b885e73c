import { dirname } from "node:path";
import { type Adapter, Low } from "lowdb";
import type { z } from "zod";
import { ifPresent } from "../../support/fs.js";
import { DocumentCache } from "../document-cache.js";
import type { Decoded } from "../format.js";
import { createFile, type Disk, replaceFile, syncFolder } from "./disk.js";
import { setAside } from "./load.js";
import type { Locks } from "./locks.js";

/** A file that several processes change, and that is written whole each time. */
export interface Document<T> {
  path: string;
  lock: string;
  schema: z.ZodType<T>;
  empty(): T;
}

/**
 * lowdb's own file adapter never syncs, and gives every process the same temp file.
 * The value is boxed, since lowdb takes a falsy one for none. Use it only under the document's lock.
 */
class DurableAdapter<T> implements Adapter<{ value: T }> {
  private exists = false;

  constructor(
    private readonly disk: Disk,
    private readonly cache: DocumentCache,
    private readonly document: Document<T>,
  ) {}

  async read(): Promise<{ value: T } | null> {
    const found = await load(this.disk, this.cache, this.document);
    if (found === undefined) return null;
    if ("damage" in found) {
      await setAside(this.disk, this.document.path, found.damage);
      return null;
    }
    this.exists = true;
    return { value: found.data };
  }

  async write({ value }: { value: T }): Promise<void> {
    const { path, schema } = this.document;
    const text = this.cache.encode(path, value, schema);
    if (!this.exists) return createFile(this.disk, path, text);
    await replaceFile(this.disk, path, text);
    await syncFolder(this.disk, dirname(path));
  }

  /** Makes what was read durable: the caller will act on it, and its writer may have crashed before its sync. */
  async syncUnchanged(): Promise<void> {
    if (this.exists) await syncFolder(this.disk, dirname(this.document.path));
  }
}

export class Documents {
  private readonly cache = new DocumentCache();

  constructor(
    private readonly disk: Disk,
    private readonly locks: Locks,
  ) {}

  /** Takes no lock, unless there is damage to set aside. */
  async read<T>(document: Document<T>): Promise<T> {
    const found = await load(this.disk, this.cache, document);
    if (found === undefined) return document.empty();
    return "data" in found ? found.data : this.update(document, (current) => current);
  }

  update<T>(document: Document<T>, change: (current: T) => T | Promise<T>): Promise<T> {
    return this.locks.hold(document.lock, async () => {
      const adapter = new DurableAdapter(this.disk, this.cache, document);
      const db = new Low(adapter, { value: document.empty() });
      await db.read();
      const current = db.data.value;
      const next = await change(current);
      if (next === current) {
        await adapter.syncUnchanged();
      } else {
        db.data = { value: next };
        await db.write();
      }
      return next;
    });
  }
}

async function load<T>(
  disk: Disk,
  cache: DocumentCache,
  { path, schema }: Document<T>,
): Promise<Decoded<T> | undefined> {
  // Most of a chat's documents never exist, and an error costs more than this look.
  if (disk.files.versionOf(path) === undefined) return undefined;
  const text = await ifPresent(disk.files.readFile(path, "utf8"));
  return text === undefined ? undefined : cache.decode(path, text, schema);
}
