import type { Alert } from '../../shared/alerts.ts';
import { LIMITS } from '../../shared/limits.ts';
import { type AlertDraft, type AlertRecord, alertsFor, newAlert } from '../core/alerts/alert.ts';
import { tagOf } from '../core/alerts/notice.ts';
import { plan, type Ruling } from '../core/alerts/plan.ts';
import { type Announcement, quietMinutesLeft, type Subject } from '../core/alerts/policy.ts';
import { REASONS } from '../core/alerts/reasons.ts';
import type { Tracked } from '../core/records.ts';
import type { Store } from '../store/store.ts';
import { newId } from './ids.ts';
import type { Outbox } from './outbox.ts';
import type { Preferences } from './preferences.ts';
import type { PresenceWatch } from './presence.ts';
import type { Sessions } from './sessions.ts';
import type { Views } from './views.ts';
import type { Windows } from './windows.ts';

interface Needs {
  machine: string;
  store: Store;
  sessions: Sessions;
  preferences: Preferences;
  presence: PresenceWatch;
  views: Views;
  windows: Windows;
  outbox: Outbox;
}

const isListed = (alert: AlertRecord): boolean =>
  alert.retiredAt === undefined && alert.tracks.app?.announcedAt !== undefined;

/** An agent with no terminal can ask and exit within a second. It was promised that the person would be told. */
const isUnheardRequest = ({ source, askId, readAt, tracks }: AlertRecord): boolean =>
  source === 'request' &&
  askId !== undefined &&
  readAt === undefined &&
  [tracks.desktop, tracks.push, tracks.webhook].every((track) => track?.announcedAt === undefined);

const minuteOfDay = (date = new Date()): number => date.getHours() * 60 + date.getMinutes();

/** Raises and retires alerts, runs the policy over them, and hands what is due to the outbox. */
export class Alerting {
  private readonly needs: Needs;
  private readonly active: Map<string, AlertRecord>;
  private recent: Announcement[] = [];
  private wake?: { at: number; timer: NodeJS.Timeout };

  constructor(needs: Needs) {
    this.needs = needs;
    this.active = new Map(needs.store.alerts.active().map((alert) => [alert.id, alert]));
  }

  listed(): Alert[] {
    return [...this.active.values()]
      .filter(isListed)
      .slice(-LIMITS.listedAlerts)
      .map((alert) => this.view(alert));
  }

  isQuietHours(): boolean {
    return quietMinutesLeft(this.needs.preferences.current, minuteOfDay()) > 0;
  }

  openTags(): string[] {
    return [...new Set([...this.active.values()].map(tagOf))];
  }

  /** Gives each of a session's open asks its alerts, and retires those of asks that have closed. Safe to repeat. */
  follow({ session, asks }: Tracked): void {
    const { views, preferences, presence } = this.needs;
    const alerted = new Set(this.of(session.id).map((alert) => alert.askId));
    const fresh = asks.filter((ask) => !alerted.has(ask.id));
    if (fresh.length > 0) presence.refresh();
    const now = Date.now();
    const own = this.of(session.id);
    const raised = fresh
      .flatMap((ask) => alertsFor(views.ask(ask, session), views.session(session), preferences.current))
      .map((draft) => newAlert(draft, newId(), now));
    const changed = own.flatMap((alert) => {
      const ask = asks.find(({ id }) => id === alert.askId);
      if (alert.askId && !ask) return { ...alert, retiredAt: now };
      return ask?.seen && alert.readAt === undefined ? { ...alert, readAt: now } : [];
    });
    const lastWords =
      session.endedAt === undefined
        ? []
        : own.filter(isUnheardRequest).map((alert) => newAlert({ ...alert, askId: undefined }, newId(), now));
    this.run(own, [...changed, ...raised, ...lastWords]);
  }

  /** An alert with no ask behind it. It stays in the bell until newer ones push it out. */
  raise(draft: AlertDraft): void {
    const now = Date.now();
    const standalone = [...this.active.values()].filter((alert) => !alert.askId);
    const outdated = standalone.filter(
      (alert, index) => index <= standalone.length - LIMITS.listedAlerts || alert.at < now - LIMITS.journalMs,
    );
    this.run([], [...outdated.map((alert) => ({ ...alert, retiredAt: now })), newAlert(draft, newId(), now)]);
  }

