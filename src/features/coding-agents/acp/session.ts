import { Readable, Writable } from "node:stream";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Image } from "../../../model/model.js";
import { type Clock, type Ms, within } from "../../../support/clock.js";
import { type Bilingual, inBoth } from "../../../support/language.js";
import { type Mask, maskOf } from "../../../support/secrets.js";
import { oneLine } from "../../../support/text.js";
import type { SupervisedProcess } from "../../../workspace/shell/supervisor.js";
import type { AgentProcess } from "../sandbox/start.js";
import type { AgentFault } from "../words.js";
import { faultOf } from "./fault.js";
import { type ServedTool, serveTools } from "./tool-server.js";
import { Transcript } from "./transcript.js";

const START_SECONDS_MAX = 60;
const NAME_LENGTH_MAX = 80;
const GRACE_MS = 1500; // To obey a cancel, and again to exit.

// The SDK checks an agent's requests, but not its responses.
const initializeSchema = z.object({
  protocolVersion: z.number(),
  agentCapabilities: z
    .object({ promptCapabilities: z.object({ image: z.boolean() }) })
    .optional()
    .catch(undefined),
  agentInfo: z.object({ name: z.string(), version: z.string() }).optional().catch(undefined),
});
const newSessionSchema = z.object({ sessionId: z.string() });
const promptResultSchema = z.object({ stopReason: z.string().regex(/^\w{1,40}$/) });

export interface Permission {
  call: acp.ToolCallUpdate;
  answer(allowed: boolean): void;
}

/** How a turn has ended. */
export type Outcome = { stopReason: string } | { fault: AgentFault };

/** One process of an agent, with one session in it. */
export class AgentSession {
  readonly transcript: Transcript;
  /** The permission requests that the agent is waiting on, oldest first. */
  readonly permissions: Permission[] = [];
  /** Unset while a turn is under way. */
  outcome: Outcome | undefined;
  /** When the agent last sent anything, or was prompted or answered. */
  lastActivityAt: Ms;
  /** The name and version that the agent reports. */
  name: string | undefined;

  readonly #connection: acp.ClientConnection;
  #sessionId = "";
  #takesImages = false;
  #turn: Promise<void> | undefined;
  #ending: Promise<void> | undefined;
  #wake: (() => void) | undefined;

  static async connect(
    { program, secrets, notes }: AgentProcess,
    mask: Mask,
    clock: Clock,
  ): Promise<AgentSession> {
    const maskLogin = maskOf(secrets);
    const sdk = await import("@agentclientprotocol/sdk");
    return new AgentSession(sdk, program, notes, (text) => maskLogin(mask(text)), clock);
  }

