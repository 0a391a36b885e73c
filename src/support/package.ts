import { fileURLToPath } from "node:url";

/** The installed package, which holds the built-in bots, skills and prompts. */
export const PACKAGE_DIR = fileURLToPath(new URL("../..", import.meta.url));
