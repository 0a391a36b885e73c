const ANSWER_MS_MAX = 30_000;

/** By nearest rank, so it is always one of the samples. */
export function percentile(samples, percent) {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1];
}

/** The milliseconds from a person's message to the post that ends with `answer`. Then it lets the run end. */
export async function timeAnswer(crew, chat, text, answer) {
  let stopListening, timer;
  const posted = new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`"${text}" was not answered with "${answer}"`)), ANSWER_MS_MAX);
    stopListening = crew.feishu.onMessage((post) => {
      if (post.fromBot && post.text.endsWith(answer)) resolve(performance.now());
    });
  });
  const sentAt = performance.now();
  const request = crew.feishu.say(chat, crew.ann, text);
  const postedAt = await posted.finally(() => {
    clearTimeout(timer);
    stopListening();
  });
  await crew.ended(request);
  return postedAt - sentAt;
}
