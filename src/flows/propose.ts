import { CHANGES_FOLDER, folderOf, isChangeName, missingDocuments, namesIn } from "./change.js";
import { accepted, type Conclusion, delegateOne, type Desk, GateFailed } from "./desk.js";
import { type Flow, move } from "./script.js";

const TRIES_MAX = 2;

/** The lead writes the change. Its name is the one folder that git finds it has made. */
export function* propose(desk: Desk, wish: string): Flow<Conclusion> {
  const { base } = desk.change;
  const taken = [...(yield* move("branches")), ...namesIn(yield* move("filesIn", base, CHANGES_FOLDER))];
  let head = base;
  let missing: string[] | undefined;
  for (let tries = 1; ; tries++) {
    const done = yield* delegateOne(desk, { duty: "propose", missing }, { from: head, subject: wish });
    const { summary, hazards = [] } = accepted(done);
    head = done.commit;
    const names = namesIn(yield* move("changed", base, head));
    const [name = ""] = names;
    if (names.length !== 1 || !isChangeName(name)) throw new GateFailed({ kind: "not-one-change", names });
    if (taken.includes(name)) throw new GateFailed({ kind: "name-taken", name });
    missing = missingDocuments(name, yield* move("filesIn", head, folderOf(name)));
    if (missing.length > 0 && tries === TRIES_MAX)
      throw new GateFailed({ kind: "missing-documents", missing });
    if (missing.length > 0) {
      desk.record.reworks++;
      continue;
    }

    const change = { ...desk.change, name, head };
    if (!(yield* move("save", change, true))) throw new GateFailed({ kind: "name-taken", name });
    desk.change = change;
    desk.record.change = name;
    desk.minutes.summaries.push({ part: "lead", text: summary });
    desk.minutes.hazards = hazards;
    return { verdict: { kind: "passed" }, next: { stage: "review" } };
  }
}
