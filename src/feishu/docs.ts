import type { Api } from "./api.js";

export type Docs = object;

export function openDocs(_api: Api): Docs {
  return {};
}
