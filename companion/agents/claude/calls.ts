import { basename } from 'node:path';
import * as z from 'zod/mini';
import type { Files } from '../../core/host.ts';
import type { AskRecord, SessionRecord } from '../../core/records.ts';
import { fields, flag, maybe, text } from '../kit/content/lenient.ts';
import { squash } from '../kit/terminal/menu.ts';
import type { HookEvent } from './events.ts';
import { memoOf, nameOfCall } from './memo.ts';
import { rowsIn, transcriptOf, wordsSchema } from './transcript.ts';

type Call = { name: string; input?: Record<string, unknown> };

/** What Claude Code has let on about a tool call. With no `at`, the call was made and nothing more is known. */
export interface Fate {
  /** When it was decided, or failing that the first sign that it had been. */
  at?: number;
  ran?: boolean;
  /** It ran to its end. */
  finished?: boolean;
  by?: 'hook' | 'person' | 'rules';
  /** What the model was told. */
  said?: string;
  /** What a question was answered with. */
  answers?: Record<string, unknown>;
}

/** One transcript row's or hook event's share of a call's fate. */
export type Trace = Fate & { id: string; call?: Call };

const REFUSED_BY_PERSON = /^(The user doesn't want to proceed with|Permission for) this tool use\b/;
const ROWS = ['assistant', 'call-started', 'declined-call', 'attachment', 'user'];

const blockSchema = z.object({
  type: text,
  id: text,
  name: text,
  input: fields,
  tool_use_id: text,
  is_error: flag,
  content: wordsSchema,
});
const rowSchema = z.object({
  type: z.string(),
  timestamp: text,
  toolUseId: text,
  toolCallEnded: text,
  name: text,
  input: fields,
  call: maybe(z.object({ id: z.string(), name: z.string(), input: fields, at: z.string(), message: text })),
  attachment: maybe(z.object({ type: z.literal('hook_permission_decision'), decision: text, toolUseID: z.string() })),
  message: maybe(z.object({ content: z.array(blockSchema) })),
  permissionDecision: maybe(z.object({ decision: z.string(), source: z.string() })),
  toolUseResult: maybe(z.object({ answers: fields })),
});
type Row = z.infer<typeof rowSchema>;

const toldTheModel = (said = ''): Fate =>
  REFUSED_BY_PERSON.test(said) ? { ran: false, by: 'person', said } : { said };

function tracesInRow(row: Row): Trace[] {
  const { toolUseId, name, input, call, attachment } = row;
  // A second terminal on the conversation makes up such a result for each call that it finds open.
  if (row.toolCallEnded === 'end_unknown') return [];
  const at = Date.parse(row.timestamp ?? '');
  // These two are written at once, though a start only for the main thread and for a tool that changes something.
  if (row.type === 'call-started' && toolUseId && name)
    return [{ id: toolUseId, call: { name, input }, at, ran: true }];
  if (call) return [{ id: call.id, call, at: Date.parse(call.at), ran: false, by: 'person', said: call.message }];
  // The rest waits until the call is over.
  if (attachment) return [{ id: attachment.toolUseID, at, ran: attachment.decision === 'allow', by: 'hook' }];
  return (row.message?.content ?? []).flatMap((block): Trace[] => {
    if (block.type === 'tool_use' && block.id && block.name)
      return [{ id: block.id, call: { name: block.name, input: block.input } }];
    if (!block.tool_use_id) return [];
    const result = block.is_error
      ? toldTheModel(block.content)
      : { ran: true, finished: true, answers: row.toolUseResult?.answers };
    return [{ id: block.tool_use_id, at, ...result, ...decisionIn(row) }];
  });
}

function decisionIn({ permissionDecision }: Row): Fate {
  if (!permissionDecision) return {};
  const { decision, source } = permissionDecision;
  return {
    ran: decision === 'accept',
    by: source === 'hook' ? 'hook' : source.startsWith('user') ? 'person' : 'rules',
  };
}

/** What an event from after a call says of it. */
export function tracesInEvent(
  { tool_calls, tool_use_id: id, tool_name: name, tool_input: input, error }: HookEvent,
  at: number,
): Trace[] {
  if (id && name)
    return [
      {
        id,
        call: { name, input },
        at,
        ran: true,
        // A command that Esc stopped before it began is told of as a failure like any other.
        finished: error === undefined || undefined,
        answers: fields.parse(input?.answers),
      },
    ];
  return (tool_calls ?? []).flatMap(({ tool_use_id, tool_name, tool_input, tool_response }) =>
    tool_use_id
      ? { id: tool_use_id, call: { name: tool_name, input: tool_input }, at, ...toldTheModel(tool_response) }
      : [],
  );
}

/** A prompt carries no id of its call, and one that was read off the screen has only what it showed. */
export function isAbout(ask: AskRecord, { name, input = {} }: Call): boolean {
  const { call, from } = memoOf(ask);
  if (from !== 'screen') return call === nameOfCall(name, input);
  const { kind, detail } = ask.content;
  if (kind !== 'permission') return name === (kind === 'plan' ? 'ExitPlanMode' : 'AskUserQuestion');
  const [command, path, url] = [input.command, input.file_path, input.url].map((value) => text.parse(value));
  if (command) return squash(detail) === squash(command);
  return squash(detail).includes(squash(path ? basename(path) : (url ?? name.replace(/^.*__/, ''))));
}

/** What became of a prompt's call, by the transcript and by what hooks were `heard` to say. */
export function fateOf(
  files: Files,
  ask: AskRecord,
  session: SessionRecord,
  { heard = [] as Trace[], since = ask.openedAt, rows = ROWS, bytes = 0 } = {},
): Fate | undefined {
  const paths = [transcriptOf(session), ask.thread && transcriptOf(session, ask.thread)];
  const recorded = paths.flatMap((path) =>
    [...rowsIn(files, path, rowSchema, rows, 3 * bytes)].flatMap(tracesInRow).reverse(),
  );
  // An old result that tells of no decision may be one that a second terminal made up and did not mark.
  const isNews = ({ at = since, ran }: Trace): boolean => at >= since || ran !== undefined;
  // The first word on each point stands: a command that was allowed and then interrupted ends as if it were refused.
  const traces = [...recorded.filter(isNews), ...heard].sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const calls = new Map<string, Trace>();
  for (const trace of traces) {
    const known = Object.entries(trace).filter(([, value]) => value !== undefined);
    calls.set(trace.id, { ...calls.get(trace.id), ...Object.fromEntries(known), id: trace.id });
  }
  const fitting = [...calls.values()].filter(({ call, at = since }) => at >= since && call && isAbout(ask, call));
  return fitting.sort((a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE))[0];
}

/** Whether the call with this id was started, as far as the transcript has come. */
export function hasRun(files: Files, session: SessionRecord, id: string, thread?: string): boolean | undefined {
  const traces = [...rowsIn(files, transcriptOf(session, thread), rowSchema, ROWS)].flatMap(tracesInRow);
  return traces.findLast((trace) => trace.id === id && trace.ran !== undefined)?.ran;
}

/** Whether a prompt's call was allowed or denied while its event waited for the companion. */
export function wasDecidedMeanwhile(files: Files, session: SessionRecord, prompt: HookEvent): boolean {
  const { waitingSince: since } = prompt;
  if (since === undefined) return false;
  const name = nameOfCall(prompt.tool_name ?? '', prompt.tool_input);
  const traces = [...rowsIn(files, transcriptOf(session, prompt.agent_id), rowSchema, ROWS)].flatMap(tracesInRow);
  const ids = traces.flatMap(({ id, call }) => (call && nameOfCall(call.name, call.input) === name ? id : []));
  return traces.some(({ id, ran, at = 0 }) => ids.includes(id) && ran !== undefined && at >= since);
}

/** The main thread's calls that have been started since this time. */
export function callsStartedSince(files: Files, session: SessionRecord, since: number): Call[] {
  const traces = [...rowsIn(files, transcriptOf(session), rowSchema, ['call-started'])].flatMap(tracesInRow);
  return traces.flatMap(({ call, at = 0 }) => (call && at > since ? call : []));
}
