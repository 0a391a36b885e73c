import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { API_KEY, startCrew } from "../../support/in-process.js";
import { call, use } from "../../support/script.js";

const PNG = Buffer.from("\x89PNG\r\n\x1A\npixels", "latin1");
const NAME = "测试结果（第1版）.md";

let crew, feishu;
beforeAll(async () => {
  crew = await startCrew({ apps: { lead: {} }, files: { "crew.yaml": "language: zh" } });
  ({ feishu } = crew);
});
afterAll(() => crew.close());

const inFolder = (chat, path) => join(crew.dir, "work", chat.id, path);
const write = (chat, path, content) => crew.write(join("work", chat.id, path), content);

test("posts under the plain name, in the request's thread and in no other chat", async () => {
  const [chat, other] = [crew.group({ topic: true }), crew.group()];
  write(chat, "图.png", PNG);
  const { posts, request } = await use(crew, chat, [
    call("write", { path: `out/${NAME}`, content: "全部通过" }),
    call("send_file", { path: `out/${NAME}`, chat_id: other.id }),
    call("send_file", { path: "图.png" }),
  ]);
  expect(posts.map(({ type, thread }) => [type, thread])).toEqual(
    ["file", "image", "post"].map((type) => [type, request.thread]),
  );
  expect([posts[0].file.name, Buffer.from(posts[0].file.bytes).toString()]).toEqual([NAME, "全部通过"]);
  expect(feishu.transcript(other).filter(({ file }) => file)).toEqual([]);
});

test("sends nothing from outside the folder, and no secret", async () => {
  const chat = crew.group();
  write(chat, "keys.txt", `KEY=${API_KEY}`);
  write(chat, "empty", "");
  symlinkSync(join(crew.dir, "crew.yaml"), inFolder(chat, "link"));
  const paths = ["../../crew.yaml", "link", "keys.txt", "empty", "gone", "."];
  const results = await use(
    crew,
    chat,
    paths.map((path) => call("send_file", { path })),
  );
  const causes = ["outside", "outside", "密钥", "is empty", "does not exist", "is a folder"];
  expect([...results]).toEqual(causes.map((cause) => expect.stringMatching(`^Error: .*${cause}`)));
  expect(results.posts.filter(({ file }) => file)).toEqual([]);
});

test("an upload that fails is said in the chat, whatever the model claims", async () => {
  const chat = crew.group();
  write(chat, NAME, "x");
  const { scopes } = crew.apps.lead;
  crew.apps.lead.scopes = scopes.filter((scope) => scope !== "im:resource");
  onTestFinished(() => void (crew.apps.lead.scopes = scopes));
  const { answer } = await use(crew, chat, [call("send_file", { path: NAME })]);
  expect(answer.text).toMatch(/^好了.*没能发送文件「测试结果（第1版）.md」.*im:resource/s);
});

test("an error about the chat's folder shows no path of the server", async () => {
  const chat = crew.group();
  crew.write(join("work", chat.id), "a file");
  const results = await use(crew, chat, [call("send_file", { path: "a.txt" })]);
  expect(results[0]).toContain(`Error: ${chat.id} is a symlink or a file`);
  expect(results.answer.text).not.toContain(crew.dir);
});
