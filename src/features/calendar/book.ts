import { z } from "zod";
import type { NewEvent, Span } from "../../feishu/calendar.js";
import type { Failure, Person } from "../../feishu/port.js";
import { ToolError } from "../../model/turn.js";
import type { TurnContext } from "../../runtime/feature.js";
import { causeOf, noteInAnswer } from "../../runtime/turn/answer-notes.js";
import { optional, withAliases } from "../../runtime/turn/tools/parameters.js";
import { definePreparedTool, type PreparedCall } from "../../runtime/turn/tools/prepared.js";
import {
  hashOf,
  openWriteRecord,
  unknownOutcome,
  type WriteRecord,
} from "../../runtime/turn/write-record.js";
import { oneLine } from "../../support/text.js";
import { dateOf } from "../../support/time.js";
import { busyTimes, calendarsOf, callAsRequester, failed, peopleOf, requireColleagues } from "./access.js";
import { busyDuring, instantOn, MINUTE_MS, spanText } from "./spans.js";
import {
  ALIASES,
  COMMON,
  DEFAULT_MINUTES,
  minutes,
  namesOf,
  nowText,
  people,
  whenOf,
  withOneWhen,
} from "./tool-parts.js";
import { CALENDAR_WORDS } from "./words.js";

const TITLE_LENGTH_MAX = 200;
const LATE_MS_MAX = 15 * MINUTE_MS; // A meeting that starts now is approved a little later.

/** An idempotency key holds for one app and calendar, so a second try must use the same ones. */
const progressSchema = z.object({
  /** The organiser's app. Without it, the requester organises. */
  bot: z.string().optional(),
  calendar: z.string(),
  event: z.object({ id: z.string(), link: z.string().optional() }).optional(),
  isInvited: z.boolean().optional(),
});
type Progress = z.infer<typeof progressSchema>;

const parameters = withAliases(
  { ...ALIASES, summary: "title", subject: "title" },
  z.preprocess(
    withOneWhen,
    z.object({
      title: z.string().trim().min(1).max(TITLE_LENGTH_MAX),
      people,
      when: z.string().trim().max(200).describe("As said: 明天下午3点, 2030-01-31 14:00-15:00"),
      minutes,
      description: optional(z.string().trim().max(2000)),
    }),
  ),
);
type Args = z.infer<typeof parameters>;

export const bookTool = definePreparedTool({
  ...COMMON,
  name: "calendar_book",
  description:
    "Books a meeting of the requester and these people. Code first has the requester approve, so do not ask them.",
  parameters,
  needs: ["person", "write-access"],
  sideEffects: true,
  idempotent: true,
  action: {
    name: (language) => CALENDAR_WORDS[language].booking,
    subject: ({ title }) => title,
    isProse: true,
  },
  prepare,
});

async function prepare(args: Args, turn: TurnContext): Promise<PreparedCall> {
  const { crew, clock, mask } = turn;
  const words = CALENDAR_WORDS[crew.language];
  const event: NewEvent = {
    ...spanOf(args, turn),
    title: oneLine(mask(args.title), TITLE_LENGTH_MAX),
    description: mask(args.description ?? ""),
    timezone: crew.timezone,
  };
  await requireColleagues(turn);
  const invited = await peopleOf(["me", ...args.people], turn);
  const subject = ["book", event, invited.map(({ unionId }) => unionId).toSorted()];
  const record = await openWriteRecord(subject, progressSchema, turn);
  const time = `${spanText(event, crew.timezone)} (${crew.timezone})`;
  const result = ({ event: made }: Progress): string =>
    `Booked for ${time}, and invited: ${namesOf(invited)}.${made?.link ? ` Its link: ${made.link}` : ""}`;
  const { progress } = record;
  if (progress?.isInvited)
    return { run: async () => `${result(progress)}\nThis request has booked it once, and not again.` };
  if (!progress && event.start < clock.now() - LATE_MS_MAX)
    throw new ToolError(`${time} is in the past. ${nowText(turn)}`);

  // Looked up first, so that nobody approves what a missing scope would refuse.
  const organiser = progress ?? (await organiserOf(turn));
  // Once the event exists, it may itself make everyone busy.
  const conflicts = progress ? [] : await conflictLines(invited, event, turn);
  return {
    approval: {
      who: "requester",
      text: [
        words.willBook(JSON.stringify(event.title)),
        words.time(time),
        words.invited(invited.length, namesOf(invited)),
        ...(event.description === "" ? [] : [words.description(JSON.stringify(event.description))]),
        ...conflicts,
      ].join("\n"),
      covers: { scope: "run", key: hashOf(subject) },
    },
    async run() {
      const done = await book(organiser, event, invited, record, turn);
      turn.observe({ kind: "changed", text: `${event.title}, ${time}` });
      return [result(done), ...conflicts].join("\n");
    },
  };
}

