/**
 * The task or request that opened a scripted model's turn, as `{ kind, text }`. The same message can also
 * hold the titles of other running requests, so searching all of it would find another run's job.
 */
export function openingOf(messages) {
  // Only the turn's own request has a time: earlier messages of the chat and those titles have none.
  const { content } = messages.findLast((one) => one.role === "user" && / time="/.test(one.content));
  const task = /<task [^]*?<\/task>/.exec(content)?.[0];
  if (task) return { kind: "task", text: task };
  return { kind: "request", text: /^[^]*(<message [^]*?<\/message>)\n<sent time="/.exec(content)[1] };
}
