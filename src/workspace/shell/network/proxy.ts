import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { connect as connectTls } from "node:tls";
import { errorCode } from "../../../support/fs.js";
import { type Bilingual, explain, inBoth, quoted } from "../../../support/language.js";
import { oneLine } from "../../../support/text.js";
import { portOf, withoutBrackets } from "../../../support/url.js";
import { BlockedError, type NetworkPolicy, type Resolve, type Route, routeTo } from "./policy.js";
import type { UpstreamProxy } from "./settings.js";

const NOTE_LENGTH_MAX = 500;
const HOP_HEADER = /^(?:host|connection|keep-alive|trailer|proxy-.*)$/i;
/** Marks a CONNECT of the relay, whose client knows nothing of proxies and so must get no reply. */
const SILENT_HEADER = "crew-silent";

export interface ProxyOptions {
  resolve?: Resolve;
  /** Told why a host was not reached. Most clients would show only a status or a reset. */
  onFailure(text: Bilingual): void;
  /** Ends every outgoing connection. */
  signal: AbortSignal;
}

const resolveByDns: Resolve = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

/** An HTTP proxy that connects only where `policy` allows. The caller makes it listen. */
export function createProxy(policy: NetworkPolicy, options: ProxyOptions): Server {
  const { resolve = resolveByDns, signal } = options;
  const failed = (url: URL, error: unknown): { status: number; text: string } => {
    const isBlocked = error instanceof BlockedError;
    const [target, code] = [`${url.hostname}:${portOf(url)}`, errorCode(error)];
    const cause = code === undefined ? explain(error) : quoted(code);
    const why = { zh: `连不上 ${target}：${cause.zh}。`, en: `${target} was not reached: ${cause.en}.` };
    const text = inBoth((language) => oneLine((isBlocked ? error.text : why)[language], NOTE_LENGTH_MAX));
    if (!signal.aborted) options.onFailure(text);
    return { status: isBlocked ? 403 : 502, text: text.en };
  };

  const server = createServer({ requestTimeout: 0 }, (incoming, reply) => {
    const target = incoming.url ?? "";
    if (!/^https?:/i.test(target) || !URL.canParse(target)) return void reply.writeHead(400).end();
    const url = new URL(target);
    routeTo(url, policy, resolve)
      .then((route) => forward(incoming, reply, url, route, signal))
      .catch((error: unknown) => {
        if (reply.destroyed) return;
        const { status, text } = failed(url, error);
        reply.writeHead(status, "Not reached", { "content-type": "text/plain" }).end(`${text}\n`);
      });
  });
  return server.on("connect", (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
    client.on("error", () => {});
    if (!URL.canParse(`https://${incoming.url}`)) return void client.destroy();
    const url = new URL(`https://${incoming.url}`);
    const answer = (status: string): string =>
      SILENT_HEADER in incoming.headers ? "" : `HTTP/1.1 ${status}\r\n\r\n`;
    routeTo(url, policy, resolve)
      .then((route) => openSocket(url, route, signal))
      .then((remote) => {
        client.write(answer("200 Connection established"));
        remote.write(head);
        splice(client, remote);
      })
      .catch((error: unknown) => client.resume().end(answer(`${failed(url, error).status} Not reached`)));
  });
}

/** Joins two sockets, until both have ended or one fails. */
export function splice(one: Duplex, other: Duplex): void {
  // `pipeline` throws if it is given a stream that is already destroyed.
  if (one.destroyed || other.destroyed) return [one, other].forEach((stream) => stream.destroy());
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}

/** Passes on one plain request. Some clients send an https address this way too. */
async function forward(
  incoming: IncomingMessage,
  reply: ServerResponse,
  url: URL,
  route: Route,
  signal: AbortSignal,
): Promise<void> {
  const headers = ["Host", url.host, "Connection", "close", ...endToEnd(incoming.rawHeaders)];
  let path = url.pathname + url.search;
  let socket: Socket;
  if ("proxy" in route && url.protocol === "http:") {
    // Many proxies allow CONNECT only to port 443.
    socket = connectToProxy(route.proxy, signal);
    path = `http://${route.host}:${portOf(url)}${path}`;
    headers.push(...Object.entries(route.proxy.headers).flat());
  } else {
    socket = await openSocket(url, route, signal);
    if (url.protocol === "https:") socket = withTls(socket, url.hostname);
  }
  if (reply.destroyed) return void socket.destroy();
  reply.once("close", () => socket.destroy());
  const outgoing = request({ method: incoming.method, path, headers, createConnection: () => socket });
  incoming.pipe(outgoing.on("error", () => {}));
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  reply.writeHead(response.statusCode ?? 502, endToEnd(response.rawHeaders));
  pipeline(response, reply, () => {});
}

function endToEnd(rawHeaders: string[]): string[] {
  return rawHeaders.filter((_, at) => !HOP_HEADER.test(rawHeaders[at - (at % 2)] ?? ""));
}

async function openSocket(url: URL, route: Route, signal: AbortSignal): Promise<Socket> {
  if ("proxy" in route) return tunnel(route.proxy, `${route.host}:${portOf(url)}`, signal);
  // The socket is given the checked addresses in place of a look-up, and tries each.
  const addresses = route.addresses.map((address) => ({ address, family: isIP(address) }));
  const checked: LookupFunction = (_name, _options, done) => process.nextTick(done, null, addresses);
  const options = { host: "checked.invalid", port: portOf(url), lookup: checked, autoSelectFamily: true };
  const socket = endedBy(signal, connect({ ...options, allowHalfOpen: true, noDelay: true }));
  await once(socket, "connect");
  return socket;
}

async function tunnel(proxy: UpstreamProxy, target: string, signal: AbortSignal): Promise<Socket> {
  const outgoing = request({
    method: "CONNECT",
    path: target,
    headers: { ...proxy.headers, host: target },
    createConnection: () => connectToProxy(proxy, signal),
  });
  const [response, socket, head] = (await once(outgoing.end(), "connect")) as [
    IncomingMessage,
    Socket,
    Buffer,
  ];
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the operator's proxy answered with HTTP ${response.statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

function connectToProxy({ host, port, usesTls }: UpstreamProxy, signal: AbortSignal): Socket {
  const socket = endedBy(signal, connect({ host, port, noDelay: true }));
  return usesTls ? withTls(socket, host) : socket;
}

function withTls(socket: Socket, hostname: string): Socket {
  const host = withoutBrackets(hostname);
  return connectTls({ socket, host, servername: isIP(host) ? undefined : host }).on("error", () => {});
}

/** Unlike a socket's own `signal` option, this leaves no listener behind once the socket has closed. */
export function endedBy(signal: AbortSignal, socket: Socket): Socket {
  const end = (): void => void socket.destroy(new Error("the command has ended"));
  socket.on("error", () => {}).once("close", () => signal.removeEventListener("abort", end));
  if (signal.aborted) end();
  else signal.addEventListener("abort", end);
  return socket;
}
