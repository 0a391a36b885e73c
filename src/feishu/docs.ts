import type { Api } from "./api.js";

/** What `doc_read` and `doc_create` need. All are optional. */
export const DOC_SCOPES = [
  "docx:document:readonly",
  "wiki:node:read",
  "docx:document:create",
  "docx:document:write_only",
  "docs:permission.member:create",
  "drive:drive.metadata:readonly",
];

export type Docs = object;

export function openDocs(_api: Api): Docs {
  return {};
}
