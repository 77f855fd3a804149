import * as z from 'zod/mini';
import { type Alert, SOURCES, type Source, URGENCIES } from '../../../shared/alerts.ts';
import type { AnswerType } from '../../../shared/answer.ts';
import type { ChangeCount } from '../../../shared/changes.ts';
import type { Absence } from '../../../shared/digest.ts';
import { ASK_KINDS, CLOSE_REASONS, FIELD_TYPES, FORMATS, OUTCOMES, STATES } from '../../../shared/kinds.ts';
import type { Change, LiveMessage, ShowRequest, Snapshot } from '../../../shared/live.ts';
import { pathOn } from '../../../shared/machines.ts';
import type * as Model from '../../../shared/model.ts';
import type { NotificationButton, NotificationData, PushPayload } from '../../../shared/push.ts';
import { DEFAULT_SETTINGS, type Settings, settingsSchema } from '../../../shared/settings.ts';
import { urlFrom } from '../../../shared/url.ts';
import {
  count,
  flag,
  id,
  list,
  listById,
  MOST,
  machineName,
  mapped,
  maybeCount,
  maybeFlag,
  maybeId,
  maybeText,
  maybeTime,
  object,
  oneOf,
  outwardLink,
  plainId,
  speaker,
  text,
  time,
} from './words.ts';

// What another machine may say of its sessions, asks and alerts. Fields that this app does not know are dropped.

const ANSWERS = [
  ...(['approve', 'always', 'accept-edits', 'deny', 'choose', 'accept', 'reply'] as const),
  ...(['dismiss', 'terminal', 'resume', 'close', 'keep', 'stop'] as const),
] satisfies AnswerType[];
const BUTTONS: NotificationButton[] = ['approve', 'deny', 'review', 'reply', 'dismiss'];

const knownOf = <Value extends string>(values: readonly Value[]): z.ZodMiniType<Value[]> =>
  mapped(list(text), (said) => [...new Set(said)].flatMap((one) => values.find((known) => known === one) ?? []));

export const kind = oneOf(ASK_KINDS, 'dialog');
export const answerType = z.enum(ANSWERS);
export const state = z.enum(STATES);
export const presence = z.enum(['desk', 'away']);
const urgency = z.enum(URGENCIES);
const maybeTexts = z.optional(list(text));

export const outcomeFields = {
  outcome: z.enum(OUTCOMES),
  by: maybeText,
  message: maybeText,
  queued: maybeFlag,
  unconfirmed: maybeFlag,
};
export const outcome = object<Model.Outcome>(outcomeFields);
const answered = z.optional(
  object<Model.Answered>({ ...outcomeFields, at: time, answer: answerType, deviceId: maybeText }),
);

export const session = object<Model.Session>({
  id,
  machine: machineName,
  linked: maybeFlag,
  unreachableSince: maybeTime,
  agent: text,
  agentLabel: text,
  project: text,
  folder: text,
  branch: maybeText,
  title: maybeText,
  activity: maybeText,
  activitySince: maybeTime,
  todos: z.optional(object<Model.TodoProgress>({ done: count, total: count, current: maybeText })),
  context: z.optional(object<Model.ContextUse>({ tokens: count, window: maybeCount })),
  state,
  stateSince: time,
  crashed: maybeFlag,
  watching: maybeText,
  terminal: maybeText,
  replyAs: z.optional(z.enum(['typed', 'peer'])),
  peerUnless: maybeText,
  turn: maybeCount,
  resumeCommand: maybeText,
  lastReply: answered,
  parentId: maybeId,
  changes: z.optional(object<ChangeCount>({ files: count, added: count, removed: count, commits: count })),
  resumeAfterLimit: maybeFlag,
  mutedUntil: z.optional(z.union([time, z.literal('unmuted')])),
});

const question = object<Model.Question>({
  text,
  header: maybeText,
  options: list(z.object({ label: text, description: maybeText })),
  multiple: flag,
  freeText: flag,
});

const field = object<Model.FormField>({
  name: text,
  label: text,
  description: maybeText,
  type: z.enum(FIELD_TYPES),
  required: flag,
  options: z.optional(list(z.object({ value: text, label: text }))),
  initial: z.optional(z.union([text, count, flag, list(text)])),
  min: maybeCount,
  max: maybeCount,
});

const closing = object<Model.Closing>({
  at: time,
  reason: oneOf(CLOSE_REASONS, 'moved-on'),
  answer: z.optional(answerType),
  by: maybeText,
  deviceId: maybeText,
});

