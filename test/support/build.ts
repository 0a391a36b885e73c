import { buildIfStale } from "../../scripts/build.js";

/** vitest's global set-up: tests that start real processes run them from dist/. */
export const setup = buildIfStale;
