import { unescape } from "node:querystring";
import { z } from "zod";
import type { Clock } from "../../support/clock.js";
import type { Api } from "../api/client.js";
import { id, optionalId } from "../api/schemas.js";
import type { Outcome } from "../outcome.js";
import { type Base, openBase } from "./base.js";
import { withCause } from "./causes.js";
import type { DocLink } from "./links.js";
import { retrying } from "./retrying.js";
import { share, type ShareWith } from "./share.js";
import { createSpreadsheet, openSpreadsheet, type Spreadsheet } from "./spreadsheet.js";

/** A document, a sheet, a base and so on. */
export interface DriveFile {
  /** Feishu's word for it: docx, sheet, bitable, and so on. */
  type: string;
  token: string;
  /** The wiki node that holds it, and that its permissions belong to. */
  node?: string;
}

export type Right = "read" | "write";

export interface Collaborator {
  /** `other` is a department, a user group or a wiki space, whose members are not known. */
  kind: "person" | "chat" | "other";
  /** An open_id, or a chat's id. */
  id: string;
  right: Right;
  isExternal: boolean;
}

/** Cloud files, as one app or one person sees them. Methods retry, and throw only when their signal aborts. */
export interface Drive {
  /** Calls Feishu only for a wiki link. */
  resolve(link: DocLink): Promise<Outcome<DriveFile>>;
  /** The owner's open_id. */
  ownerOf(file: DriveFile): Promise<Outcome<string>>;
  collaboratorsOf(file: DriveFile): Promise<Outcome<Collaborator[]>>;
  /** What the file's link lets everyone in its owner's company do. */
  linkRightOf(file: DriveFile): Promise<Outcome<Right | undefined>>;
  /** Whether the caller itself may edit the file. */
  mayEdit(file: DriveFile): Promise<Outcome<boolean>>;
  share(file: DriveFile, who: ShareWith): Promise<Outcome<unknown>>;
  /** A docx as Markdown. */
  readDocument(file: DriveFile): Promise<Outcome<string>>;
  spreadsheet(file: DriveFile): Spreadsheet;
  createSpreadsheet(title: string): Promise<Outcome<{ token: string; url: string }>>;
  base(file: DriveFile): Base;
}

const PERMISSION_TRIES_MAX = 3; // Several such calls come in a row, and a login can stand in for them.
const TYPES_IN_LINKS: Record<string, string> = {
  sheets: "sheet",
  base: "bitable",
  docs: "doc",
  mindnotes: "mindnote",
};
const RIGHTS: Record<string, Right> = { view: "read", edit: "write", full_access: "write" };
const MEMBER_KINDS: Record<string, Collaborator["kind"]> = { openid: "person", openchat: "chat" };
const COMPANY_LINKS: Record<string, Right> = { tenant_readable: "read", tenant_editable: "write" };
const PUBLIC_LINKS: Record<string, Right> = { anyone_readable: "read", anyone_editable: "write" };

const nodeAnswer = z.object({
  data: z.object({
    node: z.object({ obj_token: id, obj_type: id, node_type: optionalId, origin_node_token: optionalId }),
  }),
});
const metasAnswer = z.object({
  data: z.object({
    metas: z.array(z.object({ owner_id: optionalId })).nullish(),
    failed_list: z.array(z.object({ code: z.number() })).nullish(),
  }),
});
const memberRow = z.object({
  member_type: id,
  member_id: id,
  perm: id,
  external_label: z.boolean().nullish(),
});
const membersAnswer = z.object({ data: z.object({ items: z.array(z.unknown()).nullish() }) });
const publicAnswer = z
  .object({
    data: z.object({
      permission_public: z.object({ link_share_entity: id, external_access_entity: optionalId }),
    }),
  })
  .transform(({ data: { permission_public: settings } }) => {
    const { link_share_entity: link, external_access_entity: external } = settings;
    return COMPANY_LINKS[link] ?? (external === "open" ? PUBLIC_LINKS[link] : undefined);
  });
const authAnswer = z
  .object({ data: z.object({ auth_result: z.boolean() }) })
  .transform(({ data }) => data.auth_result);
const contentAnswer = z
  .object({ data: z.object({ content: z.string().default("") }) })
  .transform(({ data }) => decodeLinks(data.content));

