import type { Member } from "../a2a/members.js";
import type { BotId } from "../a2a/message.js";
import type { Tool } from "../agent/turn.js";
import type { Crew } from "../config/crew.js";
import type { TaskSpec } from "../run/events.js";
import type { Note, Text } from "../run/report.js";
import type { Run, Task } from "../run/state.js";
import type { Store } from "../store/store.js";
import type { Clock } from "../support/clock.js";
import type { Voice } from "../view/voice.js";
import type { Workspace } from "../workspace/workspace.js";

/** What a tool knows of the turn that calls it. It can reach no chat but the run's. */
export interface ToolContext {
  crew: Crew;
  store: Store;
  workspace: Workspace;
  voice: Voice;
  clock: Clock;
  /** As they were when the turn was last started or resumed. */
  run: Run;
  task: Task;
  /** The files that this turn has read or written, by path, each with a hash. It is saved with the turn. */
  seen: Map<string, string>;
  members(): Promise<Member[]>;
  /** The bots that this turn can @, with the ids that its app has for them. */
  reachable(): Promise<ReadonlyMap<BotId, string>>;
  keepText(text: string): Promise<Text>;
  /** Has the final answer say something, whatever the model makes of it. */
  note(note: Note): void;
  /** Tasks that the calls of this step have planned so far. */
  planned: number;
}

/** A tool that hands out work returns the tasks, and its turn waits for them. */
export interface CrewTool<Args = unknown> extends Tool<TaskSpec[], Args> {
  /** Left out of the prompt until it is asked for. A call to it works all the same. */
  onDemand?: boolean;
  /** The exact command that an admin must approve before `run` is called, if this call needs that. */
  approval?(args: Args): string | undefined;
}
