import {
  closeSync,
  fstatSync,
  fsync,
  ftruncateSync,
  type MakeDirectoryOptions,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";

// Only `sync` uses Node's thread pool. The other calls are synchronous: they mostly hit the page cache, so a
// round trip to a thread would cost more than they do, and they would queue there behind the syncs.

export interface File {
  fd: number;
  size(): Promise<number>;
  read(start: number, end: number): Promise<Buffer>;
  writeFile(text: string): Promise<void>;
  writeAt(start: number, bytes: Buffer): Promise<void>;
  truncate(bytes: number): Promise<void>;
  sync(): Promise<void>;
  close(): Promise<void>;
}

const sync = promisify(fsync);

export async function open(path: string, flags: string | number, mode?: number): Promise<File> {
  const fd = openSync(path, flags, mode);
  return {
    fd,
    size: async () => fstatSync(fd).size,
    async read(start, end) {
      const buffer = Buffer.allocUnsafe(Math.max(end - start, 0));
      return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
    },
    writeFile: async (text) => writeFileSync(fd, text),
    writeAt: async (start, bytes) => void writeSync(fd, bytes, 0, bytes.length, start),
    truncate: async (bytes) => ftruncateSync(fd, bytes),
    sync: () => sync(fd),
    close: async () => closeSync(fd),
  };
}

export async function readFile(path: string, encoding: "utf8"): Promise<string> {
  await setImmediate(); // A loop over many files must not hold up the rest of the process.
  return readFileSync(path, encoding);
}

/** Differs after any write to the file, and after it is replaced. Undefined if there is no file. */
export function versionOf(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  return found && `${found.ino}/${found.size}/${found.ctimeMs}`;
}

export async function rename(from: string, to: string): Promise<void> {
  renameSync(from, to);
}

export async function mkdir(path: string, options: MakeDirectoryOptions): Promise<string | undefined> {
  return mkdirSync(path, options);
}

export async function unlink(path: string): Promise<void> {
  unlinkSync(path);
}
