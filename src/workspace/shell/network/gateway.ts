import { once, setMaxListeners } from "node:events";
import { writeFile } from "node:fs/promises";
import { type AddressInfo, createServer, type ListenOptions, type Server, type Socket } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode } from "../../../support/fs.js";
import { PACKAGE_DIR } from "../../../support/package.js";
import { ToolUseError } from "../../workspace.js";
import type { Plan } from "../plan.js";
import { listedLoopbackPorts, listenersFor } from "./listeners.js";
import { createProxy, endedBy, type ProxyOptions, splice } from "./proxy.js";
import { publishedPorts } from "./published-ports.js";
import type { RelaySettings } from "./relay.js";

const CONNECTIONS_MAX = 512; // For each server, so that a command cannot use up the bot's descriptors.
const RELAY_PORT = 1023; // Below 1024, where no server that a command starts will want it.
const RELAY_FILE = join(PACKAGE_DIR, "dist", "workspace", "shell", "network", "relay.js");
const INSIDE = "/run/crew";

/** The servers outside the sandbox through which a program reaches the network, and what it needs to use them. */
export interface Gateway {
  variables: Record<string, string>;
  /** Shell commands to run in the sandbox, before the program. */
  prelude: string[];
  /** For bubblewrap: for each path inside, the path outside. */
  mounts: Record<string, string>;
  /** For seatbelt: the ports of loopback that it may connect to. */
  localPorts: number[];
  close(): void;
}

type Access = Omit<Gateway, "close">;
type Listen = (server: Server, where: ListenOptions) => Promise<void>;

export async function openGateway(
  plan: Plan,
  scratch: string,
  options: Omit<ProxyOptions, "signal">,
): Promise<Gateway> {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const listen: Listen = async (server, where) => {
    server.maxConnections = CONNECTIONS_MAX;
    server.on("connection", (socket) => endedBy(signal, socket)).on("error", () => {});
    await once(server.listen({ ...where, signal }), "listening");
  };
  try {
    const proxy = plan.network && createProxy(plan.network, { ...options, signal });
    const open = plan.isolation === "bubblewrap" ? throughRelay : onLoopback;
    return { ...(await open(plan, proxy, listen, scratch)), close: () => closing.abort() };
  } catch (error) {
    closing.abort();
    throw error;
  }
}

/** On Linux the sandbox has a network of its own, and a relay in it leads to Unix sockets in `scratch`. */
async function throughRelay(
  plan: Plan,
  proxy: Server | undefined,
  listen: Listen,
  scratch: string,
): Promise<Access> {
  const { publishedPort, network } = plan;
  if (proxy) await listen(proxy, { path: join(scratch, "proxy") });
  if (publishedPort !== undefined)
    await publish(publishedPort, plan.alsoOn, join(scratch, "inbound"), listen);
  const settings: RelaySettings = {
    outbound: network && {
      socket: `${INSIDE}/gateway/proxy`,
      proxyPort: RELAY_PORT,
      ...listenersFor(network.hosts, publishedPorts(network.servicesDir), publishedPort),
    },
    inbound:
      publishedPort === undefined ? undefined : { socket: `${INSIDE}/gateway/inbound`, port: publishedPort },
  };
  await writeFile(join(scratch, "relay.json"), JSON.stringify(settings));
  // The machine's own file would send its names past the relay's DNS. With no resolv.conf, a resolver asks 127.0.0.1.
  await writeFile(join(scratch, "hosts"), `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`);
  const node = `'${process.execPath.replaceAll("'", `'\\''`)}'`;
  return {
    variables: proxy ? proxyVariables(RELAY_PORT) : {},
    // The relay prints a line once it listens. With `&` it is no child of the program, which might wait for it.
    prelude: [
      `read -r _ < <(env -i ${node} ${INSIDE}/relay.mjs ${INSIDE}/gateway/relay.json </dev/null &) || exit`,
    ],
    mounts: {
      [`${INSIDE}/gateway`]: scratch,
      [`${INSIDE}/relay.mjs`]: RELAY_FILE,
      "/etc/hosts": join(scratch, "hosts"),
    },
    localPorts: [],
  };
}

/** macOS has no network namespaces, so the program shares the machine's loopback and may use some of its ports. */
async function onLoopback({ network }: Plan, proxy: Server | undefined, listen: Listen): Promise<Access> {
  if (!proxy || !network) return { variables: {}, prelude: [], mounts: {}, localPorts: [] };
  await listen(proxy, { host: "127.0.0.1", port: 0 });
  const { port } = proxy.address() as AddressInfo;
  return {
    variables: { ...proxyVariables(port), NODE_USE_ENV_PROXY: "1" },
    prelude: [],
    mounts: {},
    localPorts: [port, ...listedLoopbackPorts(network.hosts), ...publishedPorts(network.servicesDir)],
  };
}

function proxyVariables(port: number): Record<string, string> {
  const proxy = `http://127.0.0.1:${port}`;
  const variables = { http_proxy: proxy, https_proxy: proxy, no_proxy: "localhost,127.0.0.1,::1,0.0.0.0" };
  const upperCase = Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value] as const);
  return { ...variables, ...Object.fromEntries(upperCase) };
}

/**
 * Passes connections to a port of this machine into the sandbox. The relay keeps one connection to `path`
 * waiting, and a byte on it announces a visitor. A socket that the sandbox made could be swapped for a link.
 */
async function publish(
  port: number,
  alsoOn: string | undefined,
  path: string,
  listen: Listen,
): Promise<void> {
  const [visitors, relays] = [new Set<Socket>(), new Set<Socket>()];
  const queueIn = (queue: Set<Socket>): Server =>
    createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      queue.add(socket.once("close", () => queue.delete(socket)));
      const [[visitor], [relay]] = [visitors, relays];
      if (!visitor || !relay) return;
      visitors.delete(visitor);
      relays.delete(relay);
      relay.write("\n");
      splice(visitor, relay);
    });
  await listen(queueIn(relays), { path });
  // An address that stands for all of them includes 127.0.0.1.
  const isForAll = alsoOn === "0.0.0.0" || alsoOn === "::";
  for (const host of new Set(isForAll ? [alsoOn] : ["127.0.0.1", alsoOn ?? "127.0.0.1"])) {
    await listen(queueIn(visitors), { host, port }).catch((error: unknown) => {
      const code = errorCode(error) ?? "";
      throw new ToolUseError(
        ["EADDRINUSE", "EACCES"].includes(code)
          ? `Port ${port} of this machine cannot be used (${code}). Choose another.`
          : `${host} is not an address of this machine (${code}). The operator sets services.listen in crew.yaml.`,
      );
    });
  }
}
