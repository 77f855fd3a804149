import type { Answer } from '../../../shared/answer.ts';
import { attempt } from '../../../shared/errors.ts';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import type { Outcome } from '../../../shared/model.ts';
import type { Adapter, Hold, HookCall, Waiter } from '../../core/agent.ts';
import { closingOf } from '../../core/asks/phase.ts';
import { LAPSES_AFTER } from '../../core/asks/refusals.ts';
import type { Offer } from '../../core/controls/controls.ts';
import { notAnswerable } from '../../core/outcomes.ts';
import type { AskRecord, SessionRecord, Tracked } from '../../core/records.ts';
import { INTERRUPTED } from '../kit/content/asks.ts';
import { withProjectFiles } from '../kit/content/changes.ts';
import { modeNamed } from '../kit/content/modes.ts';
import { tellToRetry } from '../kit/content/refusals.ts';
import type { AdapterContext } from '../kit/context.ts';
import type { IsPast } from '../kit/interrupt.ts';
import { atItsTerminal } from './attach.ts';
import { wasDecidedMeanwhile } from './calls.ts';
import { Controls } from './controls.ts';
import { DeskVerdicts } from './desk.ts';
import { isStillWaiting, promptsOf, shownPrompts } from './dialogs.ts';
import { backgroundOf, type HookEvent, hookEventSchema, waitingSince } from './events.ts';
import { Evidence } from './evidence.ts';
import { factsOf, keyOf } from './facts.ts';
import { Holds } from './holds.ts';
import { Interrupts } from './interrupt.ts';
import { answerByKeys, answerCard } from './keys.ts';
import { memoOf, nameOfCall, sessionMemo } from './memo.ts';
import { Mods } from './mod/mods.ts';
import { ALLOW_ONCE, MOD_EVENT, MOD_KEY } from './mod/protocol.ts';
import { OnceHook } from './once-hook.ts';
import { Referrals } from './referrals.ts';
import { Refusals } from './refusals.ts';
import { defaultConfigFolder } from './registry.ts';
import { Replies, sendAsPeer } from './reply.ts';
import { elicitationRequest, permissionRequest, type Request, unreadableRequest } from './requests.ts';
import { hasOwnHook, keepForAfterPlan, modesAfterPlan } from './settings.ts';
import { Subagents } from './subagents.ts';
import { Teams } from './teams.ts';
import { modelIn, titleIn } from './transcript.ts';
import { failureOf } from './turns.ts';
import { Watcher } from './watcher.ts';

const DIALOG_NOTIFICATIONS = ['permission_prompt', 'elicitation_dialog', 'elicitation_url_dialog', 'agent_needs_input'];
const PROMPTS = ['PermissionRequest', 'Elicitation'];
const MOD_TIME = 5 * SECOND;
const EXIT_TIME = 10 * SECOND;
const TURN_ENDS = ['Stop', 'StopFailure', 'Interrupt'];
const TOO_LARGE = 'Claude Code asks for a permission that is over the 16 MiB limit, and cannot be shown here.';

type ClosingReason = 'answered-in-terminal' | 'replaced';
type Handler = (tracked: Tracked, event: HookEvent) => Promise<Hold | undefined> | Promise<void> | void;

/** Turns Claude Code's hook events into signals, and answers into what Claude Code takes. */
export class ClaudeAdapter implements Adapter {
  private readonly evidence: Evidence;
  private readonly desk: DeskVerdicts;
  private readonly holds: Holds;
  private readonly refusals: Refusals;
  private readonly onceHook: OnceHook;
  private readonly referrals: Referrals;
  private readonly watcher: Watcher;
  private readonly subagents: Subagents;
  private readonly teams: Teams;
  private readonly mods: Mods;
  private readonly controls: Controls;
  private readonly replies: Replies;
  private readonly interrupts: Interrupts;

  constructor(private readonly context: AdapterContext) {
    this.mods = new Mods(context);
    this.controls = new Controls(context, this.mods);
    this.replies = new Replies(context, this.mods);
    this.interrupts = new Interrupts(context, this.mods);
    this.evidence = new Evidence(context);
    this.desk = new DeskVerdicts(context);
    this.holds = new Holds(context, this.evidence);
    this.refusals = new Refusals(context);
    this.onceHook = new OnceHook(context);
    this.referrals = new Referrals(context);
    this.watcher = new Watcher(context);
    this.subagents = new Subagents(context);
    this.teams = new Teams(context);
  }

