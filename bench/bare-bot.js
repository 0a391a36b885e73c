// The baseline ("floor"): the least that a bot on these libraries costs. It stores nothing, and handles no
// fault.
import { connect } from "./bare-client.js";

const { ask, reply, listen } = connect("lead");
await listen(({ message: { message_id, content } }) => {
  void ask(JSON.parse(content).text).then((text) => reply(message_id, text));
});
