import { join } from "node:path";
import { fileURLToPath } from "node:url";

const WEB_DIR = fileURLToPath(new URL("../src/console/web", import.meta.url));

/** Builds the console's page into `outDir`/console/web. */
export async function buildConsole(outDir) {
  const { build } = await import("esbuild");
  await build({
    absWorkingDir: WEB_DIR,
    entryPoints: ["main.tsx", "index.html", "icon.svg"],
    outdir: join(outDir, "console", "web"),
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    target: ["es2022", "chrome111", "firefox115", "safari16.4"],
    logLevel: "warning",
  });
}
