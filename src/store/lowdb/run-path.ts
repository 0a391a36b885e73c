import { join } from "node:path";
import type { RunId } from "../../core/state.js";
import { escapeId } from "../names.js";
import type { Disk } from "./disk.js";

/** The file with a finished run's record. */
export function runPath(disk: Disk, id: RunId): string {
  const name = escapeId(id);
  return join(disk.root, "runs", name.slice(0, 2), `${name}.json`);
}
