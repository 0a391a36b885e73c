import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { voice } from "../../../src/features/voice/index.js";
import { transcriberOf } from "../../../src/features/voice/settings.js";
import { crewOf, errorsOf, MODEL } from "../../config/support.js";
import { ALL_SCOPES } from "../../feishu/support.js";
import { gate, setUpCrew, startCrew, until } from "../../support/in-process.js";
import { call, calls, isOffered, parts, postIn } from "../../support/script.js";
import { startStandIn } from "../../support/stand-in.js";
import { recordingCommands } from "../approvals/support.js";

const KEY = "key-of-the-transcriber";

/** A recording here is `OggS` and the words that are to be heard. */
async function transcribing(request, { pathname }) {
  const form = await request.formData();
  const audio = await form.get("file").text();
  const sent = [
    pathname,
    request.headers.get("authorization"),
    form.get("model"),
    form.get("file").name,
    audio.slice(0, 4),
  ];
  const isRight = sent.join() === `/v1/audio/transcriptions,Bearer ${KEY},ears,voice.ogg,OggS`;
  return isRight
    ? { text: audio.slice(4) }
    : Response.json({ error: { message: sent.join() } }, { status: 400 });
}

let crew, feishu, ann, bo, service, transcription;
beforeAll(async () => {
  service = await startStandIn();
  transcription = { model: "ears", baseUrl: `${service.url}/v1`, apiKey: KEY };
  crew = recordingCommands(await setUpCrew({ apps: { lead: { scopes: ALL_SCOPES } } }));
  ({ feishu, ann, bo } = crew);
  crew.write(
    "crew.yaml",
    JSON.stringify({ admins: [ann.unionId], transcription, limits: { fileBytes: 1000 } }),
  );
  await crew.start();
});
afterAll(() => Promise.all([crew.close(), service.close()]));
beforeEach(() => {
  Object.assign(service, { answer: transcribing, calls: [] });
  crew.script = () => "好的";
});

const speak = (chat, words, options, person = ann) =>
  feishu.sayVoice(chat, person, Buffer.from(`OggS${words}`), options);
const postsIn = (chat) => feishu.transcript(chat).flatMap(({ fromBot, text }) => (fromBot ? text : []));
function directChat() {
  const person = feishu.addPerson("晨曦");
  return [feishu.directChat(person, crew.apps.lead), person];
}

/** A run that waits after the lead's call, and the post that asks. */
async function waiting(chat, made, pattern) {
  crew.script = parts({ lead: [calls(made), ({ last }) => `结果：${last}`] });
  const job = feishu.say(chat, ann, "@队长 动手");
  const post = await postIn(crew, chat, pattern);
  await until("the record of the post", async () => post.id in (await crew.live(job)).messages);
  return { job, post };
}

test("a voice message is acknowledged before it is heard, and then is the request", async () => {
  const [chat, person] = directChat();
  const held = gate();
  service.answer = (...given) => held.then(() => transcribing(...given));
  const message = speak(chat, `明天几点开会 ${KEY}`, {}, person);
  await feishu.idle();
  expect((await crew.live(message)).tasks.t0.state).not.toBe("ended");
  held.open();
  expect((await crew.ended(message)).tasks.t0.title).toBe("明天几点开会 ***");
  expect(crew.model.requests.at(-1).last).toMatch(
    /from="晨曦"[^>]*>\n明天几点开会 \*\*\*\n<\/message>\n<sent .*$/,
  );

  const { calls: asked } = await crew.ask(chat, "在哪", { from: person });
  expect(asked[0].messages[0].content).toContain("明天几点开会");
  expect(postsIn(chat)).toEqual(["🎤 我听到的是：明天几点开会 ***", "好的", "好的"]);
});

test("a crash while the model works repeats neither the transcription nor its post", async () => {
  const [chat, person] = directChat();
  crew.script = () => gate();
  const message = speak(chat, "写周报", {}, person);
  await postIn(crew, chat, /写周报/);
  await crew.kill("lead");
  crew.script = ({ last }) => (last.includes("写周报") ? "写好了" : "没听到");
  await crew.start();
  await crew.ended(message);
  expect([postsIn(chat), service.calls.length]).toEqual([["🎤 我听到的是：写周报", "写好了"], 1]);
});

test("in a group it is heard only when quoted: one's own as the request, another's as material, and neither as consent", async () => {
  const chat = crew.group();
  const [own, others] = [speak(chat, "群内协作 做登录"), speak(chat, "周五上线", {}, bo)];
  await feishu.idle();
  expect(service.calls).toEqual([]);
  const first = await crew.ask(chat, "@队长", { quote: own });
  expect(first.calls[0].last).toMatch(/from="安然"[^>]*>\n@队长\n群内协作 做登录\n/);
  expect([first.run.consent, first.answer.text]).toEqual([[], "好的"]);

  const second = await crew.ask(chat, "@队长 他说什么", { quote: others });
  expect(second.calls[0].last).toContain('<message from="柏舟" via="quoted voice message">\n周五上线');
  expect(second.answer.text).toMatch(/^好的\s+ℹ️ 引用的语音听到的是：周五上线$/);
  expect(service.calls).toHaveLength(2);
});

