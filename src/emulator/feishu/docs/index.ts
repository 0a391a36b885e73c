import type { Endpoint, Platform } from "../endpoint.js";

export type DocsRoute = "docs";
export type DocsControls = object;

export function docsOf(_platform: Platform): { endpoints: Endpoint[]; controls: DocsControls } {
  return { endpoints: [], controls: {} };
}
