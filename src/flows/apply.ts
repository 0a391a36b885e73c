import { folderOf } from "./change.js";
import { amend, type Conclusion, type Desk, GateFailed, work } from "./desk.js";
import { duel } from "./duel.js";
import { type Flow, move } from "./script.js";

/** The coder implements from a short packet. Then debug reviews and fixes, or there is a duel. */
export function* apply(desk: Desk): Flow<Conclusion> {
  const { minutes, record } = desk;
  const { name, base, carried: findings } = desk.change;
  const { redLines, debugBots } = yield* move("settings");
  const { packet, hazards = [] } = yield* work(desk, { duty: "packet", findings });
  minutes.hazards = record.duel ? [] : hazards;

  // Until it has been reviewed, what the coder adds cannot be verified.
  yield* amend(desk, { applied: false });
  const coded = yield* work(desk, { duty: "implement", packet: packet && { ...packet, redLines }, findings });
  minutes.summaries.push({ part: "coder", text: coded.summary });
  const files = yield* move("changed", base, desk.change.head);
  if (files.every((path) => path.startsWith(`${folderOf(name)}/`))) throw new GateFailed({ kind: "no-work" });

  const reviewed = record.duel
    ? yield* duel(desk, debugBots)
    : yield* work(desk, { duty: "inspect", context: coded.summary, findings: coded.findings });
  record.rescued = reviewed !== undefined && reviewed.files.length > 0;
  if (reviewed) minutes.summaries.push({ part: "debug", text: reviewed.summary });
  minutes.findings = reviewed?.findings ?? [];
  yield* amend(desk, { applied: true, duel: record.duel });
  return { verdict: { kind: "passed" }, next: { stage: "verify" } };
}
