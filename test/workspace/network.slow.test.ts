// Every connection here goes to a server that the test has started, and no name is looked up in DNS.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { generate } from "selfsigned";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { ROOT_DIR, tempDir } from "../support/files.js";
import { NO_POSTGRES, startPostgres } from "../support/postgres.js";
import { helloServer, machine, needSandbox } from "../support/sandbox.js";

const LOOPBACK = ["127.0.0.1"];
const NAMES = { "mirror.test": LOOPBACK, "db.test": LOOPBACK, "other.test": LOOPBACK };
const ONLINE = { network: true };

beforeEach(async (context) => {
  context.skip(process.platform !== "linux", "These need a network namespace.");
  await needSandbox(context);
});

async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function stageOf({ allowHosts = [], limits = {}, files = {} } = {}) {
  const stage = machine(files, { names: NAMES });
  stage.env.npm_config_globalconfig = "/dev/null";
  Object.assign(stage.crew, { web: { allowHosts }, limits: { ...stage.crew.limits, ...limits } });
  return stage;
}

async function need(context, { run }, line) {
  context.skip((await run(line)).exitCode !== 0, `\`${line}\` does not run here.`);
}

describe("over TLS, from the operator's registry, under small limits", () => {
  /** A server for mirror.test that serves the files of a folder, in which `make` has run. */
  async function mirror(files, make = "true") {
    const dir = tempDir(files);
    const { private: key, cert } = await generate([{ name: "commonName", value: "mirror.test" }], {
      keyType: "ec",
      algorithm: "sha256",
      extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "mirror.test" }] }],
    });
    const server = createTlsServer({ key, cert }, ({ url }, response) => {
      const file = join(dir, url.replace(/\?.*/, "").replace(/\/$/, "/index.html"));
      const type = file.endsWith(".html") ? "text/html" : "application/octet-stream";
      if (existsSync(file)) response.writeHead(200, { "content-type": type }).end(readFileSync(file));
      else response.writeHead(404).end();
    });
    const url = `https://mirror.test:${await portOf(server)}`;
    execFileSync("bash", ["-ec", make], { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, URL: url } });
    const limits = { commandMemoryMB: 300, commandProcesses: 30, commandTmpMB: 20, chatFolderMB: 20 };
    const stage = stageOf({ limits, files: { "home/ca.pem": cert } });
    for (const name of ["NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "PIP_CERT"])
      stage.env[name] = join(stage.root, "home/ca.pem");
    Object.assign(stage.env, { npm_config_registry: url, PIP_INDEX_URL: `${url}/simple` });
    return { ...stage, url };
  }

  test("npm ci installs a package, and tsc compiles against it", async () => {
    const { folder, output, url } = await mirror(
      {
        "package/package.json": '{ "name": "greet", "version": "1.0.0" }',
        "package/index.js": 'exports.word = "hello";',
        "package/index.d.ts": "export const word: string;",
      },
      "tar czf greet.tgz package",
    );
    const manifest = { dependencies: { greet: "1.0.0" } };
    const packages = {
      "": manifest,
      "node_modules/greet": { version: "1.0.0", resolved: `${url}/greet.tgz` },
    };
    writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
    writeFileSync(join(folder, "package-lock.json"), JSON.stringify({ lockfileVersion: 3, packages }));
    writeFileSync(join(folder, "a.ts"), 'import { word } from "greet"; console.log(word);');
    const modules = join(ROOT_DIR, "node_modules");
    const line = `npm ci --no-audit --silent && ${modules}/.bin/tsc --module nodenext --skipLibCheck a.ts && node a.js`;
    expect(await output(line, { ...ONLINE, readable: [modules] })).toBe("hello");
  });

  test("pip installs a package", async (context) => {
    await need(context, stageOf(), "python3 -c 'import pip'");
    const wheel = "greet-1.0-py3-none-any.whl";
    const { output } = await mirror(
      {
        "simple/greet/index.html": `<a href="/${wheel}">${wheel}</a>`,
        "greet.py": 'print("hello")',
        "greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
        "greet-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "greet-1.0.dist-info/RECORD": "",
      },
      `python3 -m zipfile -c ${wheel} greet.py greet-1.0.dist-info`,
    );
    const line =
      "python3 -m pip install -qq --disable-pip-version-check --target . greet && python3 greet.py";
    expect(await output(line, ONLINE)).toBe("hello");
  });

  test("git clones, and Node's fetch, which knows nothing of proxies, reads", async () => {
    const { output, url } = await mirror(
      { "repo/file": "hello\n" },
      "cd repo; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a; git update-server-info",
    );
    const line = `git clone -q ${url}/repo/.git copy && cat copy/file
      node -e 'fetch("${url}/repo/file").then((reply) => reply.text()).then(console.log)'`;
    expect(await output(line, ONLINE)).toBe("hello\nhello");
  });
});

