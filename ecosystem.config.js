// For `feishu-crew pm2 start ecosystem.config.js`: one process for each bot in bots/ that has Feishu credentials,
// and one for the console if crew.yaml enables it.
// The crew's folder is CREW_HOME, or the current one. pm2 cannot load a file that uses `await`.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);

function crewApps() {
  try {
    if (!existsSync(new URL("dist/cli/pm2/apps.js", import.meta.url))) {
      const checkout = fileURLToPath(new URL(".", import.meta.url));
      throw new Error(`feishu-crew is not built. Run \`npm run build\` in ${checkout}, then try again.`);
    }
    return require("./dist/cli/pm2/apps.js").appsOf(require("./dist/cli/crew-dir.js").crewDir());
  } catch (error) {
    // pm2 would call this file "malformated", and bury the reason in a stack.
    console.error(error.message);
    process.exit(2);
  }
}

export const apps = crewApps();
