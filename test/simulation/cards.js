import { failure, ok } from "./outcomes.js";

/**
 * The port's calls for cards and streams. A message's `card` holds what it `shows` now, and whether
 * Feishu `refused` the last try to close it.
 */
export function cardCalls(world, messages, post) {
  const streams = [];
  const refusal = () => world.fault("refused-card") && failure("change-content", { audit: false });

  function change(card, shows) {
    const refused =
      (world.fault("rate-limit") && failure("wait", { afterMs: 1000 })) ||
      (world.fault("server-error") && failure("retry")) ||
      refusal();
    card.refused = Boolean(refused) && shows.buttons.length === 0 && !shows.streaming;
    if (refused) return refused;
    card.shows = shows;
    world.checks.drawn(card);
    return world.fault("lost-answer") ? failure("retry") : ok({});
  }

  function write(stream, sequence, shows) {
    const card = streams[stream];
    if (sequence <= card.sequence) return failure("give-up");
    card.sequence = sequence;
    return change(card, shows);
  }

  return (bot) => ({
    sendCard: (to, shows) => post(bot, to, { card: { shows } }, refusal),
    redrawCard(messageId, shows) {
      const { card, recalled } = messages.get(messageId);
      return recalled ? failure("give-up") : change(card, shows);
    },
    openStream(body) {
      const stream = String(streams.length);
      streams.push({ stream, sequence: 0, shows: { body, buttons: [], streaming: true } });
      return refusal() || ok(stream);
    },
    sendStream: (to, stream) => post(bot, to, { card: streams[stream] }, refusal),
    writeStream: (stream, sequence, body) => write(stream, sequence, { body, buttons: [], streaming: true }),
    closeStream: (stream, sequence, body) => write(stream, sequence, { body, buttons: [] }),
  });
}