  private readonly handlers: Record<string, Handler> = {
    SessionStart: ({ session }, { source }) => {
      if (source === 'compact') this.context.tell(session.key, { type: 'noticed' }, { context: null });
    },
    UserPromptSubmit: ({ session }, event) => this.replies.onPrompt(session, event),
    PreToolUse: ({ session }, event) => this.subagents.noteCall(session, event),
    SubagentStart: ({ session }, event) => void this.subagents.meet(session, event, true),
    PermissionRequest: async (tracked, event) => {
      if (wasDecidedMeanwhile(this.context.files, tracked.session, event)) return undefined;
      const request = await withProjectFiles(this.context.files, (files) => permissionRequest(files, event));
      if (request.content.kind === 'plan')
        request.content.modes = await modesAfterPlan(this.context.files, tracked.session);
      const review = request.content.kind === 'permission' ? this.referrals.guess(tracked.session, event) : undefined;
      const hold = await this.ask(tracked, event, { ...request, content: { ...request.content, ...review } });
      this.context.unawaited(this.referrals.readScreen(tracked.session, event));
      return hold;
    },
    PermissionDenied: (tracked, event) => {
      this.referrals.noteRefusal(tracked, event);
      return this.refusals.open(tracked.session, event);
    },
    [ALLOW_ONCE]: async ({ session }, event) => this.refusals.letThrough(session, event),
    ConfigChange: ({ session }) => this.onceHook.noteReload(session),
    Elicitation: (tracked, event) => this.ask(tracked, event, elicitationRequest(event)),
    Notification: async (tracked, { notification_type: type = '', message }) => {
      if (type === 'quota_auto_resume_fired') this.context.tell(tracked.session.key, { type: 'limit-resumed' });
      if (DIALOG_NOTIFICATIONS.includes(type)) await this.watcher.dialogs.onNotification(tracked, message);
    },
    PostToolUse: (tracked, event) => this.noteCallsDone(tracked, event),
    PostToolUseFailure: (tracked, event) => this.noteCallsDone(tracked, event),
    PostToolBatch: (tracked, event) => this.noteCallsDone(tracked, event),
    SubagentStop: ({ session }, { agent_id: thread, agent_type }) => {
      // One with no type is Claude Code's own, such as the one that compacts.
      if (!thread || !agent_type) return;
      this.context.tell(session.key, { type: 'subagent-finished', thread });
      this.subagents.end(session, thread);
    },
    Interrupt: (tracked, { source, reason, prompt_id: turnId }) => {
      const byPerson = source === 'user';
      this.interrupts.hear(tracked.session);
      if (byPerson) this.evidence.hearInterrupt(tracked.session, reason);
      if (byPerson) this.closePrompts(tracked, 'answered-in-terminal', (ask) => !ask.thread && ask.turnId === turnId);
      this.context.tell(tracked.session.key, {
        type: 'turn-ended',
        message: INTERRUPTED,
        stopped: true,
        turnId,
        seen: byPerson,
      });
    },
    Stop: (tracked, event) => {
      const { session } = tracked;
      const { last_assistant_message: message, prompt_id: turnId } = event;
      const title = session.title ?? titleIn(this.context.files, event.transcript_path);
      const background = backgroundOf(event, session.can?.includes('end-background'));
      this.refusals.noteTurnEnd(tracked, event);
      this.subagents.keepOnly(session, event);
      this.context.tell(session.key, { type: 'turn-ended', message, background, turnId }, { title });
    },
    StopFailure: async ({ session }, event) => {
      if (!event.agent_id) this.context.tell(session.key, await failureOf(this.context, event));
    },
    SessionEnd: (tracked, { reason }) => {
      const { key, process } = tracked.session;
      const end = (): void => this.context.tell(key, { type: 'session-ended' });
      if (reason !== 'other' || !process || !isCutOff(tracked)) return end();
      // The engine finds its process gone, and tells a crash from a Close.
      this.context.after(EXIT_TIME, () => this.context.processes.isRunning(process) && end());
    },
  };

