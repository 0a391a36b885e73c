import type { Crew } from "../config/crew.js";
import { mayUseWorkspace } from "../config/rights.js";
import type { Step } from "../run/events.js";
import type { Command } from "../run/state.js";
import type { Store } from "../store/store.js";
import { keepText, readText } from "../store/texts.js";
import { fenced } from "../view/compose.js";
import type { Voice } from "../view/voice.js";
import { type Workspace, WorkspaceError } from "../workspace/workspace.js";
import type { Job } from "./runner.js";

const PATCH_LENGTH_MAX = 30_000; // About two messages. The list of files is always whole.

interface Parts {
  crew: Crew;
  store: Store;
  voice: Voice;
  workspace: Workspace;
}

/** Carries out what a person told the code, with no model. Each command is harmless to repeat after a crash. */
export async function runCommand(command: Command, job: Job, parts: Parts): Promise<Step> {
  const text = await outcomeOf(command, job, parts).catch((error: unknown) => {
    if (error instanceof WorkspaceError) return parts.voice.words.commandFailed(error.message);
    throw error;
  });
  return {
    tokens: 0,
    report: { status: "done", text: text === undefined ? undefined : await job.keepText(text) },
  };
}

async function outcomeOf(command: Command, job: Job, parts: Parts): Promise<string | undefined> {
  const {
    crew,
    store,
    workspace,
    voice: { words },
  } = parts;
  const { run, task, signal } = job;
  const person = run.requester.unionId;
  if ((command.name === "verdict" || command.name === "push") && !crew.admins.includes(person))
    return words.adminsOnly(person);

  switch (command.name) {
    case "reply": {
      const { chat, run: asking, code } = command.question;
      const text = await keepText(store, asking, await readText(store, run.id, task.input));
      const taken = await job.record(chat, {
        type: "answered",
        run: asking,
        code,
        answer: { kind: "text", text },
      });
      // After a crash the answer may well have been taken the first time.
      return taken || task.attempt > 1 ? undefined : words.questionOver;
    }
    case "verdict": {
      const [only, ...others] = command.candidates;
      if (only === undefined) return words.noSuchApproval;
      if (others.length > 0) return words.whichApproval(command.candidates.map(({ code }) => code));
      const answer = { kind: command.verdict, by: person };
      const taken = await job.record(only.chat, { type: "answered", run: only.run, code: only.code, answer });
      return taken ? words.verdict[command.verdict](only.code) : words.noSuchApproval;
    }
    default:
      return undefined;
    case "diff": {
      if (!mayUseWorkspace(crew, run)) return words.noWorkspaceHere(person);
      const { stat, patch } = await workspace.folders.diff(run.place.chat, signal);
      if (stat === "") return words.noChanges;
      const cut = patch.length > PATCH_LENGTH_MAX ? [words.diffCut(patch.length - PATCH_LENGTH_MAX)] : [];
      return [
        fenced(stat.trimEnd()),
        fenced(patch.slice(0, PATCH_LENGTH_MAX).trimEnd(), "diff"),
        ...cut,
      ].join("\n\n");
    }
    case "push": {
      const message = `Work of the crew, pushed by ${run.requester.name}`;
      const { branch, commit, pr } = await workspace.folders.push(
        run.place.chat,
        { branch: command.branch, message },
        signal,
      );
      const output = pr?.output.trim() ?? "";
      return [
        words.pushed(branch, commit.slice(0, 10)),
        pr?.ok === false && words.prFailed,
        output && fenced(output),
      ]
        .filter(Boolean)
        .join("\n\n");
    }
  }
}
