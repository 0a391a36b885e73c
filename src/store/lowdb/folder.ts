import { dirname, join } from "node:path";
import { z } from "zod";
import { ifPresent } from "../../support/fs.js";
import { decode, encode, FORMAT } from "../format.js";
import { type Disk, makeFolder, replaceFile, removeOldTempFiles, syncFolder } from "./disk.js";
import { setAside } from "./load.js";

const FOLDERS = [
  "bots",
  "chats",
  "damaged",
  "days",
  "live",
  "messages",
  "runs",
  "search",
  "steps",
  "tmp",
  "waiting",
  "wake",
];

const MARKER = "feishu-crew";

/** Makes what is missing of the data folder. A folder of a newer format is refused before any write. */
export async function prepareFolder(disk: Disk): Promise<void> {
  const marker = join(disk.root, "format.json");
  const text = await ifPresent(disk.files.readFile(marker, "utf8"));
  const found = text === undefined ? undefined : decode(marker, text, z.literal(MARKER));

  const topmost = await makeFolder(disk, disk.root);
  if (topmost !== undefined) {
    for (let made = disk.root; made.startsWith(topmost); made = dirname(made)) {
      await syncFolder(disk, dirname(made));
    }
  }
  await Promise.all(FOLDERS.map((name) => makeFolder(disk, join(disk.root, name))));

  if (found && "damage" in found) await ifPresent(setAside(disk, marker, found.damage));
  // The format is raised before anything is converted, so that an older release refuses the folder.
  const current = encode(MARKER, FORMAT);
  if (text !== current) await replaceFile(disk, marker, current);
  await syncFolder(disk, disk.root);
  await removeOldTempFiles(disk);
}
