import type { RunId } from "../../core/state.js";
import type { BotContext } from "../../runtime/feature.js";
import { postNotice } from "../../runtime/post-notice.js";
import { TITLE_LENGTH_MAX } from "../../runtime/turn/plans.js";
import { oneLine } from "../../support/text.js";
import type { Schedule } from "./list.js";

/** Posts a notice about a schedule, once for each `run`. `icon` sets its title apart from those of the occurrences. */
export async function tellMaker(
  { id, bot, text, ownTextOnly, maker, place, messageId }: Schedule,
  run: RunId,
  icon: string,
  notice: string,
  runtime: BotContext,
): Promise<void> {
  await postNotice(
    {
      run,
      owner: bot,
      requester: maker,
      origin: { kind: "trigger", feature: "schedules", id, ownTextOnly },
      place,
      messageId,
      title: `${icon} ${oneLine(text, TITLE_LENGTH_MAX)}`,
      text: notice,
    },
    runtime,
  );
}
