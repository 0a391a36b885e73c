import type { Member } from "../a2a/members.js";
import type { BotId } from "../a2a/message.js";
import type { Tool } from "../agent/turn.js";
import type { Crew } from "../config/crew.js";
import type { TaskSpec } from "../run/events.js";
import type { Note, Text } from "../run/report.js";
import type { Run, Task } from "../run/state.js";
import type { Store } from "../store/store.js";
import type { Voice } from "../view/voice.js";

/** What a tool knows of the turn that calls it. It can reach no chat but the run's. */
export interface ToolContext {
  crew: Crew;
  store: Store;
  voice: Voice;
  /** As they were when the turn was last started or resumed. */
  run: Run;
  task: Task;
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
export type CrewTool<Args = unknown> = Tool<TaskSpec[], Args>;
