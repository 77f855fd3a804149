import { HOUR } from '../../shared/limits.ts';
import { expireHold, markSeen } from '../core/answers.ts';
import { stopsTheAgent } from '../core/classify.ts';
import type { Tracked } from '../core/records.ts';
import { isRunning } from '../host/processes.ts';
import { lastInputAt } from '../host/terminal-input.ts';
import type { Adapters } from './adapters.ts';
import type { Preferences } from './preferences.ts';
import type { Sessions } from './sessions.ts';

interface Needs {
  sessions: Sessions;
  adapters: Adapters;
  preferences: Preferences;
}

/** Notices what sends no signal: a process that died, a person who looked, a hold or a snooze that ran out. */
export function keepUp({ session, asks }: Tracked, { sessions, adapters, preferences }: Needs): void {
  const now = Date.now();
  if (session.process && !isRunning(session.process)) {
    sessions.signal(session.agent, { session: session.key, event: { type: 'process-vanished' } });
    return;
  }
  if (typeof session.mutedUntil === 'number' && session.mutedUntil <= now) {
    sessions.edit(session.id, (step) => Object.assign(step.session, { mutedUntil: undefined }));
  }
  for (const ask of asks) {
    if (ask.content.kind === 'idle' && !ask.seen && (lastInputAt(session.tty) ?? 0) > ask.openedAt) {
      sessions.apply(session.id, (tracked, givens) => markSeen(tracked, ask.id, givens));
    }
    if (
      stopsTheAgent(ask) &&
      !ask.expired &&
      !ask.answering &&
      now - ask.openedAt >= preferences.current.holdHours * HOUR
    ) {
      const stillWaiting = adapters.use(session.agent, (adapter) => adapter.isStillWaiting(ask, session)) === true;
      adapters.use(session.agent, (adapter) => adapter.release(ask, session));
      sessions.apply(session.id, (tracked, givens) => expireHold(tracked, ask.id, stillWaiting, givens));
    }
  }
}