export function openDrive(once: Api, clock: Clock, signal: AbortSignal): Drive {
  const api = retrying(once, clock, signal);
  const permissions = retrying(once, clock, signal, PERMISSION_TRIES_MAX);
  const content: Api = async (call) => withCause(await api(call));
  return {
    resolve: (link) => resolve(api, link),
    ownerOf: (file) => ownerOf(permissions, file),
    collaboratorsOf: (file) => collaboratorsOf(permissions, file),
    linkRightOf(file) {
      const { token, type } = permissionKeyOf(file);
      const path = `/drive/v2/permissions/${token}/public`;
      return permissions({ route: "docSharing", path, query: { type }, answer: publicAnswer });
    },
    mayEdit(file) {
      const { token, type } = permissionKeyOf(file);
      const path = `/drive/v1/permissions/${token}/members/auth`;
      return permissions({ route: "docEditable", path, query: { type, action: "edit" }, answer: authAnswer });
    },
    share: (file, who) => share(api, file, who),
    readDocument({ token, type }) {
      const query = { doc_token: token, doc_type: type, content_type: "markdown" };
      return content({ route: "docRead", path: "/docs/v1/content", query, answer: contentAnswer });
    },
    spreadsheet: ({ token }) => openSpreadsheet(content, token),
    createSpreadsheet: (title) => createSpreadsheet(api, title),
    base: ({ token }) => openBase(content, token),
  };
}

async function resolve(api: Api, { type, token }: DocLink): Promise<Outcome<DriveFile>> {
  if (type !== "wiki") return { ok: true, value: { type: TYPES_IN_LINKS[type] ?? type, token } };
  const path = "/wiki/v2/spaces/get_node";
  const found = withCause(await api({ route: "wikiNode", path, query: { token }, answer: nodeAnswer }));
  if (!found.ok) return found;
  const { obj_type, obj_token, node_type, origin_node_token } = found.value.data.node;
  // The right to see a shortcut says nothing about the page that it leads to.
  const node = node_type === "shortcut" ? origin_node_token : token;
  return { ok: true, value: { type: obj_type, token: obj_token, node } };
}

async function ownerOf(api: Api, { token, type }: DriveFile): Promise<Outcome<string>> {
  const body = { request_docs: [{ doc_token: token, doc_type: type }] };
  const got = await api({
    route: "docOwner",
    path: "/drive/v1/metas/batch_query",
    body,
    answer: metasAnswer,
  });
  if (!got.ok) return got;
  const { metas, failed_list: failed } = got.value.data;
  const owner = metas?.[0]?.owner_id;
  if (owner !== undefined) return { ok: true, value: owner };
  // This route reports a refusal inside a success.
  const detail = { zh: "飞书没有告知文档的所有者。", en: "Feishu does not say who owns the document." };
  return withCause({ ok: false, next: "give-up", detail, code: failed?.[0]?.code });
}

async function collaboratorsOf(api: Api, file: DriveFile): Promise<Outcome<Collaborator[]>> {
  const { token, type } = permissionKeyOf(file);
  const rows: unknown[] = [];
  // A wiki page has one list for itself with its subpages, and one for itself alone.
  for (const extent of file.node === undefined ? [undefined] : ["container", "single_page"]) {
    const got = await api({
      route: "docCollaborators",
      path: `/drive/v1/permissions/${token}/members`,
      query: { type, fields: "type,external_label", perm_type: extent },
      answer: membersAnswer,
    });
    if (got.ok) rows.push(...(got.value.data.items ?? []));
    else if (rows.length === 0) return got;
  }
  return { ok: true, value: rows.flatMap(collaboratorIn) };
}

function collaboratorIn(item: unknown): Collaborator[] {
  const row = memberRow.safeParse(item).data;
  const right = row && RIGHTS[row.perm];
  if (row === undefined || right === undefined) return [];
  const kind = MEMBER_KINDS[row.member_type] ?? "other";
  return [{ kind, id: row.member_id, right, isExternal: row.external_label ?? false }];
}

function permissionKeyOf({ type, token, node }: DriveFile): { token: string; type: string } {
  return { token: encodeURIComponent(node ?? token), type: node === undefined ? type : "wiki" };
}

/** Feishu percent-encodes a whole link, which nobody could then follow. */
function decodeLinks(markdown: string): string {
  return markdown.replace(/(?<=\]\()https?%3A%2F%2F[^)\s]*/gi, (link) => unescape(link)).trim();
}