function spanOf({ when: text, minutes: length }: Args, turn: TurnContext): Span {
  const { timezone } = turn.crew;
  const { days, from, to, shape } = whenOf(text, turn);
  const today = dateOf(turn.run.createdAt, timezone);
  const { first, last } = days ?? { first: today, last: today };
  const isExact = shape === "stretch" ? to !== undefined : shape !== "vague" && first === last;
  if (from === undefined || !isExact)
    throw new ToolError(
      `"${text}" is not one day with a start time. Ask for one, or find one with calendar_find_time.`,
    );
  const start = instantOn(first, from, timezone);
  const end =
    to === undefined ? start + (length ?? DEFAULT_MINUTES) * MINUTE_MS : instantOn(last, to, timezone);
  if (length !== undefined && end - start !== length * MINUTE_MS)
    throw new ToolError(
      `"${text}" does not last ${length} minutes. Give only its start, or leave minutes out.`,
    );
  return { start, end };
}

async function organiserOf(turn: TurnContext): Promise<Progress> {
  const got = await callAsRequester((calendars) => calendars.primary(), turn);
  if (!got.ok) throw failed(got, turn);
  return { bot: got.bot, calendar: got.value };
}

async function conflictLines(invited: readonly Person[], span: Span, turn: TurnContext): Promise<string[]> {
  const words = CALENDAR_WORDS[turn.crew.language];
  const got = await busyTimes(invited, span, turn);
  if (!got.ok) return [words.unchecked(causeOf(got, turn))];
  const [busy, { unknown }] = [busyDuring(span, got.value.busy), got.value];
  return [
    ...(busy.length > 0 ? [words.busy(namesOf(busy))] : []),
    ...(unknown.length > 0 ? [words.unknown(namesOf(unknown))] : []),
  ];
}

/** Each step may be repeated: the event has an idempotency key, and a person attends it only once. */
async function book(
  begun: Progress,
  event: NewEvent,
  invited: readonly Person[],
  record: WriteRecord<Progress>,
  turn: TurnContext,
): Promise<Progress> {
  const calendars = calendarsOf(begun, turn);
  const errorFor = (failure: Failure, error: () => ToolError): ToolError =>
    failure.next === "retry"
      ? unknownOutcome(`${failure.detail.en} The very same call never books twice.`)
      : error();
  let made = begun.event;
  if (made === undefined) {
    await record.save(begun);
    const created = await calendars.createEvent(begun.calendar, event, record.key);
    if (!created.ok) throw errorFor(created, () => failed(created, turn));
    made = created.value;
    await record.save({ ...begun, event: made });
  }
  const sent = await calendars.invite(
    begun.calendar,
    made.id,
    invited.map(({ unionId }) => unionId),
  );
  if (!sent.ok) {
    const words = CALENDAR_WORDS[turn.crew.language];
    throw errorFor(sent, () => new ToolError(noteInAnswer(words.notInvited(causeOf(sent, turn)), turn)));
  }
  const done = { ...begun, event: made, isInvited: true };
  await record.save(done);
  return done;
}
