import { mkdir, readlink } from "node:fs/promises";
import { ignoreCodes } from "../../support/fs.js";
import { WorkspaceError } from "../workspace.js";
import { DEPTH_MAX, Dir } from "./dir.js";
import { explainFileError } from "./errors.js";

const LINKS_MAX = 40;

/** A resolved path, with its symlinks followed. The file need not exist. */
export interface Location {
  dir: Dir;
  /** "." when the path ends in `dir` itself. */
  name: string;
  /** The folders above `dir`, starting with the chat's folder. */
  above: Dir[];
}

/** Resolves `path` inside `folder` and runs `use` on it. Refuses a path that leads outside. */
export async function locate<T>(
  folder: string,
  path: string,
  use: (place: Location) => Promise<T>,
  { makeFolders = false } = {},
): Promise<T> {
  if (path.includes("\0"))
    throw new WorkspaceError({ zh: "路径里不能有 NUL 字符。", en: "A path cannot hold a NUL character." });
  const dirs: Dir[] = [];
  try {
    dirs.push(await Dir.open(folder));
    return await use(await resolvePath(dirs, folder, path, makeFolders));
  } catch (error) {
    throw explainFileError(error, path);
  } finally {
    await Promise.all(dirs.map((dir) => dir.close()));
  }
}

/** Keeps every open folder in `dirs`, so that the caller can close them after an error too. */
async function resolvePath(
  dirs: Dir[],
  folder: string,
  path: string,
  makeFolders: boolean,
): Promise<Location> {
  const rest: string[] = [];
  const outside = new WorkspaceError({
    zh: `${path} 指向了这个会话的文件夹之外，请使用其中的路径。`,
    en: `${path} leads outside this chat's folder. Use a path inside it.`,
  });
  const follow = async (target: string): Promise<void> => {
    const parts = partsOf(target);
    if (target.startsWith("/")) {
      if (!partsOf(folder).every((part) => parts.shift() === part)) throw outside;
      await Promise.all(dirs.splice(1).map((dir) => dir.close()));
    }
    rest.unshift(...parts);
  };

  await follow(path);
  let links = 0;
  for (let dir = dirs.at(-1); dir; dir = dirs.at(-1)) {
    const name = rest.shift() ?? ".";
    if (name === "..") {
      await dirs.pop()?.close();
      continue;
    }
    const target = await ignoreCodes(["EINVAL", "ENOENT"], readlink(dir.addressOf(name)));
    if (target !== undefined) {
      if (++links > LINKS_MAX)
        throw new WorkspaceError({
          zh: `${path} 的符号链接形成了循环。`,
          en: `${path} has a loop of symlinks.`,
        });
      await follow(target);
    } else if (rest.length === 0) {
      return { dir, name, above: dirs.slice(0, -1) };
    } else if (dirs.length + rest.length > DEPTH_MAX) {
      throw new WorkspaceError({
        zh: `${path} 的目录层级超过了 ${DEPTH_MAX} 层。`,
        en: `${path} is over ${DEPTH_MAX} folders deep.`,
      });
    } else {
      // A path with ".." ahead may still be refused, so no folder is made for it.
      if (makeFolders && !rest.includes("..")) await ignoreCodes(["EEXIST"], mkdir(dir.addressOf(name)));
      dirs.push(await dir.enter(name));
    }
  }
  throw outside;
}

function partsOf(path: string): string[] {
  return path.split("/").filter((part) => part !== "" && part !== ".");
}
