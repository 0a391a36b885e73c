import type { Api } from "./api.js";
import type { Context } from "./context.js";

/** What `doc_read` and `doc_create` need. All are optional. */
export const DOC_SCOPES = [
  "docs:document.content:read",
  "wiki:node:read",
  "docx:document.block:convert",
  "docx:document:create",
  "docx:document:write_only",
  "docs:permission.member:create",
  "drive:drive.metadata:readonly",
];

export type Docs = object;

export function openDocs(_api: Api, _context?: Context): Docs {
  return {};
}
