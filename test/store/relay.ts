import { once } from "node:events";
import { createServer as createHttpServer, request as httpRequest } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { gate } from "../support/crew.js";
import { tempDir } from "../support/files.js";

/**
 * The network between a store and its database. `onSend` sees what a client sends, and may say to
 * hang up in place of passing it on, or after. While `cut` is set, everything is swallowed in silence.
 */
export async function relayTo(socket: string, url: string) {
  const dir = tempDir();
  const open = new Set<Socket>();
  const relay = {
    url: url.replace(/host=[^&]+/, `host=${dir}`),
    cut: false,
    onSend: (_text: string): "before" | "after" | undefined => undefined,
  };
  const server = createServer((client) => {
    const database = connect(socket);
    for (const [end, other] of [
      [client, database],
      [database, client],
    ]) {
      open.add(end);
      end.on("error", () => {}).on("close", () => relay.cut || other.end());
    }
    database.on("data", (bytes) => relay.cut || client.write(bytes));
    client.on("data", (bytes) => {
      const hangUp = relay.onSend(bytes.toString());
      if (!relay.cut && hangUp !== "before") database.write(bytes);
      if (hangUp) client.destroy();
    });
  });
  await once(server.listen(join(dir, ".s.PGSQL.5432")), "listening");
  const mend = () => {
    relay.cut = false;
    for (const end of open) end.destroy();
  };
  onTestFinished(() => {
    mend();
    server.close();
  });
  return Object.assign(relay, { mend });
}

/** The network between a bot and Feishu. The first message that the bot posts is stuck in it until `release`. */
export async function holdFirstPost(feishuUrl: string) {
  const held = gate();
  let holding = false;
  const pass = async (request, response) => {
    const body = await buffer(request);
    const uuid = /"uuid":"(\w+)"/.exec(body.toString())?.[1];
    if (uuid && !holding) {
      holding = true;
      await new Promise((release) => held.open({ uuid, release }));
    }
    const { method, headers, url } = request;
    httpRequest(feishuUrl + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => response.destroy())
      .end(body);
  };
  const server = createHttpServer(
    (request, response) => void pass(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, held };
}
