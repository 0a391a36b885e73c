import { WorkspaceError } from "../workspace.js";

const SWAPPED = "changed while it was being opened. Try again.";
const DENIED = "may not be accessed. Check its permissions and those of its folder.";
const CAUSES = new Map([
  ["ENOENT", "does not exist."],
  ["ENOTDIR", "has a file where a folder should be."],
  ["EISDIR", "is a folder."],
  ["ENXIO", "is not a regular file."],
  ["ELOOP", SWAPPED],
  ["EACCES", DENIED],
  ["EPERM", DENIED],
  ["ENAMETOOLONG", "has a name that is too long."],
  ["ENOSPC", "cannot be written: the disk is full."],
]);

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** The system's own message names a descriptor, which tells its reader nothing. */
export function explained(error: unknown, path: string): unknown {
  const code = codeOf(error);
  if (code === undefined) return error;
  return new WorkspaceError(`${path} ${CAUSES.get(code) ?? `cannot be used (${code}).`}`, { cause: error });
}

export function isMissing(error: unknown): boolean {
  return codeOf(error instanceof WorkspaceError ? error.cause : error) === "ENOENT";
}

/** The call's result, or undefined where it fails with one of `codes`. */
export async function unless<T>(codes: readonly string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}
