import { createRequire } from "node:module";
import { OpenAI } from "openai";

const lark = createRequire(import.meta.url)("@larksuiteoapi/node-sdk");

/** Feishu and the model for one of the floors' bots, with the libraries' defaults. */
export function connect(id) {
  const { env } = process;
  const app = `FEISHU_${id.toUpperCase()}_APP`;
  const settings = {
    appId: env[`${app}_ID`],
    appSecret: env[`${app}_SECRET`],
    domain: env.FEISHU_DOMAIN,
    loggerLevel: lark.LoggerLevel.error,
  };
  const [feishu, openai] = [new lark.Client(settings), new OpenAI()];
  process.on("disconnect", () => process.exit());
  return {
    feishu,
    ask: async (content, system) => {
      const messages = [...(system ? [{ role: "system", content: system }] : []), { role: "user", content }];
      const chunks = await openai.chat.completions.create({
        model: env.OPENAI_MODEL,
        messages,
        stream: true,
      });
      let text = "";
      for await (const { choices } of chunks) text += choices[0]?.delta.content ?? "";
      return text;
    },
    reply: (message_id, text) =>
      feishu.im.message.reply({
        path: { message_id },
        data: { msg_type: "text", content: JSON.stringify({ text }) },
      }),
    listen: (onMessage) => {
      const eventDispatcher = new lark.EventDispatcher(settings).register({
        "im.message.receive_v1": onMessage,
      });
      return new lark.WSClient({ ...settings, onReady: () => process.send("ready") }).start({
        eventDispatcher,
      });
    },
  };
}
