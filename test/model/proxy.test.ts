import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpLink } from "../../src/features/mcp/http.js";
import { ask, connect } from "./support.js";

/** This address reaches the test's own servers too, but does not count as loopback. */
const remote = (url) => url.replace("127.0.0.1", "0.0.0.0");

/** A proxy that passes plain HTTP on to `target`, and refuses tunnels. */
async function startProxy(target) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toUpperCase(), undefined);
  }
  const seen = [];
  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    seen.push({ url, login: headers["proxy-authorization"] });
    const onward = forward(new URL(new URL(url).pathname, target), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward);
  }).listen(0, "127.0.0.1");
  server.on("connect", ({ url }, socket) => {
    seen.push({ url });
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, address: `127.0.0.1:${server.address().port}` };
}

test.each([
  ["http_proxy", "http://", undefined],
  ["HTTP_PROXY", "", undefined],
  ["http_proxy", "http://ann:pass@", `Basic ${btoa("ann:pass")}`],
])("a model is reached through %s=%s…", async (name, start, login) => {
  const { server, open } = await connect(["hello"]);
  const { seen, address } = await startProxy(server.url);
  vi.stubEnv(name, start + address);
  expect(await ask(open({ baseUrl: remote(server.url) }))).toMatchObject({ message: { content: "hello" } });
  expect(seen).toEqual([{ url: `${remote(server.url)}/chat/completions`, login }]);
});

test("an https endpoint is tunnelled through https_proxy, whose refusal is reported", async () => {
  const { server, open } = await connect(["hello"]);
  const { seen, address } = await startProxy(server.url);
  vi.stubEnv("https_proxy", address);
  const baseUrl = remote(server.url).replace("http:", "https:");
  expect((await ask(open({ baseUrl }))).detail.en).toMatch(/Proxy response \(403\)/);
  expect(seen).toEqual([{ url: new URL(baseUrl).host }]);
});

test("loopback, and a host in no_proxy, are reached directly", async () => {
  const { server, model, open } = await connect(["hello"]);
  const { seen, address } = await startProxy(server.url);
  vi.stubEnv("http_proxy", address);
  expect(await ask(model)).toMatchObject({ ok: true });
  vi.stubEnv("no_proxy", "0.0.0.0");
  expect(await ask(open({ baseUrl: remote(server.url) }))).toMatchObject({ ok: true });
  expect(seen).toEqual([]);
});

test("a proxy variable that is no address is named, without its value", async () => {
  const { server, open } = await connect(["hello"]);
  await startProxy(server.url);
  vi.stubEnv("https_proxy", "http://ann:hunter2@");
  const { detail } = await ask(open({ baseUrl: remote(server.url) }));
  expect(detail.en).toContain("https_proxy is not an address");
  expect(JSON.stringify(detail)).not.toContain("hunter2");
});

test("an MCP server is reached through the proxy", async () => {
  const server = createServer((_, response) => response.writeHead(202).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  const { seen, address } = await startProxy(url);
  vi.stubEnv("http_proxy", address);
  const { transport } = httpLink({ kind: "http", url: remote(url), headers: {} });
  await transport.send({ jsonrpc: "2.0", method: "ping", id: 1 });
  expect(seen).toEqual([{ url: remote(url) }]);
});
