import type { AskKind } from './model.ts';

export type NotificationButton = 'approve' | 'deny' | 'review' | 'reply' | 'dismiss';

export interface NotificationData {
  /** When the companion made this payload. */
  at: number;
  purpose: 'alert' | 'withdrawal' | 'test';
  askId?: string;
  kind?: AskKind;
  buttons: NotificationButton[];
  /** Stays on screen until it is dealt with. */
  sticky?: boolean;
  /** Sounds again although a notification with this tag is showing. */
  reminder?: boolean;
  /** The tags of everything still open; older notifications that are not listed are stale. */
  openTags?: string[];
  /** The worker is to report that it showed this, quoting this value. */
  receipt?: string;
}

/** The declarative Web Push envelope: Safari can show it unaided, and elsewhere the worker does. */
export interface PushPayload {
  web_push: 8030;
  notification: {
    title: string;
    body: string;
    navigate: string;
    tag: string;
    silent: boolean;
    app_badge: string;
    data: NotificationData;
  };
}
