import type { Remote } from "../../config/settings/repo-url.js";
import type { Git } from "./git.js";

const TIMEOUT_MS = 60_000;
const SYMBOLIC = "ref: refs/heads/";

export interface RemoteRefs {
  /** The default branch's commit, if it has one. */
  head?: string;
  /** Absent when the repository's HEAD is detached. */
  headBranch?: string;
  /** The commit of the ref that was asked for. */
  tip?: string;
}

export async function listRemote(git: Git, remote: Remote, ref = "HEAD"): Promise<RemoteRefs> {
  const listing = await git.run(
    {
      zh: `连不上 ${remote.url}。请检查 crew.yaml 里项目的 repo，以及访问它的权限。`,
      en: `${remote.url} cannot be reached. Check the project's repo in crew.yaml, and the crew's access to it.`,
    },
    ["ls-remote", "--symref", "--", remote.url, "HEAD", ref],
    { remote, timeoutMs: TIMEOUT_MS },
  );
  const rows = listing.split("\n").map((line) => line.split("\t"));
  const valuesOf = (wanted: string): string[] =>
    rows.flatMap(([value = "", name]) => (name === wanted ? value : []));
  return {
    head: valuesOf("HEAD").at(-1),
    headBranch: valuesOf("HEAD")
      .find((value) => value.startsWith(SYMBOLIC))
      ?.slice(SYMBOLIC.length),
    tip: valuesOf(ref).at(-1),
  };
}