  async onHook({ event: name, body, env }: HookCall): Promise<Hold | undefined> {
    if (name === MOD_EVENT) {
      this.mods.hear(body);
      return undefined;
    }
    const oversized = body === undefined;
    const event = hookEventSchema.safeParse(
      oversized ? { session_id: env.CLAUDE_CODE_SESSION_ID } : attempt(() => JSON.parse(body)),
    ).data;
    const handler = Object.hasOwn(this.handlers, name) ? this.handlers[name] : undefined;
    if (!handler || !event) {
      const flaw = oversized ? 'is over 16 MiB' : body.trim() ? 'is not JSON with a session_id' : 'is empty';
      this.context.warn(`ignored a ${name} hook event that ${handler ? flaw : 'is not known'}`);
      return undefined;
    }
    if (event.cursor_version) return undefined;
    const tracked = await this.meet(name, event, env);
    if (!tracked) return undefined;
    // A subagent may have a mode and a model of its own.
    if (!event.agent_id) this.noteModeAndModel(tracked.session, name, event);
    this.replies.onEvent(tracked.session, event);
    if (oversized && name === 'PermissionRequest') return this.ask(tracked, event, unreadableRequest(TOO_LARGE));
    if (TURN_ENDS.includes(name) && !event.agent_id) this.teams.noteTurnEnd(tracked.session, event);
    return (await handler(tracked, { ...event, waitingSince: waitingSince(env, this.context.now()) })) ?? undefined;
  }

  onWait(key: string, waiter: Waiter): void {
    if (this.refusals.attach(key, waiter)) return;
    (key.startsWith(MOD_KEY) ? this.mods : this.holds).attach(key, waiter);
  }

  async answer(ask: AskRecord, session: SessionRecord, answer: Answer): Promise<Outcome> {
    if (ask.content.kind === 'refusal') {
      await this.mods.ask(session, { kind: 'allow', lapsesAt: this.context.now() + LAPSES_AFTER }, MOD_TIME);
      return (await this.onceHook.ensure(session, ask.key)) ?? tellToRetry(this.context, ask, session);
    }
    if (answer.type === 'terminal') {
      this.holds.handOver(ask.key);
      return { outcome: 'delivered' };
    }
    if (memoOf(ask).card) return answerCard(this.context, ask, session, answer);
    const byHook = ask.method.via === 'protocol' ? await this.holds.answer(ask, session, answer) : undefined;
    if (byHook) return byHook;
    const prompts = shownPrompts(this.context.find(session.key));
    const latest = prompts.find(({ id }) => id === ask.id);
    if (latest?.method.via !== 'keys' || !latest.method.offers.includes(answer.type)) {
      return notAnswerable('Its hook has gone. Answer it in the terminal.');
    }
    return this.evidence.confirm({ ask: latest, session, answer }, () =>
      answerByKeys(this.context, { session, asks: prompts }, latest, answer),
    );
  }

  reply(session: SessionRecord, text: string): Promise<Outcome> {
    return atItsTerminal(this.context, session, (reached) => this.replies.send(reached, text));
  }

  interrupt(session: SessionRecord, isPast: IsPast): Promise<Outcome> {
    return this.interrupts.stop(session, isPast);
  }

  endBackground(session: SessionRecord, id: string): Promise<Outcome> {
    return this.interrupts.endBackground(session, id);
  }

  /** A reply whose dialog opens before its stream has ended stays out of the transcript until that dialog is answered. */
  async wordsBefore(ask: AskRecord, session: SessionRecord): Promise<string | undefined> {
    // A menu has no call, and the last words before it are those of an earlier turn.
    if (!memoOf(ask).call || this.context.isSuspended(session.process)) return undefined;
    const { value } = (await this.mods.ask(session, { kind: 'words', thread: ask.thread }, MOD_TIME)) ?? {};
    return typeof value === 'string' ? value : undefined;
  }

  offer(session: SessionRecord): Promise<Offer> {
    return this.controls.offer(session);
  }

  /** As a peer's message, which is what it is, and which waits its turn in a busy session. */
  report(session: SessionRecord, text: string): Promise<boolean> {
    return sendAsPeer(this.context, session, text);
  }

  async callerOf(meta: Record<string, unknown>): Promise<string | undefined> {
    return this.subagents.callerOf(meta['claudecode/toolUseId']);
  }

  release(ask: AskRecord, session: SessionRecord): void {
    if (closingOf(ask)) this.holds.release(ask.key);
    else this.holds.handOver(ask.key);
    this.desk.watch(ask, session);
    this.referrals.noteClosed(ask, session);
    if (closingOf(ask)) this.context.after(0, () => this.watcher.look(session.key));
  }

  isStillWaiting(ask: AskRecord, session: SessionRecord): boolean {
    return isStillWaiting(this.context, ask, session, this.holds.isHolding(ask.key));
  }

  tick(): void {
    this.watcher.tick();
    this.evidence.tick();
    this.refusals.tick();
    this.onceHook.sweep();
    this.mods.tick();
    for (const tracked of this.context.live()) {
      this.holds.sweep(tracked);
      this.watcher.dialogs.closeDecided(tracked);
      this.replies.follow(tracked.session);
      this.teams.follow(tracked.session);
    }
  }