const askAsSaid = object<Omit<Model.Ask, 'kind'> & { kind: string }>({
  id,
  machine: machineName,
  sessionId: id,
  kind: text,
  title: text,
  verb: text,
  detail: text,
  format: oneOf(FORMATS, 'code'),
  path: maybeText,
  otherPaths: maybeTexts,
  folder: maybeText,
  description: maybeText,
  notes: maybeTexts,
  grants: maybeTexts,
  questions: z.optional(list(question)),
  fields: z.optional(list(field)),
  link: z.optional(outwardLink),
  subagent: maybeText,
  resetsAt: maybeTime,
  closingQuestion: maybeText,
  urgency: z.optional(urgency),
  fromScreen: maybeFlag,
  openedAt: time,
  truncated: flag,
  answerable: flag,
  unreachable: maybeFlag,
  answers: knownOf(ANSWERS),
  risks: list(object<Model.Risk>({ label: text, spans: list(z.tuple([count, count])) })),
  lastPrompt: maybeText,
  agentSaid: maybeText,
  hiddenInTerminal: maybeFlag,
  resumesAt: maybeTime,
  lastAnswer: answered,
  closed: z.optional(closing),
});

/** A kind that this app does not know is still listed, as a dialog to be answered in the terminal. */
export const ask = mapped(askAsSaid, (said): Model.Ask => {
  const known = ASK_KINDS.find((one) => one === said.kind);
  return known ? { ...said, kind: known } : { ...said, kind: 'dialog', answerable: false, answers: [] };
});

const alert = object<Alert>({
  id,
  machine: machineName,
  source: oneOf(Object.keys(SOURCES) as Source[], 'notification'),
  urgency,
  title: text,
  body: text,
  at: time,
  sessionId: maybeId,
  askId: maybeId,
  unread: flag,
});

export const deliveryStatus = object<Model.DeliveryStatus>({ at: time, ok: flag, text });

export const device = object<Model.Device>({
  id: plainId,
  name: text,
  kind: z.enum(['phone', 'desktop']),
  local: flag,
  pairedAt: time,
  lastSeenAt: maybeTime,
  push: flag,
  pushHost: maybeText,
  permission: z.optional(z.enum(['granted', 'denied', 'default'])),
  turnedOff: maybeFlag,
  lastDelivery: z.optional(deliveryStatus),
  test: z.optional(z.object({ at: time, arrived: maybeFlag, button: z.optional(z.enum(['approve', 'deny', 'tap'])) })),
  passkey: z.optional(z.object({ host: text, addedAt: time, usedAt: maybeTime })),
});

/** One that an older companion lacks, or that a newer one has widened, reads as its default. */
export const settings = mapped(z.record(text, z.unknown()), (said): Settings => {
  const known = Object.entries(settingsSchema.shape).flatMap(([name, schema]) => {
    const { success, data } = (schema as z.ZodMiniType).safeParse(said[name]);
    return success ? [[name, data]] : [];
  });
  const all: Settings = { ...DEFAULT_SETTINGS, ...Object.fromEntries(known) };
  return { ...all, assistant: all.assistant === 'off' ? 'off' : (id.safeParse(all.assistant).data ?? 'off') };
});

const changing = {
  presence,
  presenceOverride: z.enum(['desk', 'away', 'auto']),
  sessions: listById(session, MOST.sessions),
  asks: listById(ask, MOST.asks),
  alerts: listById(alert, MOST.alerts),
  devices: listById(device, MOST.devices),
  settings,
  absence: z.optional(object<Absence>({ from: time, to: maybeTime })),
  webhookChangedAt: maybeTime,
};

const snapshot = object<Snapshot>({
  ...changing,
  machine: machineName,
  machineId: plainId,
  runId: plainId,
  protocol: count,
  now: time,
});

const change: z.ZodMiniType<Change> = z.partial(
  z.object({ ...changing, goneSessions: list(id), goneAlerts: list(id), explained: list(id) }),
);

/** Its ids stay as the machine has them, as they are in a push. */
const notificationData = object<NotificationData>({
  at: time,
  purpose: z.enum(['alert', 'withdrawal', 'test']),
  askId: z.optional(plainId),
  kind: z.optional(kind),
  buttons: knownOf(BUTTONS),
  sticky: maybeFlag,
  reminder: maybeFlag,
  openTags: maybeTexts,
  openAt: maybeTime,
  count: maybeCount,
  machine: maybeText,
  receipt: maybeText,
});

const payload = object<PushPayload>({
  web_push: z.literal(8030),
  mutable: z.literal(true),
  app_badge: maybeCount,
  notification: object<PushPayload['notification']>({
    title: text,
    body: text,
    navigate: mapped(text, (link) => {
      const { app, key } = speaker();
      return app + pathOn(key, urlFrom(link)?.pathname ?? '/');
    }),
    tag: plainId,
    silent: flag,
    mutable: z.literal(true),
    app_badge: maybeText,
    data: notificationData,
  }),
});

export const LIVE_TYPES: readonly unknown[] = ['snapshot', 'change', 'show'] satisfies LiveMessage['type'][];

export const snapshotReply = z.object({ type: z.literal('snapshot'), snapshot, deviceId: z.optional(plainId) });

export const liveMessage: z.ZodMiniType<LiveMessage> = z.discriminatedUnion('type', [
  z.extend(snapshotReply, { windowId: plainId }),
  z.object({ type: z.literal('change'), change, now: maybeTime }),
  z.object({
    type: z.literal('show'),
    request: object<ShowRequest>({ as: z.enum(['toast', 'banner']), payload, receipt: maybeText }),
  }),
]);