describe("the network", () => {
  test("a listed PostgreSQL is reached by psql, by name and by address, and an unlisted one is named", async (context) => {
    context.skip(NO_POSTGRES !== undefined, NO_POSTGRES);
    await need(context, stageOf(), "command -v psql");
    const postgres = await startPostgres();
    onTestFinished(() => postgres.close());
    const port = await portOf(
      createTcpServer((client) => pipeline(client, connect(postgres.socket), client, () => {})),
    );
    const { output } = stageOf({ allowHosts: ["db.test", "127.0.0.1"].map((host) => ({ host, port })) });
    const query = (host) => `psql -h ${host} -p ${port} -U crew postgres -Atc 'select 6 * 7'`;
    expect(await output(`${query("db.test")}; ${query("127.0.0.1")}`, ONLINE)).toBe("42\n42");
    expect(await output(query("other.test"), ONLINE)).toMatch(
      new RegExp(`other.test:${port} is blocked.*web.allowHosts in crew.yaml.$`),
    );
    expect(await output(query("127.0.0.1"))).toContain("Connection refused");
  });

  test("this machine's loopback is closed unless it is listed, and a command has its own", async (context) => {
    await need(context, stageOf(), "command -v curl");
    let requests = 0;
    const port = await portOf(createServer((_, response) => response.end(`request ${++requests}`)));
    const closed = `curl -s 127.0.0.1:${port}; for proxy in '' '*'; do curl -s --noproxy "$proxy" other.test:${port}; done
      curl -s --noproxy '' 127.0.0.1:${port} >/dev/null
      node -e 'http.createServer((_, reply) => reply.end("own")).listen(${port}, "127.0.0.1", () =>
        child_process.exec("curl -s localhost:${port}", (_, text) => { console.log(text); process.exit(); }))'`;
    const printed = await stageOf().output(closed, ONLINE);
    expect(printed).toContain("\nown\n");
    expect(printed.match(/(?<=\[sandbox\] )\S+(?= is blocked)/g)).toEqual([
      `other.test:${port}`,
      `127.0.0.1:${port}`,
    ]);
    expect(requests).toBe(0);
    const { output } = stageOf({ allowHosts: [{ host: "localhost" }] });
    expect(await output(`curl -s localhost:${port}`, ONLINE)).toBe("request 1");
  });

  test("the operator's proxy is used with its password, which the command never sees", async (context) => {
    await need(context, stageOf(), "command -v curl");
    const seen = ({ method, url, headers }) =>
      `${method} ${url} ${atob(headers["proxy-authorization"].slice(6))}\n`;
    const proxy = createServer((request, response) => response.end(seen(request)));
    proxy.on("connect", (request, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.once("data", () => socket.end(`HTTP/1.0 200 OK\r\n\r\n${seen(request)}`));
    });
    const port = await portOf(proxy);
    const { env, output } = stageOf({ allowHosts: [{ host: "far.test" }] });
    env.http_proxy = `http://ann:hunter%402@127.0.0.1:${port}`;
    const line = `curl -s far.test/a; curl -s --noproxy '*' far.test; curl -s 127.0.0.1:${port}
      env | grep -r hunter - /run/crew ~`;
    expect(await output(line, ONLINE)).toBe(
      "GET http://far.test:80/a ann:hunter@2\nCONNECT far.test:80 ann:hunter@2",
    );
  });

  test("a program has piped stdio, a home that is kept, a socket of its caller's, and only its own hosts", async () => {
    const { port } = await helloServer();
    const { open, root, folder } = stageOf({ allowHosts: [{ host: "other.test" }] });
    const [home, notes] = [join(root, "crew/work/a.home"), []];
    mkdirSync(home);
    const source = `const get = (...to) => new Promise((done) => http.get(...to, (reply) => reply.once("data", done)).on("error", () => done("failed")));
      process.stdin.once("data", async (socketPath) => {
        fs.writeFileSync(os.homedir() + "/login", process.env.TOKEN);
        const targets = ["http://db.test:${port}", "http://other.test:${port}", { socketPath: String(socketPath) }];
        for (const target of targets) console.log(String(await get(target)));
        process.exit(3);
      })`;
    const program = await open().start({
      argv: ["node", "-e", source],
      folder,
      home,
      network: false,
      hosts: { rules: [{ host: "db.test", port }], setting: { zh: "agent.hosts", en: "agent.hosts" } },
      variables: { TOKEN: "token" },
      onNote: (note) => notes.push(note.en),
    });
    program.stdin.write(await helloServer(join(program.scratch, "socket")));
    expect(await text(program.stdout)).toBe("hello\nfailed\nhello\n");
    expect(await program.exited).toBe(3);
    expect(readFileSync(join(home, "login"), "utf8")).toBe("token");
    expect(notes).toEqual([expect.stringMatching(/other.test:\d+ is blocked.*agent.hosts/)]);
  });
});

