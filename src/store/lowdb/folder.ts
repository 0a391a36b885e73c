import { dirname, join } from "node:path";
import { z } from "zod";
import { type Disk, ifPresent, makeFolder, replaceFile, sweepTemp, syncFolder } from "./disk.js";
import { encode } from "../format.js";
import { load, setAside } from "./load.js";

const FOLDERS = ["bots", "chats", "damaged", "days", "live", "messages", "runs", "steps", "tmp", "wake"];

const MARKER = "feishu-crew";

/** Makes what is missing of the data folder. A folder of a newer format is refused before any write. */
export async function prepareFolder(disk: Disk): Promise<void> {
  const marker = join(disk.root, "format.json");
  const found = await load(disk, marker, z.literal(MARKER));

  const topmost = await makeFolder(disk, disk.root);
  if (topmost !== undefined) {
    for (let made = disk.root; made.startsWith(topmost); made = dirname(made)) {
      await syncFolder(disk, dirname(made));
    }
  }
  await Promise.all(FOLDERS.map((name) => makeFolder(disk, join(disk.root, name))));

  if (found && "damage" in found) await ifPresent(setAside(disk, marker, found.damage));
  if (!found || "damage" in found) await replaceFile(disk, marker, encode(MARKER));
  await syncFolder(disk, disk.root);
  await sweepTemp(disk);
}
