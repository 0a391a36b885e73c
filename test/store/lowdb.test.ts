import { openStore } from "../../src/store/lowdb/index.js";
import { openLog } from "../../src/support/log.js";
import { tempDir } from "../support/files.js";
import { storeContract } from "./contract.js";

storeContract((clock) => {
  const dir = tempDir();
  return () => openStore(dir, { log: openLog("silent", []), clock });
});
