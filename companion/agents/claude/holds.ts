import { randomBytes } from 'node:crypto';
import type { Answer } from '../../../shared/answer.ts';
import { SECOND } from '../../../shared/limits.ts';
import type { Outcome } from '../../../shared/model.ts';
import type { Hold, Waiter } from '../../core/agent.ts';
import { endingOf, isBeingAnswered } from '../../core/asks/phase.ts';
import { AT_THE_DESK, DELIVERED } from '../../core/outcomes.ts';
import type { AskRecord, SessionRecord, Tracked } from '../../core/records.ts';
import type { AnswerMethod } from '../../core/signals.ts';
import type { AdapterContext } from '../kit/context.ts';
import { isOver, promptsOf, shownPrompts } from './dialogs.ts';
import type { HookEvent } from './events.ts';
import { type Evidence, wasJustDecided } from './evidence.ts';
import { hookOutput } from './hook-output.ts';
import { methodWithoutHold } from './keys.ts';
import { memoOf, promptMemo, sessionMemo } from './memo.ts';
import { entryOf } from './registry.ts';
import type { Request } from './requests.ts';

const TERMINAL_IDLE = 15 * SECOND;
/** The script retries once a second. */
const RECONNECT = 4 * SECOND;
const INPUT_POLL = 250;
/** Time for the events that explain a killed hook to arrive. */
const AFTER_LOSS = 400;

type Placed = { ask: AskRecord; session: SessionRecord };

/** Prompts whose hook waits for an answer: when to hold one, how to answer it, and when to let it go. */
export class Holds {
  private readonly waiters = new Map<string, Waiter>();
  /** By key: when a sweep first missed its script. The time before that may have been the companion's own stall. */
  private readonly missedSince = new Map<string, number>();
  private isWatchingInput = false;

  constructor(
    private readonly context: AdapterContext,
    private readonly evidence: Evidence,
  ) {}

  async open(
    tracked: Tracked,
    event: HookEvent,
    { content, offers, memo }: Request,
    mayBeDecided: boolean,
  ): Promise<Hold | undefined> {
    const { session } = tracked;
    const arrivedAt = this.context.now();
    const settings = this.context.settings();
    const { host } = sessionMemo.of(session);
    const hides =
      host !== 'terminal' ||
      memo.from === 'Elicitation' ||
      (event.agent_id !== undefined && !(await dialogAppears(this.context, tracked, arrivedAt)));
    // Held out of sight, it would look just the same after the user's own hook had decided it. Keys can answer it instead.
    const isLeftToKeys = mayBeDecided && methodWithoutHold(memo, session).via === 'keys';
    const wanted =
      host === 'headless'
        ? settings.holdHeadless
        : host === 'editor'
          ? settings.holdEditor
          : !hides || (this.isUnattended(session) && !isLeftToKeys);
    const held = wanted && settings.remoteAnswers && offers.length > 0;
    // With nobody to ask, `claude -p` denies it at once.
    if (!held && host === 'headless') return undefined;

    // From here on any key at the desk leaves a trace, which the evidence for an answer needs.
    this.context.terminals.quietSince(session.tty);
    const key = randomBytes(12).toString('hex');
    const hidden = held && hides;
    const entry = entryOf(this.context, session);
    const stamp = !hidden && entry?.status === 'waiting' ? entry.statusUpdatedAt : undefined;
    const byHook: AnswerMethod =
      hidden && host !== 'headless'
        ? { via: 'protocol', offers: [...offers, 'terminal'], hiddenInTerminal: true }
        : { via: 'protocol', offers };
    const prompt = {
      key,
      content: { ...content, subagent: event.agent_id && (event.agent_type || 'subagent') },
      method: held ? byHook : methodWithoutHold(memo, session),
      thread: event.agent_id,
      turnId: event.prompt_id,
      mayBeDecided: mayBeDecided || undefined,
      memo: promptMemo.write({ ...memo, stamp, shownAt: hidden ? undefined : this.context.now() }),
    };
    this.context.tell(session.key, { type: 'prompt-opened', prompt });
    if (hidden) this.watchForInput();
    return held ? { key, hidesDialog: hidden } : undefined;
  }

  attach(key: string, waiter: Waiter): void {
    const found = this.find(key);
    if (found?.ask.method.via !== 'protocol' || !memoOf(found.ask).from) return void waiter.finish('');
    this.waiters.set(key, waiter);
    this.missedSince.delete(key);
    if (found.ask.method.hiddenInTerminal) this.watchForInput();
    waiter.onLost(() => {
      if (this.waiters.get(key) !== waiter) return;
      this.waiters.delete(key);
      this.context.after(AFTER_LOSS, () => this.waiters.has(key) || this.handOver(key));
    });
  }

