import { folderOf, hasConflictMarkers, missingDocuments } from "./change.js";
import { succeeded } from "./delivery.js";
import {
  accepted,
  type Conclusion,
  delegate,
  delegateOne,
  type Desk,
  GateFailed,
  land,
  work,
} from "./desk.js";
import { DUTIES } from "./duties.js";
import { type Flow, move } from "./script.js";

/** The lead settles the scope, the lead and the coder review side by side, and the lead merges. */
export function* review(desk: Desk): Flow<Conclusion> {
  const { minutes, change } = desk;
  const findings = change.carried;
  const { summary: context } = yield* work(desk, { duty: "scope", findings });
  const reviews = yield* delegate(desk, [
    { duty: "review-direction", context, findings },
    { duty: "review-feasibility", context, findings },
  ]);
  const sound = reviews.filter(({ delivery }) => delivery && succeeded(delivery));
  // One reviewer's failure does not cost the other's edits.
  if (sound.length < reviews.length && sound[0]) yield* land(desk, sound[0].commit);
  const deliveries = reviews.map(accepted);
  for (const done of reviews)
    minutes.summaries.push({ part: DUTIES[done.brief.duty].part, text: accepted(done).summary });

  const [ours = change.head, theirs] = reviews
    .filter(({ files }) => files.length > 0)
    .map(({ commit }) => commit);
  const { commit, conflicts } =
    theirs === undefined
      ? { commit: ours, conflicts: [] }
      : yield* move("merge", ours, theirs, `${change.name}: merge the reviews`);
  const brief = {
    conflicts,
    context: deliveries.map(({ summary }) => summary).join("\n\n"),
    findings: deliveries.flatMap((each) => each.findings),
  };
  const merged = yield* delegateOne(desk, { duty: "merge", ...brief }, { from: commit });

  const settled = merged.delivery !== null && succeeded(merged.delivery);
  const open = [];
  for (const path of conflicts) {
    const text = (yield* move("readFile", settled ? merged.commit : commit, path)) ?? "";
    if (!settled || hasConflictMarkers(text)) open.push({ path, text });
  }
  if (open.length > 0) {
    // Neither side is taken: the branch stays where it was, and the person sees both.
    minutes.findings = [...findings, ...brief.findings];
    return { verdict: { kind: "conflict", files: open }, next: { stage: "review" } };
  }

  const missing = missingDocuments(change.name, yield* move("filesIn", merged.commit, folderOf(change.name)));
  if (missing.length > 0) throw new GateFailed({ kind: "missing-documents", missing });
  yield* land(desk, merged.commit);
  const { summary, findings: left, hazards = [] } = accepted(merged);
  minutes.summaries.push({ part: "lead", text: summary });
  // Findings that verify left for apply are not settled by a change of the documents.
  Object.assign(minutes, {
    hazards,
    findings: [...left, ...findings.filter(({ kind }) => kind !== undefined && kind !== "spec")],
  });
  return { verdict: { kind: "passed" }, next: { stage: "apply", duel: hazards.length > 0 } };
}
