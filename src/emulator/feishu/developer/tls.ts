import { once } from "node:events";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const HOST = "127.0.0.1";
const PATH = "/oauth/v1/app/registration";

/** Undefined drops the connection. */
type Answer = (form: URLSearchParams) => object | undefined;

/** Registration's https server. It starts when first asked for, since few runs of the emulator need it. */
export class TlsDoor {
  #starting: Promise<Server> | undefined;
  #offer: { port: number; certificate: string } | null = null;

  constructor(private readonly answer: Answer) {}

  /** Its port, and the certificate to trust there. Null until it listens. */
  offer(): object | null {
    this.#starting ??= this.#start();
    return this.#offer;
  }

  async close(): Promise<void> {
    const server = await this.#starting;
    if (server === undefined) return;
    server.close().closeAllConnections();
    await once(server, "close");
  }

  async #start(): Promise<Server> {
    const { generate } = await import("selfsigned");
    const { private: key, cert } = await generate([{ name: "commonName", value: "Feishu emulator" }], {
      keyType: "ec",
      algorithm: "sha256",
      extensions: [
        {
          name: "subjectAltName",
          altNames: [
            { type: 7, ip: HOST },
            { type: 2, value: "localhost" },
          ],
        },
      ],
    });
    const server = createServer({ key, cert }, (request, response) => {
      if (request.method !== "POST" || request.url !== PATH) return void response.writeHead(404).end();
      const reply = (form: string): void => {
        const body = this.answer(new URLSearchParams(form));
        if (body === undefined) return void response.destroy();
        response.writeHead("error" in body ? 400 : 200, { "content-type": "application/json" });
        response.end(JSON.stringify(body));
      };
      text(request).then(reply, () => response.destroy());
    });
    await once(server.listen(0, HOST), "listening");
    this.#offer = { port: (server.address() as AddressInfo).port, certificate: cert };
    return server;
  }
}