  /** Marks what the bell lists as read: all of it, one session's, or one ask's or alert's. */
  markRead({ sessionId, tag }: { sessionId?: string; tag?: string }): void {
    const all = [...this.active.values()];
    const chosen = all.filter(
      (alert) => isListed(alert) && (!sessionId || alert.sessionId === sessionId) && (!tag || tagOf(alert) === tag),
    );
    const tags = new Set(chosen.map(tagOf));
    const unread = all.filter((alert) => tags.has(tagOf(alert)) && alert.readAt === undefined);
    this.run(
      [],
      unread.map((alert) => ({ ...alert, readAt: Date.now() })),
    );
  }

  review(): void {
    this.stop();
    this.run([...this.active.values()], []);
  }

  /** Timers stand still while the machine sleeps, so the clock is checked as well. */
  catchUp(): void {
    if (this.wake && this.wake.at <= Date.now()) this.review();
  }

  stop(): void {
    clearTimeout(this.wake?.timer);
    this.wake = undefined;
  }

  private of(sessionId: string): AlertRecord[] {
    return [...this.active.values()].filter((alert) => alert.sessionId === sessionId);
  }

  private run(unchanged: AlertRecord[], changed: AlertRecord[]): void {
    const { store, preferences, presence, outbox, windows } = this.needs;
    const alerts = [...new Map([...unchanged, ...changed].map((alert) => [alert.id, alert])).values()];
    if (alerts.length === 0) return;
    const now = Date.now();
    const result = plan(this.subjectsOf(alerts), {
      now,
      minuteOfDay: minuteOfDay(),
      presence: presence.current,
      settings: preferences.current,
      isSetUp: (channel) => outbox.isSetUp(channel),
      recent: this.recent,
    });
    this.wakeBy(result.wakeAt);
    const saved = [...new Map([...changed, ...result.alerts].map((alert) => [alert.id, alert])).values()];
    if (saved.length === 0) return;

    const deliveries = result.dispatches.flatMap((dispatch) => outbox.address(dispatch));
    store.transaction(() => {
      for (const alert of saved) store.alerts.save(alert);
      for (const ruling of result.rulings) this.explain(ruling, now);
      for (const delivery of deliveries) store.alerts.saveDelivery(delivery);
    });
    this.recent = result.recent;
    const retired = saved.filter((alert) => alert.retiredAt !== undefined).map(({ id }) => id);
    for (const alert of saved) this.active.set(alert.id, alert);
    for (const id of retired) this.active.delete(id);
    windows.broadcast({
      alerts: saved.filter(isListed).map((alert) => this.view(alert)),
      goneAlerts: retired,
      explained: saved.map(tagOf),
    });
    outbox.take(deliveries, retired);
  }

  private subjectsOf(alerts: AlertRecord[]): Subject[] {
    const byTag = new Map<string, AlertRecord[]>();
    for (const alert of alerts) byTag.set(tagOf(alert), [...(byTag.get(tagOf(alert)) ?? []), alert]);
    return alerts.map((alert) => {
      const tracked = alert.sessionId ? this.needs.sessions.get(alert.sessionId) : undefined;
      const siblings = byTag.get(tagOf(alert))?.filter((other) => other !== alert) ?? [];
      return {
        alert,
        session: tracked?.session,
        ask: tracked?.asks.find(({ id }) => id === alert.askId),
        sessionAsks: Boolean(tracked?.asks.length),
        siblings,
      };
    });
  }

  private explain({ alert, channel, verdict }: Ruling, at: number): void {
    const sent = channel === 'app' ? 'sent' : 'queued';
    const { reason } = verdict;
    this.needs.store.alerts.explain({
      at,
      alertId: alert.id,
      askId: alert.askId,
      title: alert.title,
      channel,
      action: verdict.action === 'send' ? sent : verdict.action === 'hold' ? 'held' : 'dropped',
      reason,
      text: channel === 'app' && reason === 'due' ? 'Listed in the app.' : REASONS[reason],
      until: verdict.action === 'hold' ? verdict.until : undefined,
    });
  }

  private wakeBy(at: number | undefined): void {
    if (at === undefined || (this.wake && this.wake.at <= at)) return;
    this.stop();
    const review = (): void => {
      this.needs.presence.refresh();
      this.review();
    };
    this.wake = { at, timer: setTimeout(review, Math.min(at - Date.now(), 2 ** 31 - 1)) };
  }

  private view({ id, source, urgency, title, body, at, sessionId, askId, readAt }: AlertRecord): Alert {
    return {
      id,
      machine: this.needs.machine,
      source,
      urgency,
      title,
      body,
      at,
      sessionId,
      askId,
      unread: readAt === undefined,
    };
  }
}
