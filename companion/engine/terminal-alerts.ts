import { SECOND } from '../../shared/limits.ts';
import { EscapeReader, type TerminalSignal } from '../core/escapes.ts';
import type { Pane } from '../core/signals.ts';
import { locatePane } from '../host/tmux.ts';
import { TmuxOutput } from '../host/tmux-output.ts';
import type { Alerting } from './alerting.ts';
import type { Preferences } from './preferences.ts';
import type { Sessions } from './sessions.ts';
import type { Views } from './views.ts';

const LOOK_FOR_SESSIONS = 5 * SECOND;
/** A program that rings in a loop raises one alert in this time. */
const REPEAT = 5 * SECOND;
const MAX_PANES = 500;

interface Needs {
  sessions: Sessions;
  preferences: Preferences;
  alerting: Alerting;
  views: Views;
}

/** Alerts for the bells and notifications that programs in tmux panes send, where the person has opted in. */
export class TerminalAlerts {
  private readonly needs: Needs;
  private readonly panes = new Map<string, { reader: EscapeReader; bell?: number; notification?: number }>();
  private output?: TmuxOutput;
  private lookedAt = 0;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  tick(): void {
    if (!this.needs.preferences.current.tmuxAlerts) this.stop();
    else if (Date.now() - this.lookedAt >= LOOK_FOR_SESSIONS) {
      this.lookedAt = Date.now();
      if (this.panes.size > MAX_PANES) this.panes.clear();
      this.output ??= new TmuxOutput((pane, bytes) => this.onOutput(pane, bytes));
      void this.output.attachToNewSessions();
    }
  }

  stop(): void {
    this.output?.close();
    this.output = undefined;
  }

  private onOutput(pane: Pane, bytes: string): void {
    const state = this.panes.get(pane.socket + pane.id) ?? { reader: new EscapeReader() };
    this.panes.set(pane.socket + pane.id, state);
    for (const signal of state.reader.read(bytes)) {
      if (Date.now() - (state[signal.type] ?? 0) < REPEAT) continue;
      state[signal.type] = Date.now();
      void this.raise(pane, signal);
    }
  }

  private async raise(pane: Pane, signal: TerminalSignal): Promise<void> {
    const { sessions, alerting, views } = this.needs;
    const found = sessions
      .live()
      .find(({ session }) => session.pane?.id === pane.id && session.pane.socket === pane.socket);
    const session = found && views.session(found.session);
    const from = session
      ? `${session.project}: ${session.agentLabel}`
      : `tmux ${(await locatePane(pane))?.place ?? pane.id}`;
    const common = { event: 'notification', sessionId: session?.id } as const;
    if (signal.type === 'bell')
      alerting.raise({
        ...common,
        source: session ? 'agentBell' : 'bell',
        urgency: 'low',
        title: `${from} rang the bell`,
        body: '',
      });
    else {
      const body = [signal.title, signal.body].filter(Boolean).join('\n');
      alerting.raise({
        ...common,
        source: session ? 'agentNotification' : 'notification',
        urgency: 'normal',
        title: `${from} says`,
        body,
      });
    }
  }
}
