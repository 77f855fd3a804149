import type { Alert } from './alerts.ts';
import type { Absence } from './digest.ts';
import type { Ask, Device, Presence, Session } from './model.ts';
import type { PushPayload } from './push.ts';
import type { Settings } from './settings.ts';

export interface Status {
  machine: string;
  /** Random and lasting, where the name can change or be shared. */
  machineId: string;
  presence: Presence;
  presenceOverride: Presence | 'auto';
  sessions: Session[];
  asks: Ask[];
}

export interface Snapshot extends Status {
  /** The companion's clock, so that ages are right on a device whose own is off. */
  now: number;
  /** See `Introduction`. */
  runId: string;
  protocol: number;
  alerts: Alert[];
  devices: Device[];
  settings: Settings;
  absence?: Absence;
  /** Comes in a change: the webhook or its last delivery is to be fetched again. */
  webhookChangedAt?: number;
}

/** Sessions, asks and alerts replace those with the same id. An ask with `closed` set has left the list. */
export interface Change extends Partial<Omit<Snapshot, 'machine' | 'machineId' | 'now' | 'runId' | 'protocol'>> {
  goneSessions?: string[];
  goneAlerts?: string[];
  /** The record of what was sent, delayed or dropped has grown for these asks and alerts. */
  explained?: string[];
}

/** Asks one window to show something. With a `receipt`, the window reports back if it did. */
export interface ShowRequest {
  as: 'toast' | 'banner';
  payload: PushPayload;
  receipt?: string;
}

export type LiveMessage =
  | { type: 'snapshot'; snapshot: Snapshot; windowId: string; deviceId?: string }
  /** `now`: the companion's clock as it sent this. A window may read it much later. */
  | { type: 'change'; change: Change; now?: number }
  | { type: 'show'; request: ShowRequest };

/** The WebSocket close code for a credential that is missing, wrong or removed. */
export const CLOSE_NOT_PAIRED = 4401;
export const CLOSE_TOO_LARGE = 1009;
