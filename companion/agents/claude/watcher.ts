import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { AgentContext } from '../../core/agent.ts';
import type { SessionEvent } from '../../core/signals.ts';
import { identify, isRunning } from '../../host/processes.ts';
import { Dialogs, promptsOf } from './dialogs.ts';
import { factsOf, titleOf } from './facts.ts';
import { defaultConfigFolder, entryPath, type RegistryEntry, RegistryWatch, readEntry } from './registry.ts';
import { findTranscript, titleIn } from './transcript.ts';
import { eventsOnDiscovery, missedEvents, SETTLED } from './turns.ts';

/** The folder's watch tells of changes, so the entry of a session at rest is read only in case that has failed. */
const TICKS_AT_REST = 8;

/** Follows the session registry: finds sessions, and makes up for what hooks do not say. */
export class Watcher {
  readonly dialogs: Dialogs;
  private readonly context: AgentContext;
  private readonly registry = new RegistryWatch((config, pid) => this.guard(this.onEntry(config, pid)));
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly startedAt = Date.now();
  /** When any entry last changed. */
  private changedAt = Date.now();
  private ticks = 0;
  private stopped = false;

  constructor(context: AgentContext) {
    this.context = context;
    this.dialogs = new Dialogs(context, (session, afterMs) => this.lookAgain(session, afterMs));
    for (const { session } of context.live()) {
      const { memo, process } = session;
      if (!memo?.config || !process) continue;
      // It went while we were down. A clean exit takes its entry along, and a crash leaves it.
      const path = entryPath(memo.config, process.pid);
      if (!isRunning(process) && existsSync(dirname(path)) && !existsSync(path))
        this.signal(session.key, { type: 'session-ended' });
      this.watch(memo.config);
    }
    this.watch(defaultConfigFolder());
  }

  watch(config: string): void {
    this.registry.add(config);
  }

  tick(): void {
    this.registry.retry();
    const looksAtAll = this.ticks++ % TICKS_AT_REST === 0;
    for (const tracked of this.context.live()) {
      const { key, turn, updatedAt } = tracked.session;
      const isAtRest =
        turn === 'over' &&
        promptsOf(tracked).length === 0 &&
        Date.now() - Math.max(updatedAt, this.changedAt) > 3 * SETTLED;
      if (looksAtAll || !isAtRest) this.look(key);
    }
  }

  look(key: string): void {
    this.guard(this.follow(key));
  }

  stop(): void {
    this.stopped = true;
    this.registry.stop();
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private async onEntry(config: string, pid: number): Promise<void> {
    this.changedAt = Date.now();
    const entry = readEntry(config, pid);
    if (!entry) return;
    if (this.isUnknown(entry)) await this.discover(config, entry);
    await this.follow(entry.sessionId);
  }

  private isUnknown(entry: RegistryEntry): boolean {
    const known = this.context.find(entry.sessionId)?.session;
    if (!known) return true;
    if (known.endedAt !== undefined) return entry.statusUpdatedAt > known.endedAt + SETTLED;
    return !known.process || !isRunning(known.process);
  }

  private async discover(config: string, entry: RegistryEntry): Promise<void> {
    const { sessionId, pid, cwd: folder, entrypoint, messagingSocketPath: messaging, procStart } = entry;
    const running = identify(pid);
    const pidWasReused = process.platform === 'linux' && procStart !== undefined && procStart !== running?.stamp;
    if (!running || pidWasReused || entry.kind !== 'interactive') return;
    const facts = await factsOf({ sessionId, pid, config, folder, entrypoint, messaging, attended: true });
    if (this.stopped || !this.isUnknown(entry)) return;
    const transcript = findTranscript(config, sessionId);
    const memo = { ...facts.memo, ...(transcript && { transcript }) };
    this.context.signal({
      session: sessionId,
      facts: { ...facts, memo, title: titleOf(entry) ?? titleIn(transcript) },
      event: { type: 'session-started' },
    });
    const session = this.context.find(sessionId)?.session;
    // A session that is only just starting is about to speak for itself.
    if (!session || entry.statusUpdatedAt > this.startedAt) return;
    for (const event of eventsOnDiscovery(session, entry)) this.signal(sessionId, event);
  }

  private async follow(key: string): Promise<void> {
    const tracked = this.stopped ? undefined : this.context.find(key);
    const session = tracked?.session;
    if (!tracked || !session?.process || !session.memo?.config || session.endedAt !== undefined) {
      this.dialogs.forget(key);
      return;
    }
    const entry = readEntry(session.memo.config, session.process.pid);
    if (!entry || !isRunning(session.process)) return;
    if (entry.sessionId !== key) {
      // The process has gone on to another conversation, as it does on /clear.
      if (Date.now() - Math.max(session.updatedAt, entry.statusUpdatedAt) > SETTLED)
        this.signal(key, { type: 'session-ended' });
      return;
    }
    const following = this.dialogs.follow(tracked, entry);
    for (const event of missedEvents(session, entry, this.startedAt)) this.signal(key, event);
    const title = titleOf(entry);
    if (title && title !== session.title)
      this.context.signal({ session: key, facts: { title }, event: { type: 'noticed' } });
    await following;
  }

  private lookAgain(key: string, afterMs: number): void {
    clearTimeout(this.timers.get(key));
    const look = (): void => {
      this.timers.delete(key);
      this.look(key);
    };
    this.timers.set(key, setTimeout(look, afterMs + 10));
  }

  private signal(session: string, event: SessionEvent): void {
    this.context.signal({ session, event });
  }

  private guard(work: Promise<void>): void {
    work.catch((error: unknown) => this.context.warn(`could not follow a session: ${messageOf(error)}`));
  }
}
