import type { ChannelName, Explanation } from '../../shared/alerts.ts';
import { messageOf } from '../../shared/errors.ts';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import type { AlertRecord } from '../core/alerts/alert.ts';
import { type Notice, tagOf } from '../core/alerts/notice.ts';
import type { Dispatch } from '../core/alerts/plan.ts';
import type { Channel, SendResult } from '../core/channel.ts';
import type { Log } from '../host/log.ts';
import type { Delivery } from '../store/alerts.ts';
import type { Store } from '../store/store.ts';
import { newId } from './ids.ts';
import type { Windows } from './windows.ts';

const RETRY_AFTER = [2 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE];
const LONGEST_PAUSE = 15 * MINUTE;

interface Needs {
  store: Store;
  channels: Channel[];
  windows: Windows;
  /** Worded when it is sent, so that its buttons are true of that moment. */
  noticeFor(alerts: AlertRecord[]): Notice;
  log: Log;
}

const laneOf = ({ channel, target }: Delivery): string => `${channel}:${target.id}`;

/**
 * Stored deliveries, each tried by itself so that a slow one delays no other.
 *
 *   to-send ─sent→ showing ─its alerts retire→ to-withdraw ─→ done
 *      └─ closed first, refused, or out of retries ─→ done
 */
export class Outbox {
  private readonly needs: Needs;
  private readonly deliveries: Map<string, Delivery>;
  private readonly inFlight = new Set<string>();
  private readonly pausedUntil = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private stopped = false;

  constructor(needs: Needs) {
    this.needs = needs;
    this.deliveries = new Map(needs.store.alerts.deliveries().map((delivery) => [delivery.id, delivery]));
  }

  isSetUp(name: ChannelName): boolean {
    return (this.channel(name)?.targets().length ?? 0) > 0;
  }

  /** One delivery for each target. The caller stores them together with the verdict that led to them. */
  address(dispatch: Dispatch): Delivery[] {
    const targets = this.channel(dispatch.channel)?.targets() ?? [];
    return targets.map((target) => ({ ...dispatch, id: newId(), target, stage: 'to-send', attempts: 0, notBefore: 0 }));
  }

  take(stored: Delivery[], retiredAlerts: string[]): void {
    for (const delivery of stored) this.deliveries.set(delivery.id, delivery);
    for (const delivery of retiredAlerts.length > 0 ? this.deliveries.values() : []) {
      if (delivery.alertIds.some((id) => retiredAlerts.includes(id))) this.withdrawIfStale(delivery);
    }
    this.pump();
  }

