import { isIP } from "node:net";
import { isLoopback } from "../../../config/url.js";
import { type HostRule, isListed, mayConnect } from "../../../support/address-guard.js";
import { type Bilingual, BilingualError } from "../../../support/language.js";
import { portOf, withoutBrackets } from "../../../support/url.js";
import { publishedPorts } from "./published-ports.js";
import type { Proxies, UpstreamProxy } from "./settings.js";

/** PostgreSQL, MySQL, Redis, MongoDB, SQL Server and Oracle. */
export const DATABASE_PORTS = [5432, 3306, 6379, 27017, 1433, 1521];
export const SSH_PORT = 22;

/** What a sandboxed program may connect to. */
export interface NetworkPolicy {
  /** If false, only `hosts`. */
  allowsPublic: boolean;
  hosts: HostRule[];
  /** Where the operator lists a host, for the note on one that is blocked. */
  setting: Bilingual;
  proxies: Proxies;
  /** Holds the records of the services that it may reach. */
  servicesDir?: string;
}

/** Gives a name's addresses. Rejects if it has none. */
export type Resolve = (name: string) => Promise<string[]>;

/** How to reach a host: at addresses that have passed the check, or by asking the operator's proxy for `host`. */
export type Route = { addresses: string[] } | { proxy: UpstreamProxy; host: string };

/** A host may not be reached. The message says why. */
export class BlockedError extends BilingualError {}

/** Throws a BlockedError. A name is resolved once, so that it cannot change between check and use. */
export async function routeTo(url: URL, policy: NetworkPolicy, resolve: Resolve): Promise<Route> {
  const port = portOf(url);
  // Read for each connection: once a service has ended, its port may be another chat's.
  if (isLoopback(url) && publishedPorts(policy.servicesDir).includes(port))
    return { addresses: ["127.0.0.1"] };

  const name = withoutBrackets(url.hostname);
  const isNameListed = isListed(url, undefined, policy.hosts);
  const blocked = (why: Bilingual): BlockedError =>
    new BlockedError({
      zh: `${url.hostname}:${port} 被拦截：${why.zh}。运维可以在 ${policy.setting.zh} 里放行。`,
      en: `${url.hostname}:${port} is blocked: ${why.en}. The operator can allow it under ${policy.setting.en}.`,
    });
  // The look-up alone would carry the name's text out.
  if (!policy.allowsPublic && !isNameListed && !isIP(name))
    throw blocked({ zh: "它不在允许的名单里", en: "it is not listed" });

  const found = isIP(name) ? [name] : await resolve(name).catch(() => []);
  const addresses = found.filter((address) =>
    (policy.allowsPublic ? mayConnect : isListed)(url, address, policy.hosts),
  );
  if (found.length > 0 && addresses.length === 0) {
    throw blocked(
      policy.allowsPublic
        ? { zh: "它不是公网地址", en: "it is not a public address" }
        : { zh: "它不在允许的名单里", en: "it is not listed" },
    );
  }

  const proxy = proxyFor(url, policy.proxies);
  const isInternal = addresses.some((address) => !mayConnect(url, address, []));
  if (proxy && !isInternal) {
    // The proxy may resolve a name differently, so it gets only one that the operator has listed.
    if (isNameListed) return { proxy, host: url.hostname };
    const address = addresses.find((one) => isIP(one) === 4) ?? addresses[0];
    if (address === undefined)
      throw blocked({
        zh: "本机无法解析它，所以无法检查它的地址",
        en: "this machine cannot resolve it, so its address cannot be checked",
      });
    return { proxy, host: isIP(address) === 6 ? `[${address}]` : address };
  }
  if (addresses.length === 0)
    throw new BilingualError({ zh: "找不到这个域名", en: "its name was not found" });
  return { addresses };
}

function proxyFor(url: URL, { http, https, bypass }: Proxies): UpstreamProxy | undefined {
  // Outside the sandbox, the clients of these ports would not use a proxy either.
  if ([SSH_PORT, ...DATABASE_PORTS].includes(portOf(url))) return undefined;
  const isBypassed = bypass.some((entry) => {
    const suffix = entry.replace(/^\*?\.?/, ".");
    return entry === "*" || [url.hostname, url.host].some((host) => `.${host}`.endsWith(suffix));
  });
  if (isBypassed) return undefined;
  return url.protocol === "https:" ? https : http;
}