  stop(): void {
    this.watcher.stop();
    this.holds.stop();
    this.onceHook.sweep({ isStopping: true });
  }

  /** The event's session, with its facts brought up to date where they may have changed. */
  private async meet(name: string, event: HookEvent, env: Record<string, string>): Promise<Tracked | undefined> {
    const { session_id: sessionId, transcript_path: transcript } = event;
    const pid = Number(env.CLAUDE_PID ?? env.PARENT);
    const key = keyOf(this.context, sessionId, pid);
    const known = this.context.find(key)?.session;
    // With no process to watch, being heard from is its only sign of life.
    const isDueASign =
      known && !known.process && (PROMPTS.includes(name) || this.context.now() - known.updatedAt > MINUTE);
    const starts = name === 'SessionStart' || isDueASign;
    const hasMoved = transcript && transcript !== sessionMemo.of(known).transcript;
    if (env.FROM_MOD) {
      // The mod has none of the variables that a session's facts come from.
      const memo = hasMoved ? sessionMemo.write({ transcript }) : undefined;
      if (known && (hasMoved || isDueASign)) this.context.tell(key, { type: 'noticed' }, { memo });
    } else if (starts || !known || (known.process && known.process.pid !== pid) || hasMoved) {
      const config = env.CLAUDE_CONFIG_DIR ?? defaultConfigFolder();
      const facts = await factsOf(this.context, {
        sessionId,
        pid,
        config,
        transcript,
        folder: env.CLAUDE_PROJECT_DIR ?? event.cwd,
        entrypoint: env.CLAUDE_CODE_ENTRYPOINT,
        attended: env.CLAUDE_CODE_SESSION_ATTENDED !== '0',
        messaging: env.CLAUDE_CODE_MESSAGING_SOCKET,
      });
      this.context.tell(key, { type: starts ? 'session-started' : 'noticed' }, facts);
      this.mods.describe(key);
      this.watcher.watch(config);
    }
    return this.context.find(key);
  }

  /** Only a session's start names its model, so a later choice is read from the transcript. */
  private noteModeAndModel(session: SessionRecord, name: string, event: HookEvent): void {
    const mode = modeNamed(event.permission_mode);
    keepForAfterPlan(this.context, session, mode);
    const model = name === 'Stop' ? modelIn(this.context.files, event.transcript_path) : event.model;
    this.context.noteModeAndModel(session.key, { mode, model });
  }

  private async ask(tracked: Tracked, event: HookEvent, request: Request): Promise<Hold | undefined> {
    const mayBeDecided = await hasOwnHook(this.context.files, tracked.session, request.memo.from, event);
    const hold = await this.holds.open(this.context.find(tracked.session.key) ?? tracked, event, request, mayBeDecided);
    this.mods.closeDecided(tracked.session.key);
    // If the hook was slow, the screen has already reported the same dialog.
    if (!event.agent_id) this.closePrompts(tracked, 'replaced', (ask) => memoOf(ask).from === 'screen');
    this.watcher.look(tracked.session.key);
    return hold;
  }

  private noteCallsDone(tracked: Tracked, event: HookEvent): void {
    const { tool_calls, tool_name = '', tool_input, agent_id } = event;
    this.evidence.hear(tracked.session, event);
    this.desk.lookSoon(tracked.session);
    if (tool_calls) this.refusals.noteBatch(tracked, event);
    else this.refusals.noteRun(tracked, event);
    if (promptsOf(tracked).length === 0) return;
    const calls = (tool_calls ?? [{ tool_name, tool_input }]).map((call) =>
      nameOfCall(call.tool_name, call.tool_input),
    );
    this.watcher.dialogs.onCallsDone(tracked, agent_id, calls);
  }

  private closePrompts(tracked: Tracked, reason: ClosingReason, matches: (ask: AskRecord) => boolean): void {
    for (const { key } of promptsOf(tracked).filter(matches))
      this.context.tell(tracked.session.key, { type: 'prompt-closed', key, reason });
  }
}

/** A hang-up, as when tmux is killed, still leaves Claude Code the time to say that it ends. */
function isCutOff(tracked: Tracked): boolean {
  const { process, turn, background } = tracked.session;
  const hasWork = turn === 'running' || background.some(({ wakes }) => wakes) || promptsOf(tracked).length > 0;
  // A background session has no terminal to lose, and `claude stop` gives the same reason.
  const { host, job } = sessionMemo.of(tracked.session);
  return hasWork && process !== undefined && host === 'terminal' && !job;
}
