import { headlineOf } from '../../shared/approval.ts';
import { Refusal } from '../../shared/errors.ts';
import { cut } from '../../shared/text.ts';
import { isForParent } from '../core/family.ts';
import type { AskRecord, SessionRecord, Tracked } from '../core/records.ts';
import type { Answering } from './answering.ts';
import type { Preferences } from './preferences.ts';
import type { Sessions } from './sessions.ts';
import type { Views } from './views.ts';

interface Needs {
  sessions: Sessions;
  answering: Answering;
  preferences: Preferences;
  views: Views;
}

/** Keeps parents true to their children, and tells a parent what would otherwise ring the person. */
export class Families {
  private readonly relaying = new Set<string>();

  constructor(private readonly needs: Needs) {}

  follow({ session, asks }: Tracked, before?: SessionRecord): void {
    const { sessions, preferences } = this.needs;
    if (session.parentId && (session.state !== before?.state || session.parentId !== before.parentId))
      this.recount(session.parentId);
    if (session.endedAt !== undefined && session.children) {
      for (const { agent, key, inside } of sessions.childrenOf(session.id))
        if (inside) sessions.signal(agent, { session: key, event: { type: 'session-ended' } });
    }
    for (const ask of asks)
      if (ask.relayed === undefined && isForParent(ask, session, preferences.current)) void this.relay(ask, session);
  }

  /** Resolves to whether the parent got it. `what` follows the child's name. */
  async tellParent(child: SessionRecord, what: string): Promise<boolean> {
    if (!child.parentId) return false;
    const { agentLabel, project, title } = this.needs.views.session(child);
    return this.needs.answering.report(
      child.parentId,
      `Your child ${child.id} (${agentLabel}, ${title ?? project}) ${what}`,
    );
  }

  async closeChild(parent: SessionRecord, id: string): Promise<string> {
    const children = this.needs.sessions.childrenOf(parent.id);
    const [child, another] = children.filter((candidate) => candidate.id.startsWith(id));
    if (!child || another)
      throw new Refusal(
        'wrong-caller',
        `A session can close only its own children. Yours are: ${children.map((own) => own.id).join(', ') || 'none'}.`,
      );
    const { outcome, message } = await this.needs.answering.close(child);
    if (outcome !== 'delivered') throw new Refusal('cannot-proceed', message ?? 'It was not closed.');
    return `${child.id} has ended.`;
  }

  private recount(parentId: string): void {
    const { sessions } = this.needs;
    const parent = sessions.get(parentId)?.session;
    const all = sessions.childrenOf(parentId);
    const counts = {
      children: all.length,
      workingChildren: all.filter(({ state }) => ['working', 'watching', 'blocked'].includes(state)).length,
    };
    if (
      parent &&
      parent.endedAt === undefined &&
      (parent.children !== counts.children || parent.workingChildren !== counts.workingChildren)
    )
      sessions.edit(parentId, (step) => Object.assign(step.session, counts));
  }

  private async relay(ask: AskRecord, session: SessionRecord): Promise<void> {
    const { sessions, views, answering } = this.needs;
    if (this.relaying.has(ask.id)) return;
    this.relaying.add(ask.id);
    const view = views.ask(ask, session);
    const what = `${view.verb}: ${cut(headlineOf(view), 500)}${view.kind === 'failure' ? '' : '\nOnly the user can answer that. Call notify_user if it cannot wait.'}`;
    const relayed = await (session.parentId
      ? this.tellParent(session, what)
      : answering.report(session.id, `Your subagent ${view.subagent} ${what}`));
    sessions.changeAsk(ask, { relayed });
    this.relaying.delete(ask.id);
  }
}
