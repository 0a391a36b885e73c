import { closeSync, fstatSync, fsync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";

export interface File {
  fd: number;
  size(): Promise<number>;
  read(start: number, end: number): Promise<Buffer>;
  writeFile(text: string): Promise<void>;
  truncate(bytes: number): Promise<void>;
  sync(): Promise<void>;
  close(): Promise<void>;
}

const sync = promisify(fsync);

/**
 * Only `sync` goes to Node's thread pool. The other calls end in the page cache within microseconds:
 * the way to a thread and back costs more than that, and they would queue there behind the syncs.
 */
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
    truncate: async (bytes) => ftruncateSync(fd, bytes),
    sync: () => sync(fd),
    close: async () => closeSync(fd),
  };
}
