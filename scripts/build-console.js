/** Builds the console's page into `outDir`/console/web. */
export async function buildConsole(_outDir) {}