  private constructor(
    private readonly sdk: Pick<typeof acp, "client" | "ndJsonStream" | "PROTOCOL_VERSION">,
    private readonly program: SupervisedProcess,
    private readonly sandboxNotes: readonly Bilingual[],
    /** Also hides the secrets of its login. */
    readonly mask: Mask,
    private readonly clock: Clock,
  ) {
    this.transcript = new Transcript(mask);
    this.lastActivityAt = clock.now();
    const output = Readable.toWeb(program.stdout) as ReadableStream<Uint8Array>;
    this.#connection = sdk
      .client({ name: "feishu-crew" })
      .onNotification("session/update", ({ params }) => {
        this.lastActivityAt = clock.now();
        if (params.sessionId === this.#sessionId) this.transcript.add(params.update);
      })
      .onRequest("session/request_permission", ({ params }) => this.#requestPermission(params))
      .connect(sdk.ndJsonStream(Writable.toWeb(program.stdin), output));
    // A child that outlives the agent could hold the pipes open for ever.
    void program.exited
      .then(() => within(clock, GRACE_MS, this.#connection.closed))
      .then(() => this.#connection.close());
  }

  /** The hosts that the sandbox has blocked, and the limits that were hit. */
  get notes(): Bilingual[] {
    return this.sandboxNotes.map((note) => inBoth((language) => this.mask(note[language])));
  }

  /** Opens its session in `folder`. Gives what went wrong, if anything. */
  async open(folder: string, tools: readonly ServedTool[] = []): Promise<AgentFault | undefined> {
    const { agent } = this.#connection;
    const { PROTOCOL_VERSION } = this.sdk;
    const handshake = async (): Promise<{ fault?: AgentFault }> => {
      const params = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
      const { protocolVersion, agentInfo, agentCapabilities } = initializeSchema.parse(
        await agent.request("initialize", params),
      );
      if (protocolVersion !== PROTOCOL_VERSION)
        return { fault: { kind: "version", version: protocolVersion } };
      this.name = agentInfo && oneLine(this.mask(`${agentInfo.name} ${agentInfo.version}`), NAME_LENGTH_MAX);
      this.#takesImages = agentCapabilities?.promptCapabilities.image ?? false;
      const mcpServers = tools.length > 0 ? [await serveTools(tools, this.program)] : [];
      const opened = await agent.request("session/new", { cwd: folder, mcpServers });
      this.#sessionId = newSessionSchema.parse(opened).sessionId;
      return {};
    };
    const handshaking = handshake().catch(async (error: unknown) => ({ fault: await this.#faultOf(error) }));
    const result = await within(this.clock, START_SECONDS_MAX * 1000, handshaking);
    return result ? result.fault : { kind: "start-timeout", seconds: START_SECONDS_MAX };
  }

  /** Starts a turn. An agent that takes no images gets only the text. */
  prompt(text: string, images: readonly Image[] = []): void {
    const shown = (this.#takesImages ? images : []).map(({ mediaType, data }) => ({
      type: "image" as const,
      mimeType: mediaType,
      data,
    }));
    this.outcome = undefined;
    this.lastActivityAt = this.clock.now();
    this.transcript.beginTurn(text);
    this.#turn = this.#connection.agent
      .request("session/prompt", { sessionId: this.#sessionId, prompt: [{ type: "text", text }, ...shown] })
      .then(async (response): Promise<Outcome> => {
        await yieldToEventLoop(); // Updates that were sent before the response have not reached their handler yet.
        this.transcript.meter.endTurn(response);
        return promptResultSchema.parse(response);
      })
      .catch(async (error: unknown) => ({ fault: await this.#faultOf(error) }))
      .then((outcome) => {
        this.outcome = outcome;
        this.#wake?.();
      });
  }

  /** Resolves when the agent asks for permission or ends its turn, or else after `limitMs`. */
  async changed(limitMs: number): Promise<void> {
    if (this.outcome || this.permissions.length > 0) return;
    await within(this.clock, limitMs, new Promise<void>((resolve) => (this.#wake = resolve)));
  }

  /** Asks the agent to end its turn. The session stays open. */
  cancel(): void {
    this.#connection.agent.notify("session/cancel", { sessionId: this.#sessionId }).catch(() => {});
  }

  /** Cancels its turn, and resolves when its processes are gone. */
  end(): Promise<void> {
    return (this.#ending ??= this.#end());
  }

  async #end(): Promise<void> {
    const { program, clock } = this;
    if (this.#turn && !this.outcome) {
      this.cancel();
      await yieldToEventLoop();
      while (this.permissions.length > 0) this.permissions[0]?.answer(false);
      await within(clock, GRACE_MS, this.#turn);
    }
    program.stdin.end();
    await within(clock, GRACE_MS, program.exited);
    program.kill();
    await program.exited;
    for (const stream of [program.stdin, program.stdout, program.stderr]) stream.destroy();
  }

  async #requestPermission({
    toolCall,
    options,
  }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    await yieldToEventLoop();
    const call = this.transcript.call(toolCall);
    const isAllowed = await new Promise<boolean>((resolve) => {
      const permission: Permission = {
        call,
        answer: (allowed) => {
          const at = this.permissions.indexOf(permission);
          if (at >= 0) this.permissions.splice(at, 1);
          this.lastActivityAt = this.clock.now();
          resolve(allowed);
        },
      };
      this.permissions.push(permission);
      this.#wake?.();
    });
    if (!isAllowed) this.transcript.dropCall(call);
    // Never "always", which an agent may remember for other chats.
    const option = options.find(({ kind }) => kind === (isAllowed ? "allow_once" : "reject_once"));
    if (option === undefined || this.#ending) return { outcome: { outcome: "cancelled" } };
    return { outcome: { outcome: "selected", optionId: option.optionId } };
  }

  async #faultOf(error: unknown): Promise<AgentFault> {
    const isGone = this.#connection.signal.aborted;
    const status = isGone ? await within(this.clock, GRACE_MS, this.program.exited) : undefined;
    return faultOf(error, status, this.program.errorOutput(), this.mask);
  }
}
