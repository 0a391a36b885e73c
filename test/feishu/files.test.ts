import { expect, test } from "vitest";
import { client, customServer, SOME_APP, setUp } from "./support.js";

const BYTES = Buffer.from([0, 255, 13, 10, 45, 45, 200]);
const FILE = { kind: "file", key: "k" };

function png(side, length = 24) {
  const bytes = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex")], length);
  bytes.writeUInt32BE(side, 16);
  return bytes;
}

/** A server that starts each download with `respond`. */
async function downloader(respond, options = {}) {
  const { server, url } = await customServer(() => ({}));
  const [forTokens] = server.listeners("request");
  server.removeAllListeners("request").on("request", (request, response) => {
    if (request.url.includes("/resources/")) respond(response);
    else forTokens(request, response);
  });
  return client(url, SOME_APP, options).feishu;
}

test("what a person sends keeps its name and its bytes", async () => {
  const { platform, feishu, group, ann, listen } = await setUp();
  const { messages, reaches } = listen();
  await reaches("connected");
  // A file that reads like a refusal is a file all the same.
  const json = Buffer.from('{"code":99991663,"msg":"no"}');
  platform.sayFile(group, ann, "季度报告.pdf", json);
  platform.sayImage(group, ann, png(1));
  platform.sayRich(group, ann, "post", { content: [[{ tag: "img", bytes: png(2) }]] });
  await platform.idle();
  expect(messages[0].parts[0].resource.name).toBe("季度报告.pdf");
  const downloads = messages.map(({ id, parts }) => feishu.download(id, parts[0].resource, json.length));
  expect((await Promise.all(downloads)).map(({ value }) => value)).toEqual([json, png(1), png(2)]);
});

test("a download that fails says why", async () => {
  const { platform, feishu, group, place, ann } = await setUp();
  const said = platform.sayFile(group, ann, "笔记.txt", BYTES);
  const { children } = (await feishu.message(place, platform.forward(group, ann, [said]).id)).value;
  const [{ id, parts }] = children.map(({ message }) => message);
  const { resource } = parts[0];
  expect(await feishu.download(id, resource, 99)).toMatchObject({
    next: "give-up",
    detail: expect.objectContaining({ en: expect.stringContaining("234043") }),
  });
  expect(await feishu.download(said.id, FILE, 99)).toMatchObject({ next: "give-up" });
  expect((await feishu.download(said.id, resource, BYTES.length - 1)).value).toBe("too-big");
  platform.failNext({ route: "download", code: 234037 });
  expect((await feishu.download(said.id, resource, 99)).value).toBe("too-big");
  platform.expireTokens();
  expect((await feishu.download(said.id, resource, 99)).value).toEqual(BYTES);
});

test.each([
  ["has come", (response) => response.write(Buffer.alloc(101))],
  ["is announced", (response) => response.writeHead(200, { "content-length": 101 }).flushHeaders()],
])("a download is dropped as soon as too much %s", async (_, start) => {
  let open = true;
  const feishu = await downloader((response) => start(response.on("close", () => (open = false))));
  expect(await feishu.download("om_1", FILE, 100)).toEqual({ ok: true, value: "too-big" });
  await expect.poll(() => open).toBe(false);
});

test.each([
  ["is cut off", (response) => response.write("a", () => response.destroy()), {}],
  ["stalls", (response) => response.write("a"), { transferMs: 200 }],
])("a download that %s is a transient failure", async (_, start, timing) => {
  const feishu = await downloader(start, { timing });
  expect(await feishu.download("om_1", FILE, 100)).toMatchObject({ next: "retry" });
});

test.each([
  ['测试结果（第1版）"%20.md', BYTES, "file"],
  ["chart.PNG", png(100), "image"],
  ["wide.png", png(12_001), "file"],
  ["not-an-image.png", BYTES, "file"],
])("%s is sent into the thread", async (name, bytes, type) => {
  const { platform, feishu, group, place, ann, to } = await setUp();
  const root = platform.say(group, ann, "root");
  const { thread } = platform.say(group, ann, "send it", { thread: root });
  await feishu.identify();
  platform.expireTokens();
  const upload = await feishu.upload(name, bytes);
  await feishu.sendUpload(to({ place: { ...place, thread }, replyTo: root.id }), upload.value);
  const file = { name: type === "file" ? name : "image", bytes };
  expect(platform.transcript().at(-1)).toMatchObject({ type, thread, file });
});

test("an upload that fails says why", async () => {
  const { platform, feishu, calls } = await setUp();
  expect((await feishu.upload("a.log", Buffer.alloc(0))).detail.en).toContain("a.log is empty");
  expect((await feishu.upload("a.zip", Buffer.alloc(30_000_001))).detail.en).toMatch(
    /30\.1 MB.* 30 MB at most/,
  );
  expect(calls("upload-file")).toBe(0);
  platform.failNext({ route: "upload-file", code: 234006, status: 200 });
  expect(await feishu.upload("a.txt", BYTES)).toMatchObject({
    next: "change-content",
    detail: expect.objectContaining({ en: expect.stringContaining("234006") }),
  });
});

test("an image of over 10 MB goes up as a file", async () => {
  const { feishu, calls } = await setUp();
  expect((await feishu.upload("big.png", png(1, 10_000_001))).value.kind).toBe("file");
  expect(calls("upload-image")).toBe(0);
});
