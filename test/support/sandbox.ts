import { loadCrew } from "../../src/config/load.js";
import { Sandbox } from "../../src/workspace/shell/sandbox.js";
import { tempDir } from "./files.js";

let refusal;

/** Why the sandbox cannot run on this machine, or undefined if it can. Call it inside a test. */
export function sandboxRefusal() {
  return (refusal ??= new Sandbox({ ...loadCrew(tempDir(), {}), sandbox: true }, process.env).refusal());
}

/** Skips the test where the sandbox cannot run, and says why. */
export async function needSandbox(context) {
  const why = await sandboxRefusal();
  context.skip(why !== undefined, why);
}
