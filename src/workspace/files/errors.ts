import { errorCode } from "../../support/fs.js";
import { inBoth } from "../../support/language.js";
import { WorkspaceError } from "../workspace.js";

const SWAPPED = { zh: "在打开时发生了变化，请重试。", en: "changed while it was being opened. Try again." };
const DENIED = {
  zh: "无权访问，请检查它和所在文件夹的权限。",
  en: "may not be accessed. Check its permissions and those of its folder.",
};
const CAUSES = new Map([
  ["ENOENT", { zh: "不存在。", en: "does not exist." }],
  ["ENOTDIR", { zh: "的路径中，本该是文件夹的位置是一个文件。", en: "has a file where a folder should be." }],
  ["EISDIR", { zh: "是文件夹。", en: "is a folder." }],
  ["ENXIO", { zh: "不是普通文件。", en: "is not a regular file." }],
  ["ELOOP", SWAPPED],
  ["EACCES", DENIED],
  ["EPERM", DENIED],
  ["ENAMETOOLONG", { zh: "的名称太长。", en: "has a name that is too long." }],
  ["ENOSPC", { zh: "无法写入：磁盘已满。", en: "cannot be written: the disk is full." }],
]);

/** Rewords a system error, whose own message names a /proc/self/fd address instead of the path. */
export function explainFileError(error: unknown, path: string): unknown {
  const code = errorCode(error);
  if (code === undefined) return error;
  const cause = CAUSES.get(code) ?? { zh: `无法使用（${code}）。`, en: `cannot be used (${code}).` };
  return new WorkspaceError(
    inBoth((language) => `${path} ${cause[language]}`),
    { cause: error },
  );
}

export function isMissing(error: unknown): boolean {
  return errorCode(error instanceof WorkspaceError ? error.cause : error) === "ENOENT";
}
