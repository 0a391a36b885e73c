import type { ChatId } from "../core/state.js";
import type { HostRule } from "../support/address-guard.js";
import type { SlotUser } from "../support/fair-share.js";
import { type Bilingual, BilingualError, type Language, quoted } from "../support/language.js";
import type { Changes } from "./changes/interface.js";
import type { RunJob } from "./jobs/job.js";
import type { CommandResult, Folder } from "./results.js";
import type { SupervisedProcess } from "./shell/supervisor.js";

/** A refusal or a failure that its reader can act on: the message names the cause and the fix. */
export class WorkspaceError extends BilingualError {}

/** A model has used a tool wrongly. Only that model reads the message, so it is English. */
export class ToolUseError extends WorkspaceError {
  constructor(message: string) {
    super(quoted(message));
  }
}

/** What a program in the sandbox may see and reach. */
export interface Confinement {
  /** Where it starts. It can write only there and in `home`. */
  folder: string;
  /** Opens public addresses, the operator's registries and `web.allowHosts`. */
  network: boolean;
  /** Further hosts, with or without `network`. `setting` tells where the operator lists one that is blocked. */
  hosts?: { rules: HostRule[]; setting: Bilingual };
  /** With `network`, it also reaches this chat's services. */
  servicesOf?: ChatId;
  /** An existing folder that is its home, and is kept. Otherwise it gets an empty one. */
  home?: string;
  /** Further files and folders to show, read-only. One that contains the crew's own folders is left out. */
  readable?: string[];
  /** Further environment variables. They may hold secrets, and are passed in no argument. */
  variables?: Record<string, string>;
}

/** A program that the bot talks to over its stdio. */
export interface Program extends Confinement {
  argv: string[];
  /** Told of each host that is blocked and each limit that is hit, in words for a model. */
  onNote(text: Bilingual): void;
}

export interface Command extends Confinement {
  /** Run by bash. */
  line: string;
  /** Asks for the result's `changed`. */
  tracksChanges?: boolean;
  timeoutMs: number;
  /** Gives up to a million characters of output, for a caller that shortens it itself. */
  keepsOutput?: boolean;
  /** Of the sandbox's notes in the output. By default English, for a model. */
  language?: Language;
  /** Whose share of the slots it takes. A turn's shell fills this in. */
  user?: SlotUser;
  signal: AbortSignal;
}

/** Runs commands that a model has written, in the sandbox. */
export interface Shell {
  /**
   * Waits for one of the bot's `concurrentCommands` slots, and leaves no process behind. Throws a
   * WorkspaceError where the sandbox cannot run, and rejects when `signal` aborts.
   */
  run(command: Command): Promise<CommandResult>;
  /**
   * Starts a program under the same limits, and takes no slot. It sees its `scratch` folder at the same path,
   * and can connect to a socket that the caller makes there.
   */
  start(program: Program): Promise<SupervisedProcess>;
  /** Does other heavy work in one of those slots. It must not wait for a command, which may need the slot. */
  withSlot<T>(signal: AbortSignal, work: () => Promise<T>, user?: SlotUser): Promise<T>;
}

/** Lower case, since a disk may not tell cases apart. */
export const SERVICE_NAME = /^[a-z0-9][a-z0-9_-]{0,31}$/;

export interface Service {
  name: string;
  line: string;
  status: string;
  restarts: number;
  /** The port that it publishes on 127.0.0.1. */
  port?: number;
  /** The address on which it publishes that port too. */
  alsoOn?: string;
  /** Set when it was restarted without the network, because its files had changed. */
  offline?: true;
}

/** Sandboxed servers that outlive a turn and the bot. A chat has only its own. */
export interface Services {
  /**
   * Resolves once it has stayed up for a moment. If it exits at once, throws with its last output. `alsoOn` is an
   * address of this machine on which to publish the port, beside 127.0.0.1.
   */
  start(
    chat: ChatId,
    service: { name: string; line: string; folder: string; port?: number; alsoOn?: string },
  ): Promise<Service>;
  stop(chat: ChatId, name: string): Promise<void>;
  list(chat: ChatId): Promise<Service[]>;
  logs(chat: ChatId, name: string, lines: number): Promise<string>;
}

/** Each chat's folder. In a chat with a project, turns work in a change's folder instead. */
export interface Folders {
  /** Makes the folder if need be. */
  open(chat: ChatId, signal: AbortSignal): Promise<Folder>;
  /** The default branch's AGENTS.md, or else its CLAUDE.md. Undefined for a chat without a project. */
  instructions(chat: ChatId, signal: AbortSignal): Promise<{ file: string; text: string } | undefined>;
}

export interface Workspace {
  shell: Shell;
  services: Services;
  folders: Folders;
  changes: Changes;
  runJob: RunJob;
}
