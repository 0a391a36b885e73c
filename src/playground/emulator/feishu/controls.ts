import type { CalendarControls } from "./calendar.js";
import type { DeveloperControls } from "./developer/index.js";
import type { DocsControls } from "./docs/index.js";
import type { LoginControls } from "./logins.js";
import type { SampleType } from "./messages/samples.js";
import type {
  App,
  AppOptions,
  CallRecord,
  Chat,
  FaultRates,
  GroupOptions,
  Member,
  Person,
  PersonOptions,
  PlannedFailure,
  Posted,
  PostedCard,
  Pressed,
  SayOptions,
} from "./types.js";

/** What tests and the playground use to drive the emulator. */
export interface FeishuEmulator {
  /** The value for FEISHU_DOMAIN. */
  readonly url: string;
  addApp(options: AppOptions): App;
  addPerson(name: string, options?: PersonOptions): Person;
  addGroup(options: GroupOptions): Chat;
  directChat(person: Person, app: App): Chat;
  join(chat: Chat, member: Member): void;
  leave(chat: Chat, member: Member): void;
  rename(chat: Chat, name: string): void;
  openId(viewer: App, member: Member): string;
  readonly docs: DocsControls;
  readonly calendar: CalendarControls;
  readonly logins: LoginControls;
  readonly developer: DeveloperControls;

  /** A person types. `@Name` of a member, `@all` and `@所有人` become real mentions. */
  say(chat: Chat, person: Person, text: string, options?: SayOptions): Posted;
  /**
   * `content` is in the shape that bots receive. A post's `at` elements name members by `user_name`, and
   * `{ tag: "img", bytes }` puts an image in it. Its `files` are `{ name, bytes }` or `{ name, folder: true }`.
   */
  sayRich(chat: Chat, person: Person, type: string, content: unknown, options?: SayOptions): Posted;
  /** A made-up message of one of the types that are neither text, a post, a file, an image nor a card. */
  saySample(chat: Chat, person: Person, type: SampleType, options?: SayOptions): Posted;
  sayFile(chat: Chat, person: Person, name: string, bytes: Uint8Array, options?: SayOptions): Posted;
  /** A voice message, whose audio is downloaded as a file. */
  sayVoice(chat: Chat, person: Person, audio: Uint8Array, options?: SayOptions): Posted;
  sayImage(chat: Chat, person: Person, bytes: Uint8Array, options?: SayOptions): Posted;
  /** Forwards messages of any chat as one bundle. They may be bundles. */
  forward(chat: Chat, person: Person, messages: Posted[], options?: SayOptions): Posted;
  recall(message: Posted): void;
  /** `emoji` is Feishu's name for it, such as THUMBSUP or ThumbsDown. */
  react(message: Posted, person: Person, emoji: string): void;
  removeReaction(message: Posted, person: Person, emoji: string): void;
  /** The messages posted, without cards. `onMessage` leaves those out too. */
  transcript(chat?: Chat): Posted[];
  onMessage(listener: (message: Posted) => void): () => void;

  cards(chat?: Chat): PostedCard[];
  /** Calls the listener for each new card and each change. */
  onCard(listener: (card: PostedCard) => void): () => void;
  /**
   * Presses the newest button that has had this label, even if an update has removed it. With a copy
   * (`{ ...card }`), later updates do not count. `omit` names the person's ids that the event leaves out.
   */
  press(card: PostedCard, person: Person, label: string, omit?: ("open_id" | "union_id")[]): Promise<Pressed>;

  /** Adds a bot that has no process. `onMention` gets each message that mentions it. */
  addBot(name: string, onMention?: (message: Posted) => void, options?: Pick<App, "outsider">): App;
  /** Posts a text as any app, with mentions as in `say`. */
  botSays(chat: Chat, bot: App, text: string, options?: SayOptions): Posted;
  /** `cardJson` is of version 1.0 or 2.0. `@Name` in its Markdown becomes a real mention. */
  botSendsCard(chat: Chat, bot: App, cardJson: object, options?: SayOptions): PostedCard;

  /** Pushes any payload once. Resolves to the ack's code, or to undefined without an ack. */
  push(app: App, payload: unknown): Promise<number | undefined>;
  /** Pushes a message once more under a new event_id, to `app` or to all who are entitled to it. */
  redeliver(message: Posted, app?: App): Promise<void>;
  /** Resolves when no event is waiting for its ack. It does not wait for redeliveries. */
  idle(): Promise<void>;
  /** A connection counts, and gets events, from its first ping. */
  connections(app: App): number;
  readonly calls: CallRecord[];

  /** Returns a function that removes the failure. */
  failNext(failure: PlannedFailure): () => void;
  setFaults(rates: FaultRates): void;
  expireTokens(): void;
  dropConnections(app?: App): void;
  /** The open connections stay open, and nothing passes either way. New ones work. */
  silenceConnections(app?: App): void;
  /** Every request, socket and webhook fails at once. The port is kept. */
  setOffline(offline: boolean): void;
  /** When true, a plain phone number or e-mail address in a bot's message gives 230028. */
  audit: boolean;
  close(): Promise<void>;
}
