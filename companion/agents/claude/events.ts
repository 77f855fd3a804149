import * as z from 'zod/mini';
import { SECOND } from '../../../shared/limits.ts';
import type { BackgroundTask } from '../../core/signals.ts';
import { anything, fields, maybe, number, text } from '../kit/content/lenient.ts';
import { SAY } from './mod/protocol.ts';

export const hookEventSchema = z.object({
  session_id: z.string().check(z.minLength(1), z.maxLength(200)),
  transcript_path: text,
  cwd: text,
  prompt_id: text,
  permission_mode: text,
  model: text,
  session_title: text,
  agent_id: text,
  agent_type: text,
  cursor_version: text,
  prompt: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: fields,
  tool_calls: maybe(
    z.array(z.object({ tool_name: z.string(), tool_input: fields, tool_use_id: text, tool_response: text })),
  ),
  permission_suggestions: maybe(z.array(z.unknown())),
  mcp_server_name: text,
  message: text,
  url: text,
  requested_schema: anything,
  notification_type: text,
  source: text,
  reason: text,
  error: text,
  last_assistant_message: text,
  background_tasks: maybe(
    z.array(z.object({ id: text, type: z.string(), status: text, description: text, command: text })),
  ),
  session_crons: maybe(z.array(z.object({ next_fire_at: number }))),
});

export type HookEvent = z.infer<typeof hookEventSchema> & { waitingSince?: number };

/** When a prompt was raised, if it has had to wait for a stalled companion. Its hook tells the time in whole seconds. */
export function waitingSince({ RAISED }: Record<string, string>, now: number): number | undefined {
  const raisedAt = Number(RAISED) * SECOND;
  return now - raisedAt > 2 * SECOND ? raisedAt : undefined;
}

/** Publishing an artifact arms a monitor for its comments. Only the person can wake that one. */
const ARTIFACT_MONITOR = /^live updates for artifact\b|\bcomments? on\b.*\bartifact\b|\bartifact\b.*\bcomments?\b/i;
const CHILDREN = ['subagent', 'teammate', 'workflow'];

export function backgroundOf(
  { background_tasks = [], session_crons = [] }: HookEvent,
  canEnd = false,
): BackgroundTask[] {
  const running = background_tasks.filter(
    ({ type, status = 'running', description = '' }) =>
      ['running', 'pending'].includes(status) && !(type.startsWith('monitor') && ARTIFACT_MONITOR.test(description)),
  );
  return [
    ...running.map(({ type, id = '', command, description }) => ({
      type: type.replace(/_ws$/, '').replaceAll('_', ' '),
      what: command ?? description,
      id: canEnd && /^[\w-]+$/.test(id) ? id : undefined,
      wakes: CHILDREN.includes(type),
    })),
    ...session_crons.map((cron) => ({ type: 'timer', dueAt: cron.next_fire_at })),
  ];
}

/** Claude Code also submits prompts of its own: to report a finished task, a peer's message or an allowed host. */
export function isFromPerson(prompt: string): boolean {
  return !/^\s*(<(task-notification|system-reminder|cross-session-message|teammate-message)\b|Another Claude session|The network filter now)/.test(
    prompt,
  );
}

/** What an editor, a browser or a hook adds to a prompt, each from the start of a line. */
const ADDED =
  /^ ?<(ide_\w+|system-reminder|user-prompt-submit-hook|browser_instruction|terminal(?= name=")|browser(?= tabGroupId="))(?: [^<>\n]*)?>/m;
const PASTE_MARKS = /\n{0,2}<pasted_content id="\w+">\n?| ?\n?<\/pasted_content(?: id="\w+")?>\n?/g;

/** A reply that went by the mod's command, as a hook and as the transcript have it. */
const SAID = new RegExp(`^(?:/${SAY} (.*)|<command-message>${SAY}<.*?<command-args>(.*)</command-args>\\s*)$`, 's');

/** A prompt as its person wrote it: without what was added to it, or the marks that Claude Code puts round a long paste. */
export function asTyped(prompt: string): string {
  let [typed, rest] = ['', SAID.exec(prompt)?.slice(1).join('') ?? prompt];
  for (let added = ADDED.exec(rest); added; added = ADDED.exec(rest)) {
    const closing = `</${added[1]}>`;
    const end = rest.indexOf(closing, added.index);
    if (end < 0) break;
    typed += rest.slice(0, added.index);
    rest = rest.slice(end + closing.length).replace(/^\n/, '');
  }
  return (typed + rest).replace(PASTE_MARKS, '\n').trim();
}
