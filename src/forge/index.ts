import { type ForgeKind, type ForgeSettings, type ForgeSite, sitesOf } from "../config/settings/forge.js";
import type { Mask } from "../support/secrets.js";
import { Api, type ApiOptions, newAnswerCache } from "./api.js";
import { type Forge, ForgeError } from "./forge.js";
import { gitea } from "./gitea.js";
import { gitee } from "./gitee.js";
import { github } from "./github.js";
import { gitlab } from "./gitlab.js";

type Client = { open: (api: Api, path: string) => Forge } & Pick<ApiOptions, "page" | "headers">;

const GITEA: Client = { open: gitea, page: ["limit", 50] };
const CLIENTS: Record<ForgeKind, Client> = {
  github: { open: github, page: ["per_page", 100], headers: { "x-github-api-version": "2022-11-28" } },
  gitlab: { open: gitlab, page: ["per_page", 100] },
  gitea: GITEA,
  forgejo: GITEA,
  gitee: { open: gitee, page: ["per_page", 100] },
};

/** Gives the forge, with calls that end when `signal` aborts. */
export type ConnectForge = (signal: AbortSignal) => Promise<Forge>;

/** Keep the result: it remembers which forge the host runs, and the answers for conditional requests. */
export function openForge(repo: string, settings: ForgeSettings, mask: Mask): ConnectForge {
  const cache = newAnswerCache();
  let sites = sitesOf(repo, settings);

  function forgeAt({ kind, api: base, path }: ForgeSite, signal: AbortSignal): Forge {
    const { open, ...options } = CLIENTS[kind];
    return open(new Api({ ...options, base, token: settings.token, cache, mask, signal }), path);
  }

  return async (signal) => {
    if (sites.length === 1 && sites[0]) return forgeAt(sites[0], signal);
    const errors: ForgeError[] = [];
    for (const site of sites) {
      const forge = forgeAt(site, signal);
      try {
        await forge.access();
        sites = [site];
        return forge;
      } catch (error) {
        if (!(error instanceof ForgeError) || error.status === undefined) throw error;
        errors.push(error);
      }
    }
    throw (
      errors.find(({ isTemporary, status }) => isTemporary || status === 401 || status === 403) ??
      new ForgeError(
        {
          zh: "已知的代码平台上都没有这个仓库，或 token 无权查看。请检查项目的 token，或在 crew.yaml 里设置它的 forge 和 api。",
          en: "No known forge has the repository there, or the token may not see it. Check the project's token, or set its forge and api in crew.yaml.",
        },
        404,
      )
    );
  };
}
