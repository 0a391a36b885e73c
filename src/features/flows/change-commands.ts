import { z } from "zod";
import { mayUseWorkspace } from "../../config/rights.js";
import { fenced } from "../../protocol/markdown/code.js";
import { defineCommand, type TurnContext } from "../../runtime/feature.js";
import { argumentsOf } from "./parse.js";
import { failureText, JobRefused, runJob } from "./pull-requests/job.js";
import { pushWork } from "./pull-requests/push.js";
import { listOf } from "./pull-requests/words/index.js";
import { withSteps } from "./stage-retry.js";
import { FLOW_WORDS } from "./words/index.js";
import { changesOf } from "./work/changes.js";
import { latestWork, workOf } from "./work/index.js";
import { lastUseBy, readUses } from "./work/uses.js";
import { WORK_WORDS } from "./work/words.js";

const OTHERS_LISTED_MAX = 5;
const PATCH_LENGTH_MAX = 30_000; // About two messages. The list of files is always whole.

const diffArgs = z.object({ change: z.string().optional() });
const pushArgs = diffArgs.extend({ branch: z.string().optional() });

export const diffCommand = defineCommand({
  name: "diff",
  args: diffArgs,
  parse({ slash }) {
    const given = argumentsOf("diff", slash);
    return given && given.names.length <= 1 && given.flag === undefined
      ? { args: { change: given.names[0] } }
      : undefined;
  },
  help: ({ crew, run }) =>
    run.place.chat in crew.projects ? FLOW_WORDS[crew.language].help.changes : undefined,
  run: ({ change }, turn) => answerDiff(change, turn),
});

export const pushCommand = defineCommand({
  name: "push",
  args: pushArgs,
  parse({ slash }) {
    const given = argumentsOf("push", slash);
    if (!given || given.names.length > 1 || (given.flag !== undefined && given.value === undefined))
      return undefined;
    return { args: { change: given.names[0], branch: given.value } };
  },
  isJob: true,
  adminsOnly: true,
  run: ({ change, branch }, turn) =>
    runJob(
      turn,
      async (job) => {
        const name = change ?? (await latestWork(turn));
        if (name === undefined) throw new JobRefused(FLOW_WORDS[turn.crew.language].noChanges);
        const work = await workOf({ change: name }, turn);
        if (typeof work === "string") throw new JobRefused(work);
        return pushWork(job, work, branch);
      },
      () => changesHint("push", change, turn),
    ),
  beforeRetry: async (_, run) => withSteps(run, []),
});

async function answerDiff(change: string | undefined, turn: TurnContext): Promise<string> {
  const { crew, wording, run } = turn;
  if (!mayUseWorkspace(crew, run)) return wording.words.noWorkspaceHere(run.requester.unionId);
  const text = await diff(change, turn).catch((error: unknown) => failureText(error, turn));
  return [text, await changesHint("diff", change, turn)].filter(Boolean).join("\n\n");
}

/** For a command without a name: which change it has taken, and how to name the latest others. */
async function changesHint(
  command: string,
  given: string | undefined,
  turn: TurnContext,
): Promise<string | undefined> {
  const { crew, run } = turn;
  const chosen = given === undefined && lastUseBy(run.id, await readUses(run.place.chat, turn))?.change;
  if (!chosen) return undefined;
  const changes = changesOf(turn);
  const others: string[] = [];
  for (const name of await changes.names()) {
    if (others.length === OTHERS_LISTED_MAX) break;
    const change = name === chosen ? undefined : await changes.load(name);
    if (change && ![change.base, change.mergedHead].includes(change.head)) others.push(`/${command} ${name}`);
  }
  const words = WORK_WORDS[crew.language];
  return [words.chosen(chosen), ...(others.length > 0 ? [words.others(listOf(others))] : [])].join("\n");
}

/** Answers with the list of files, and posts the patch as a file. If the upload fails, the patch's start is shown. */
async function diff(given: string | undefined, turn: TurnContext): Promise<string> {
  const { crew, mask, feishu, workspace, wording } = turn;
  const { chat } = turn.run.place;
  const name = given ?? (await latestWork(turn));
  if (name === undefined) return FLOW_WORDS[crew.language].noChanges;
  const work = await workOf({ change: name }, turn);
  if (typeof work === "string") return work;
  const { change } = work;
  const { stat, patch } = await workspace.changes
    .repositoryOf(chat, turn.signal)
    .diff(change.base, change.head);
  if (stat === "") return FLOW_WORDS[crew.language].noChanges;
  const uploaded = await feishu.upload(`${name}.diff`, Buffer.from(mask(patch)));
  if (uploaded.ok) {
    turn.post(uploaded.value);
    return fenced(stat.trimEnd());
  }
  const cut =
    patch.length > PATCH_LENGTH_MAX
      ? [FLOW_WORDS[crew.language].diffCut(patch.length - PATCH_LENGTH_MAX)]
      : [];
  return [
    fenced(stat.trimEnd()),
    fenced(patch.slice(0, PATCH_LENGTH_MAX).trimEnd(), "diff"),
    ...cut,
    wording.words.chat.fileNotSent("diff", uploaded.detail[crew.language]),
  ].join("\n\n");
}
