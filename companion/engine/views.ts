import { Refusal } from '../../shared/errors.ts';
import { type Ask, NEEDS_YOU, type Session } from '../../shared/model.ts';
import type { Agent } from '../core/agent.ts';
import type { AskRecord, SessionRecord } from '../core/records.ts';
import { askView, sessionView, type Viewpoint } from '../core/views.ts';
import { capture } from '../host/tmux.ts';
import type { Journal } from '../store/journal.ts';
import type { Preferences } from './preferences.ts';
import type { Sessions } from './sessions.ts';

const RECENT_ASKS = 20;

interface Needs {
  machine: string;
  agents: readonly Agent[];
  sessions: Sessions;
  preferences: Preferences;
  journal: Journal;
}

export interface SessionDetail {
  session: Session;
  lastMessage?: string;
  lastPrompt?: string;
  recentAsks: Ask[];
}

/** Sessions and asks as they cross the wire. */
export class Views {
  private readonly needs: Needs;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  readonly labelOf = (name: string): string => this.needs.agents.find((agent) => agent.name === name)?.label ?? name;

  session(session: SessionRecord): Session {
    return sessionView(session, this.viewpoint());
  }

  ask(ask: AskRecord, session: SessionRecord): Ask {
    return askView(ask, session, this.viewpoint());
  }

  lists(): { sessions: Session[]; asks: Ask[] } {
    const all = this.needs.sessions.all();
    return {
      sessions: all.map(({ session }) => this.session(session)),
      asks: all
        .flatMap(({ session, asks }) => asks.map((ask) => this.ask(ask, session)))
        .sort((a, b) => a.openedAt - b.openedAt),
    };
  }

  needsYouCount(): number {
    return this.needs.sessions
      .all()
      .reduce((count, { session, asks }) => count + (NEEDS_YOU.includes(session.state) ? asks.length : 0), 0);
  }

  /** An ask, open or closed, with nothing cut. */
  wholeAsk(id: string): { ask: Ask; session: Session } {
    const found = this.needs.sessions.ask(id);
    if (!found) throw new Refusal('not-found', `There is no ask "${id}". List the open ones with: needsyou status`);
    const ask = this.ask(found.ask, found.session);
    const detail = ask.truncated ? this.needs.journal.wholeDetail(ask.id) : undefined;
    return {
      ask: detail === undefined ? ask : { ...ask, detail, truncated: false },
      session: this.session(found.session),
    };
  }

  sessionDetail(id: string): SessionDetail {
    const { session } = this.needs.sessions.byPrefix(id);
    const recentAsks = this.needs.journal.recentAsks(session.id, RECENT_ASKS).map((ask) => this.ask(ask, session));
    return {
      session: this.session(session),
      lastMessage: session.lastMessage,
      lastPrompt: session.lastPrompt,
      recentAsks,
    };
  }

  /** What the session's terminal shows now, where it is in tmux. */
  async screenOf(id: string): Promise<string | null> {
    const { pane, endedAt } = this.needs.sessions.byPrefix(id).session;
    return (pane && endedAt === undefined && (await capture(pane))?.trimEnd()) || null;
  }

  private viewpoint(): Viewpoint {
    const { machine, preferences } = this.needs;
    return {
      machine,
      settings: preferences.current,
      labelOf: this.labelOf,
    };
  }
}