describe("the limits", () => {
  const limits = { commandMemoryMB: 100, commandProcesses: 20, commandTmpMB: 4, chatFolderMB: 10 };
  const holding = (megabytes) =>
    `node -e 'held = Buffer.alloc(${megabytes}e6, 1); setInterval(() => {}, 1000)'`;

  test.for([
    ["commandMemoryMB", `${holding(60)} & setsid ${holding(60)} & sleep 100`],
    ["commandProcesses", "for i in $(seq 30); do (setsid sleep 100 &); done; sleep 100"],
    ["commandTmpMB", "head -c 5M /dev/zero > /tmp/a"],
    ["commandTmpMB", "head -c 2M /dev/zero | tee /tmp/a ~/a > /dev/shm/a; sleep 100"],
    ["chatFolderMB", "fallocate -l 11M a"],
  ])("%s is named when `%s` meets it", async ([setting, line]) => {
    const { exitCode, output } = await stageOf({ limits }).run(line);
    expect(exitCode).toBeGreaterThan(0);
    expect(output).toMatch(new RegExp(`the limit of ${limits[setting]} .*\\(limits.${setting}\\)`));
  });

  test("a command that fills the folder is ended, and the next can add nothing but can clean up", async () => {
    const { output } = stageOf({ limits });
    const write = (name) => `head -c 4M /dev/zero > ${name}`;
    expect(await output(`${["a", "b", "c"].map(write).join("; ")}; sleep 100`)).toMatch(
      /was ended.*limits.chatFolderMB[^]*Remove files first/,
    );
    expect(await output(`${write("d")}; wc -c < d`)).toMatch(/^0\n.*Remove files first/m);
    expect(await output("rm a b; echo removed")).toBe("removed");
    expect(await output(`${write("d")}; wc -c < d`)).toBe("4194304");
  });

  test("a JVM collects its garbage before it meets the limit", async (context) => {
    const source = `class A { static byte[] last; public static void main(String[] args) {
      for (int i = 0; i < 5000; i++) last = new byte[200_000];
      System.out.println(Runtime.getRuntime().maxMemory() < 256 << 20); } }`;
    const stage = stageOf({
      limits: { ...limits, commandMemoryMB: 256 },
      files: { "crew/work/a/A.java": source },
    });
    await need(context, stage, "command -v javac");
    expect(await stage.output("java A.java")).toMatch(/^true$/m);
  });
});