  resume(): void {
    for (const delivery of this.deliveries.values()) this.withdrawIfStale(delivery);
    this.pump();
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private pump(): void {
    clearTimeout(this.timer);
    let next = Number.POSITIVE_INFINITY;
    for (const delivery of this.stopped ? [] : this.deliveries.values()) {
      if (delivery.stage === 'showing' || this.inFlight.has(delivery.id)) continue;
      const dueAt = Math.max(delivery.notBefore, this.pausedUntil.get(laneOf(delivery)) ?? 0);
      if (dueAt > Date.now()) next = Math.min(next, dueAt);
      else this.start(delivery);
    }
    if (Number.isFinite(next)) this.timer = setTimeout(() => this.pump(), next - Date.now());
  }

  private start(delivery: Delivery): void {
    this.inFlight.add(delivery.id);
    if (delivery.target.spacingMs) this.pausedUntil.set(laneOf(delivery), Date.now() + delivery.target.spacingMs);
    void this.attempt(delivery)
      .catch((error: unknown) => {
        // The store is in trouble. Trying again now could only repeat the message.
        this.deliveries.delete(delivery.id);
        this.needs.log(`could not record a delivery: ${messageOf(error)}`);
      })
      .finally(() => {
        this.inFlight.delete(delivery.id);
        this.pump();
      });
  }

  private async attempt(delivery: Delivery): Promise<void> {
    const { target, sent, silent, reminder } = delivery;
    const alerts = this.alertsOf(delivery);
    const subjects = sent ? alerts : alerts.filter((alert) => alert.retiredAt === undefined);
    const channel = this.channel(delivery.channel);
    const isGone = !channel?.targets().some(({ id }) => id === target.id);
    if (!channel || isGone || subjects.length === 0) {
      const [reason, text] = isGone
        ? ['not-set-up', `${target.label} is no longer set up.`]
        : ['closed', 'It closed before it could be sent.'];
      this.record(delivery, undefined, sent ? [] : alerts, { action: 'dropped', reason, text });
      return;
    }
    const notice = { ...this.needs.noticeFor(subjects), silent, reminder, isStale: () => this.isStale(delivery) };
    const sending = sent
      ? channel.withdraw(target.id, { ...notice, tag: sent.tag }, sent.handle)
      : channel.send(target.id, notice);
    const result = await sending.catch((error: unknown): SendResult => ({ ok: false, text: messageOf(error) }));
    if (this.stopped) return;
    if (result.ok) this.succeed(delivery, subjects, notice.tag, result);
    else this.fail(delivery, subjects, result);
  }

  private succeed(
    delivery: Delivery,
    alerts: AlertRecord[],
    tag: string,
    { text, handle }: Extract<SendResult, { ok: true }>,
  ): void {
    const line = {
      action: delivery.sent ? 'withdrawn' : 'sent',
      reason: 'delivered',
      text: `${delivery.target.label}: ${text}`,
    } as const;
    if (delivery.sent || !handle || !alerts.some((alert) => alert.askId)) {
      this.record(delivery, undefined, alerts, line);
      return;
    }
    // What has been replaced on the screen needs no withdrawal of its own.
    for (const other of this.deliveries.values()) {
      if (laneOf(other) === laneOf(delivery) && other.sent?.tag === tag && other.sent.handle === handle)
        this.put(other.id, undefined);
    }
    const showing: Delivery = { ...delivery, stage: 'showing', sent: { tag, handle }, attempts: 0, notBefore: 0 };
    this.record(delivery, showing, alerts, line);
    this.withdrawIfStale(showing);
  }

  private fail(
    delivery: Delivery,
    alerts: AlertRecord[],
    { text, retry, retryAfterMs }: Extract<SendResult, { ok: false }>,
  ): void {
    const backOff = retry ? RETRY_AFTER[delivery.attempts] : undefined;
    const pause = Math.min(retryAfterMs ?? 0, LONGEST_PAUSE);
    if (pause > 0) this.pausedUntil.set(laneOf(delivery), Date.now() + pause);
    const until = backOff === undefined ? undefined : Date.now() + Math.max(backOff, pause);
    const again = until === undefined ? undefined : { ...delivery, attempts: delivery.attempts + 1, notBefore: until };
    const line = `${delivery.target.label}: ${text}${again ? ' It will be tried again.' : ''}`;
    this.record(delivery, again, alerts, {
      action: 'failed',
      reason: again ? 'retrying' : 'gave-up',
      text: line,
      until,
    });
  }

  private withdrawIfStale(delivery: Delivery): void {
    if (delivery.stage === 'showing' && this.isStale(delivery))
      this.put(delivery.id, { ...delivery, stage: 'to-withdraw' });
  }

  private isStale(delivery: Delivery): boolean {
    return this.alertsOf(delivery).every((alert) => alert.retiredAt !== undefined);
  }

  private record(
    delivery: Delivery,
    next: Delivery | undefined,
    alerts: AlertRecord[],
    line: Pick<Explanation, 'action' | 'reason' | 'text' | 'until'>,
  ): void {
    const { store, windows } = this.needs;
    store.transaction(() => {
      this.put(delivery.id, next);
      for (const { id: alertId, askId, title } of alerts)
        store.alerts.explain({ at: Date.now(), alertId, askId, title, channel: delivery.channel, ...line });
    });
    windows.broadcast({ explained: alerts.map(tagOf) });
  }

  private put(id: string, delivery: Delivery | undefined): void {
    if (delivery) {
      this.needs.store.alerts.saveDelivery(delivery);
      this.deliveries.set(id, delivery);
    } else {
      this.needs.store.alerts.removeDelivery(id);
      this.deliveries.delete(id);
    }
  }

  private alertsOf({ alertIds }: Delivery): AlertRecord[] {
    return alertIds.flatMap((id) => this.needs.store.alerts.get(id) ?? []);
  }

  private channel(name: ChannelName): Channel | undefined {
    return this.needs.channels.find((channel) => channel.name === name);
  }
}
