import * as z from 'zod/mini';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import { isWithin } from '../../../shared/spans.ts';
import { closingOf } from '../../core/asks/phase.ts';
import type { AskRecord, SessionRecord, Tracked } from '../../core/records.ts';
import type { Review } from '../../core/signals.ts';
import { maybe, text } from '../kit/content/lenient.ts';
import type { AdapterContext } from '../kit/context.ts';
import { Terminal } from '../kit/terminal/driver.ts';
import { promptsOf, shownPrompts } from './dialogs.ts';
import type { HookEvent } from './events.ts';
import { memoOf, nameOfCall } from './memo.ts';
import { readDialog, reviewIn } from './screen.ts';
import { rowsIn, transcriptOf } from './transcript.ts';

/** Auto mode refuses this many calls in a row by itself. */
const REFUSED_UNASKED = 2;
const COUNTDOWN = 2 * MINUTE;
/** A dialog is drawn, and its refusal follows its end, within this time. */
const LAG = 3 * SECOND;
const REMEMBERED_THREADS = 200;

const rowSchema = z.object({
  type: z.string(),
  timestamp: text,
  toolUseId: text,
  message: maybe(z.object({ content: z.array(z.object({ tool_use_id: text })) })),
  permissionDecision: maybe(z.object({ decision: text, source: text, reasonType: text })),
});

/**
 * From its third refusal in a row, auto mode refers the call to its person in a dialog, and the first of those refuses
 * itself in two minutes. Its hook is like any other prompt's. So it is told by counting, and by the screen where that can be read.
 */
export class Referrals {
  /** By session and thread: when its latest calls were refused or referred, and the last reason. */
  private readonly streaks = new Map<string, { times: number[]; reason?: string }>();
  /** By session: the prompt whose dialog ended last. */
  private readonly lastClosed = new Map<string, AskRecord>();

  constructor(private readonly context: AdapterContext) {}

  /** What can be said of this prompt with no screen, if it seems to be a referral. */
  guess(session: SessionRecord, event: HookEvent): Review | undefined {
    if (event.permission_mode !== 'auto') return undefined;
    const { times, reason } = this.streakOf(session, event);
    if (times.length < REFUSED_UNASKED) return undefined;
    const now = this.context.now();
    this.keep(session, event, [...times, now], reason);
    return {
      reason: `Auto mode has refused several calls in a row, and most likely this one too. Only the terminal shows why. Its reason for the one before: ${reason ?? 'none given'}`,
      expiresAt: times.length === REFUSED_UNASKED ? (event.waitingSince ?? now) + COUNTDOWN : undefined,
    };
  }

  /** Puts what the dialog says in place of the guess. */
  async readScreen({ key: sessionKey, pane }: SessionRecord, event: HookEvent): Promise<void> {
    if (event.permission_mode !== 'auto' || !pane) return;
    const { context } = this;
    const look = async (): Promise<boolean> => {
      const tracked = context.find(sessionKey);
      const [ask, ...others] = shownPrompts(tracked);
      if (!tracked || ask?.content.kind !== 'permission' || others.length > 0) return true;
      const dialog = readDialog((await new Terminal(context, tracked.session).read()) ?? '');
      if (!dialog) return false;
      const review = reviewIn(dialog, context.now());
      if (review.reason ?? ask.content.reason)
        context.tell(sessionKey, { type: 'prompt-changed', key: ask.key, review });
      return true;
    };
    await context.waitFor(look, LAG, 200);
  }

  noteClosed(ask: AskRecord, { key }: SessionRecord): void {
    if (ask.content.kind !== 'permission' || closingOf(ask)?.reason === 'answered') return;
    this.lastClosed.set(key, ask);
    this.context.after(LAG, () => this.lastClosed.get(key) === ask && this.lastClosed.delete(key));
  }

  /** A refusal of a call that has long had a dialog means that its countdown has run out. */
  noteRefusal(tracked: Tracked, event: HookEvent): void {
    const { session } = tracked;
    const [call, now] = [nameOfCall(event.tool_name ?? '', event.tool_input), this.context.now()];
    const expired = [...promptsOf(tracked), this.lastClosed.get(session.key)].find(
      (ask) =>
        ask &&
        memoOf(ask).call === call &&
        ask.thread === event.agent_id &&
        !isWithin(COUNTDOWN / 2, ask.openedAt, now),
    );
    if (expired) this.context.tell(session.key, { type: 'prompt-expired', askId: expired.id });
    const { times } = this.streakOf(session, event);
    // One more that came with no dialog shows that the count had started afresh.
    const before = expired || times.length < REFUSED_UNASKED ? times : [];
    this.keep(session, event, [...before, now], event.reason);
  }

  private streakOf(session: SessionRecord, { agent_id: thread }: HookEvent): { times: number[]; reason?: string } {
    const { times = [], reason } = this.streaks.get(`${session.key}/${thread}`) ?? {};
    const since = times.length > 0 ? this.lastAllowedAt(session, thread) : 0;
    return { times: times.filter((at) => at > since), reason };
  }

  private keep({ key }: SessionRecord, { agent_id: thread }: HookEvent, times: number[], reason?: string): void {
    this.streaks.delete(`${key}/${thread}`);
    this.streaks.set(`${key}/${thread}`, { times: times.slice(-REFUSED_UNASKED - 1), reason });
    if (this.streaks.size > REMEMBERED_THREADS) this.streaks.delete(this.streaks.keys().next().value ?? '');
  }

  /** The count starts afresh when the reviewer or the person allows a call that changes something. */
  private lastAllowedAt(session: SessionRecord, thread: string | undefined): number {
    const rows = [...rowsIn(this.context.files, transcriptOf(session, thread), rowSchema, ['user', 'call-started'])];
    // Only such a call has its start recorded, and only on the main thread.
    const started = new Set(rows.flatMap(({ toolUseId }) => toolUseId ?? []));
    const allowed = rows.find(({ permissionDecision: { decision, source, reasonType } = {}, message }) => {
      const changes = thread !== undefined || started.has(message?.content[0]?.tool_use_id ?? '');
      return decision === 'accept' && (source?.startsWith('user') || (reasonType === 'classifier' && changes));
    });
    return Date.parse(allowed?.timestamp ?? '') || 0;
  }
}
