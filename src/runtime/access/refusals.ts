import type { Right } from "../../feishu/docs/drive.js";
import { ToolError } from "../../model/turn.js";
import type { TurnContext } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { causeOf, noteInAnswer } from "../turn/answer-notes.js";
import type { Refusal } from "./file-access.js";
import { ACCESS_WORDS } from "./words.js";

/** The error for the model. Where a person can do something about it, the run's answer says what. */
export async function refusalError(
  { cause, failures, obstacle }: Refusal,
  turn: TurnContext,
  right: Right = "read",
): Promise<ToolError> {
  const words = ACCESS_WORDS[turn.crew.language];
  const noted = (...lines: string[]): ToolError =>
    new ToolError(lines.map((line) => noteInAnswer(line, turn)).join("\n"));
  // Feishu's plain "no" to a look-up is the usual way for a proof to fail, and needs no mention.
  const faults = failures.filter((failure) => cause === "failed" || failure.next !== "give-up");
  const causes = [...new Set(faults.map((failure) => causeOf(failure, turn)))].join("; ");
  const unchecked = causes === "" ? [] : [words.unchecked(causes)];
  // The file was opened with the host bot's app, even if a subagent does the task.
  const closedToApp = words.closedToApp[right](turn.wording.nameOf(turn.task.host));
  const obstacles = obstacle === undefined ? [] : [obstacle === "roles" ? words.hasRoles : closedToApp];
  const unproven = obstacles[0] ?? words.unproven[right];

  switch (cause) {
    case "not-posted": {
      const unseen = failures.map(
        ({ detail }) => ` Messages that were not addressed to a bot cannot be seen: ${detail.en}`,
      );
      return new ToolError(
        `Only a link that a person has posted in this chat is read. Ask the requester to send it to you.${unseen.join("")}`,
      );
    }
    case "foreign-bot":
      return new ToolError(
        "Feishu documents are opened only for a person's request, and this task is a bot's.",
      );
    case "webhook":
      return new ToolError(
        "Feishu documents are opened only for a person's request, and a webhook started this run.",
      );
    case "gone":
      return new ToolError("There is no such document. It may have been deleted.");
    case "external-group":
      return noted(words.externalGroup, ...obstacles, ...unchecked);
    case "guest":
      return noted(unproven, ...unchecked);
    case "logged-out": {
      const offers = await fromFeatures(turn.runtime, (feature) => feature.offerLogin?.(turn));
      return noted(
        unproven,
        ...offers,
        ...(turn.run.place.direct || obstacle ? [] : [words.orShare[right]]),
        ...unchecked,
      );
    }
    case "link-of-another":
      return noted(words.linkOfAnother);
    case "closed-to-person":
      return noted(words.closedToPerson[right]);
    case "closed-to-app":
      return noted(closedToApp);
    case "failed":
      return noted(words.failed[right](causes));
  }
}
