// What a provider's prefix cache can reuse of a model's requests.

/** A request in the order in which providers read it: the tools, the system prompt, the messages. */
export function promptOf({ body: { tools = [], messages } }) {
  const lines = messages.flatMap(({ role, content, ...fields }) => [
    `<|${role}|>`,
    ...Object.values(fields).map((field) => JSON.stringify(field)),
    content,
  ]);
  return [...tools.map((tool) => JSON.stringify(tool)), ...lines].join("\n");
}

/** For each request, its bytes, and those that follow the longest prefix which it shares with an earlier one. */
export function bytesOf(requests) {
  const prompts = requests.map((request) => Buffer.from(promptOf(request)));
  return prompts.map((prompt, at) => ({
    all: prompt.length,
    uncached: prompt.length - Math.max(0, ...prompts.slice(0, at).map((other) => shared(prompt, other))),
  }));
}

function shared(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}
