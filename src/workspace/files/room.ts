import { lruCache } from "../../support/cache.js";
import { diskUsage } from "../shell/limits/folder-size.js";
import { describeLimit, MB, type ResourceLimits } from "../shell/limits/limits.js";
import { WorkspaceError } from "../workspace.js";

const BLOCK_BYTES = 4096;
/** Measuring is slow, so a folder is measured only each time that this share of its limit has been written. */
const UNMEASURED_SHARE = 0.01;
const FOLDERS_KEPT = 1000;

/** By folder, the bytes that this process has written since it last found room there. */
const unmeasured = lruCache<number>(FOLDERS_KEPT);

/** Refuses a write from outside the sandbox that would take the folder past its limit. */
export async function requireRoom(folder: string, addedBytes: number, limits: ResourceLimits): Promise<void> {
  if (addedBytes <= 0) return;
  const limitBytes = limits.chatFolderMB * MB;
  const bytes = (unmeasured.get(folder) ?? 0) + Math.max(addedBytes, BLOCK_BYTES);
  unmeasured.set(folder, bytes);
  if (bytes < limitBytes * UNMEASURED_SHARE) return;
  if ((await diskUsage([folder])) + addedBytes > limitBytes)
    throw new WorkspaceError({
      zh: `这会超过${describeLimit(limits, "chatFolderMB").zh}。请先删除一些文件。`,
      en: `This would pass ${describeLimit(limits, "chatFolderMB").en}. Remove files first.`,
    });
  unmeasured.set(folder, 0);
}
