import { denialReason, outsiderReason } from "../../config/rights.js";
import type { Run } from "../../core/state.js";
import type { Press, PressAnswer } from "../../feishu/port.js";
import { findRun } from "../../store/runs.js";
import type { BotContext, PressOutcome } from "../feature.js";
import { fromFeatures } from "../hooks.js";
import { requesterOf } from "./requester.js";

/** Handles a button press. The core accepts each event once, so a second press does nothing. */
export async function receivePress(press: Press, runtime: BotContext): Promise<PressAnswer> {
  const { action, chat, person } = press;
  const { toast, card } = await outcomeOf(press, runtime);
  runtime.log.info(
    { chat, run: action.run, sender: person.unionId, action: action.do, outcome: toast },
    "button pressed",
  );
  const text = runtime.wording.words.chat.toast[toast];
  return { toast: { kind: toast === "done" || toast === "askNow" ? "success" : "warning", text }, card };
}

async function outcomeOf(press: Press, runtime: BotContext): Promise<PressOutcome> {
  const { crew, store } = runtime;
  const { action, messageId } = press;
  const run = await findRun(store, await store.read("chat" in action ? action.chat : press.chat), action.run);
  const assignee = "task" in action ? run?.tasks[action.task]?.openId : undefined;
  // Whoever was given a task may answer for it, even without a union_id or any right to use the crew.
  const isAssignee = assignee !== undefined && assignee === press.person.openId;
  const ids = presserOf(press, run) ?? (isAssignee ? { openId: assignee, unionId: "" } : undefined);
  if (ids === undefined) return { toast: "unidentified" };
  const { openId, unionId } = ids;
  const company = await runtime.companies.of({ openId, tenant: press.person.tenant }, press.chat);
  const person = { openId, unionId, company };
  const reason = outsiderReason(crew, person)?.reason;
  if (reason && !isAssignee) {
    runtime.log.info({ chat: press.chat, sender: unionId, reason }, "press ignored");
    return { toast: "notYours" };
  }
  const isAdmin = crew.admins.includes(unionId);
  // Only an admin's button can name another chat.
  if ("chat" in action && action.chat !== press.chat && !isAdmin) return { toast: "adminsOnly" };
  if (run === undefined) return { toast: "over" };
  const isRequester = run.requester.unionId === unionId && !denialReason(crew, run.place, person);
  const presser = async (): Promise<Run["requester"]> =>
    isRequester ? run.requester : requesterOf(person, run.place, runtime);
  const [outcome] = await fromFeatures(runtime, (feature) =>
    feature.onPress?.(
      { action, messageId, run, unionId, isAdmin, isRequester, isAssignee, presser },
      runtime,
    ),
  );
  return outcome ?? { toast: "over" };
}

/** Rights go by union_id. Where a press has none, the run still knows its requester's, even after a restart. */
function presserOf({ person }: Press, run: Run | undefined): { openId: string; unionId: string } | undefined {
  const { openId } = person;
  const unionId = person.unionId ?? (run?.requester.openId === openId ? run?.requester.unionId : undefined);
  return openId && unionId ? { openId, unionId } : undefined;
}