  /** Nothing if the hook is gone, so that another way may be tried. */
  async answer(ask: AskRecord, session: SessionRecord, answer: Answer): Promise<Outcome | undefined> {
    const { context } = this;
    const { waitFor } = context;
    const latest = (): AskRecord => this.find(ask.key)?.ask ?? ask;
    const hasGone = (): boolean => isOver(context, latest(), session);
    const isLost = (): boolean => endingOf(latest()) !== undefined || latest().method.via !== 'protocol';
    await waitFor(() => this.waiters.has(ask.key) || isLost() || hasGone(), RECONNECT, 5);
    const shown = memoOf(ask).shownAt !== undefined;
    if (shown) await waitFor(() => (entryOf(context, session)?.status ?? 'waiting') === 'waiting' || hasGone(), 500, 5);
    // Yes at the desk leaves the hook running and fires nothing, so the evidence is read at the last moment.
    if (shown && (hasGone() || wasJustDecided(context, ask, session))) return AT_THE_DESK;
    const overtaken = endingOf(latest());
    if (overtaken) return overtaken.reason === 'answered-in-terminal' ? AT_THE_DESK : { outcome: 'gone' };

    const outcome = await this.evidence.confirm({ ask: latest(), session, answer }, async () =>
      (await this.finish(ask.key, hookOutput(ask, answer))) ? DELIVERED : undefined,
    );
    if (!outcome || outcome.unconfirmed) this.handOver(ask.key);
    return outcome;
  }

  isHolding(key: string): boolean {
    return this.waiters.has(key);
  }

  /** Lets the hook return with nothing to say. */
  release(key: string): void {
    void this.finish(key, '');
  }

  /** Ends the hold of a prompt that stays open, and leaves the terminal's dialog in charge. */
  handOver(key: string): void {
    const found = this.find(key);
    this.release(key);
    if (found?.ask.method.via !== 'protocol') return;
    const { ask, session } = found;
    const memo = promptMemo.write({ ...memoOf(ask), shownAt: memoOf(ask).shownAt ?? this.context.now() });
    const method = methodWithoutHold(memo, session);
    if (sessionMemo.of(session).host === 'headless')
      this.context.tell(session.key, { type: 'prompt-closed', key, reason: 'turn-ended' });
    else this.context.tell(session.key, { type: 'prompt-changed', key, method, memo });
  }

  /** Hands over the holds whose script never came, or did not come back after a restart. */
  sweep(tracked: Tracked): void {
    for (const ask of promptsOf(tracked)) {
      if (ask.method.via !== 'protocol' || this.waiters.has(ask.key)) continue;
      const since = this.missedSince.get(ask.key) ?? this.context.now();
      this.missedSince.set(ask.key, since);
      if (this.context.now() - since >= RECONNECT && !isBeingAnswered(ask)) this.handOver(ask.key);
    }
  }

  /** Holds that hide nothing are left to find the next companion. */
  stop(): void {
    for (const { ask } of this.hiding()) this.handOver(ask.key);
    this.waiters.clear();
  }

  private isUnattended({ tty }: SessionRecord): boolean {
    const input = this.context.terminals.lastInputAt(tty);
    // A terminal that cannot be watched could never release the hold.
    return this.context.hasPairedDevice() && input !== undefined && this.context.now() - input > TERMINAL_IDLE;
  }

  private watchForInput(): void {
    if (this.isWatchingInput) return;
    this.isWatchingInput = true;
    this.context.after(INPUT_POLL, () => {
      this.isWatchingInput = false;
      const hiding = this.hiding();
      for (const { ask, session } of hiding) {
        const typedSince = (this.context.terminals.lastInputAt(session.tty) ?? 0) > ask.openedAt - TERMINAL_IDLE;
        if (!isBeingAnswered(ask) && (typedSince || !this.context.hasPairedDevice())) this.handOver(ask.key);
      }
      if (hiding.length > 0) this.watchForInput();
    });
  }

  private finish(key: string, output: string): Promise<boolean> {
    const waiter = this.waiters.get(key);
    this.waiters.delete(key);
    this.missedSince.delete(key);
    return waiter?.finish(output) ?? Promise.resolve(false);
  }

  private asks(): Placed[] {
    return this.context.live().flatMap(({ session, asks }) => asks.map((ask) => ({ ask, session })));
  }

  private hiding(): Placed[] {
    return this.asks().filter(({ ask }) => ask.method.hiddenInTerminal);
  }

  private find(key: string): Placed | undefined {
    return this.asks().find(({ ask }) => ask.key === key);
  }
}

/** A foreground subagent's dialog shows beside its hook; a background one's does not. The event is the same. */
async function dialogAppears(context: AdapterContext, tracked: Tracked, arrivedAt: number): Promise<boolean> {
  if (tracked.session.turn !== 'running' || shownPrompts(tracked).length > 0) return false;
  const appeared = (): boolean => {
    const entry = entryOf(context, tracked.session);
    return entry?.status === 'waiting' && entry.statusUpdatedAt > arrivedAt - SECOND;
  };
  return (await context.waitFor(appeared, 250)) === true;
}