test("it answers a question that it quotes, and one that is not heard leaves the question open", async () => {
  const chat = crew.group();
  const { job, post } = await waiting(chat, call("ask_user", { question: "哪个月？" }), /哪个月/);
  await crew.ended(speak(chat, "。", { quote: post }));
  expect(postsIn(chat).at(-1)).toContain("没有听到说话");
  speak(chat, "三月", { quote: post });
  await crew.ended(job);
  await postIn(crew, chat, /我听到的是：三月/);
  expect(postsIn(chat).find((text) => text.startsWith("结果"))).toContain("三月");
});

test("without a quote, the model can pass it on as the answer", async () => {
  const chat = crew.group();
  const { job } = await waiting(chat, call("ask_user", { question: "哪个月？" }), /哪个月/);
  crew.script = ({ last, ...request }) =>
    isOffered(request, "answer_question") && last.includes("四月")
      ? calls(call("answer_question"))
      : last.startsWith("Passed")
        ? "NO_REPLY"
        : `结果：${last}`;
  speak(chat, "四月");
  expect((await crew.ended(job)).tasks.t0.report.text).toContain("四月");
});

test("a spoken yes approves nothing, and a spoken stop goes through the model", async () => {
  const chat = crew.group();
  const { job, post } = await waiting(chat, call("bash", { command: "touch x", network: true }), /请求批准/);
  crew.script = () => "好的";
  await crew.ended(speak(chat, `同意 ${/同意 (\d{4})/.exec(post.text)[1]}`, { quote: post }));
  expect([(await crew.live(job)).tasks.t0.state, crew.ran(chat, "x")]).toEqual(["waiting", false]);

  crew.script = parts({ lead: [calls(call("stop_run"))] });
  speak(chat, "停", { quote: post });
  expect((await crew.ended(job)).tasks.t0.report.status).toBe("cancelled");
});

test("a failure names its cause and calls no model, and a retry hears the message again", async () => {
  const [chat, person] = directChat();
  const before = crew.model.requests.length;
  await crew.ended(speak(chat, "长".repeat(400), {}, person));
  service.answer = () => Response.json({ message: `no ${KEY}` }, { status: 401 });
  await crew.ended(speak(chat, "订会议室", {}, person));
  expect(postsIn(chat)).toEqual(
    [/超过了 1000 字节/, /没能转成文字：「HTTP 401 no \*\*\*」/].map((each) => expect.stringMatching(each)),
  );
  expect(crew.model.requests).toHaveLength(before);

  service.answer = transcribing;
  feishu.say(chat, person, "/retry");
  await postIn(crew, chat, /^好的$/);
  expect(crew.model.requests.at(-1).last).toContain("订会议室");
});

test("without the setting the bot says what to set, unless Feishu has sent the words", async () => {
  const plain = await startCrew({ apps: { lead: { scopes: ALL_SCOPES } } });
  onTestFinished(() => plain.close());
  const [chat, group] = [plain.feishu.directChat(plain.ann, plain.apps.lead), plain.group()];
  await plain.ended(plain.feishu.saySample(chat, plain.ann, "audio"));
  const quoted = await plain.ask(group, "@队长 听听", {
    quote: plain.feishu.saySample(group, plain.bo, "audio"),
  });
  for (const { text } of [plain.feishu.transcript(chat).at(-1), quoted.answer])
    expect(text).toContain("`transcription`");

  await plain.ended(
    plain.feishu.sayRich(chat, plain.ann, "audio", { file_key: "f", speech_to_text: "你好" }),
  );
  expect(plain.model.requests.at(-1).last).toContain("\n你好\n");
});

test("the model's key goes only to its own server, and doctor tries the endpoint", async () => {
  const crewWith = (value) => crewOf({ "crew.yaml": JSON.stringify({ transcription: value }) }, MODEL);
  expect(transcriberOf(crewWith("whisper-1"))).toEqual({
    model: "whisper-1",
    baseUrl: "https://api.openai.com/v1",
    apiKey: MODEL.OPENAI_API_KEY,
  });
  expect(transcriberOf(crewWith({ model: "ears", baseUrl: service.url })).apiKey).toBeUndefined();
  expect(errorsOf({ "crew.yaml": "transcription: { model: ears, apiKey: another-key }" })).toEqual([
    expect.stringContaining("transcription.baseUrl: is needed"),
  ]);
  const statusWith = async (value) => (await voice.doctorChecks(crewWith(value)))[0].status;
  expect([await statusWith(transcription), await statusWith({ ...transcription, model: "other" })]).toEqual([
    "ok",
    "failed",
  ]);
});
