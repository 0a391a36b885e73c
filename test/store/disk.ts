import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { type FileSystem, openStore, systemFiles } from "../../src/store/lowdb/index.js";
import { openLog } from "../../src/support/log.js";
import { tempDir } from "../support/files.js";
import { stillClock } from "./samples.js";

export const diskError = (code: string) => Object.assign(new Error(`${code}: injected`), { code });

/** A real store whose log and file-system calls are recorded. `spy.fault` may fail any call, and starts as `fault`. */
export async function watchedStore(
  dir = tempDir(),
  fault = (_call: string): string | undefined => undefined,
) {
  const spy = { calls: [] as string[], stats: [] as string[], bytes: 0, fault };
  const short = (path) => relative(dir, path).replace(/^tmp\/.+/, "tmp/*") || ".";
  function record(call: string) {
    spy.calls.push(call);
    return spy.fault(call);
  }
  function check(call: string) {
    const code = record(call);
    if (code) throw diskError(code);
  }

  const files = { ...systemFiles } as FileSystem;
  for (const name of ["mkdir", "readdir", "readFile", "rm", "stat", "unlink"]) {
    files[name] = async (path, ...rest) => (
      check(`${name} ${short(path)}`),
      systemFiles[name](path, ...rest)
    );
  }
  for (const name of ["mkdirSync", "watch"]) {
    files[name] = (path, ...rest) => (check(`${name} ${short(path)}`), systemFiles[name](path, ...rest));
  }
  files.versionOf = (path) => (spy.stats.push(short(path)), systemFiles.versionOf(path));
  files.rename = async (from, to) => (check(`rename ${short(to)}`), systemFiles.rename(from, to));
  files.open = async (path, ...rest) => {
    check(`open ${short(path)}`);
    const file = await systemFiles.open(path, ...rest);
    const [writeFile, sync, close] = [file.writeFile.bind(file), file.sync.bind(file), file.close.bind(file)];
    const read = file.read.bind(file);
    return Object.assign(file, {
      read: async (start, end) => (check(`read ${short(path)}`), read(start, end)),
      async writeFile(text) {
        const code = record(`write ${short(path)}`);
        spy.bytes += text.length;
        await writeFile(code ? text.slice(0, text.length / 2) : text);
        if (code) throw diskError(code);
      },
      sync: async () => (check(`sync ${short(path)}`), sync()),
      close: () => close().then(() => check(`close ${short(path)}`)),
    });
  };

  const logs: { level: number; msg: string }[] = [];
  const log = openLog("warn", [], { write: (line) => void logs.push(JSON.parse(line)) });
  const clock = stillClock();
  const store = await openStore(dir, { log, files, clock });
  onTestFinished(() => store.close());
  const opening = spy.calls.splice(0);
  return { store, dir, spy, logs, clock, opening };
}

export const listing = (dir: string) => (readdirSync(dir, { recursive: true }) as string[]).toSorted();

/** What has been set aside, as text. */
export const damaged = (dir: string) =>
  listing(join(dir, "damaged")).map((name) => readFileSync(join(dir, "damaged", name), "utf8"));
