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
  /** When `openTags` was true, which is earlier than `at` if a window was tried first. */
  openAt?: number;
  /** The worker is to report that it showed this, quoting this value. */
  receipt?: string;
  /** This machine's part of NEEDS YOU. */
  count?: number;
  /** Its own name, for an app that has added a machine and not yet been able to tell this one. */
  machine?: string;
}

/** Where an app has several machines, a title starts with its machine's name: a phone cuts off the end. */
export const titleFrom = (name: string | undefined, title: string): string =>
  !name || title.startsWith(`${name} · `) ? title : `${name} · ${title}`;

/** In the link of a test notification: Safari opens a link without telling the worker, so the page reports the tap. */
export const TEST_TAPPED = '?tapped=test';

/**
 * The declarative Web Push envelope: Safari can show it unaided, and elsewhere the worker does. The standard has
 * `mutable` and `app_badge` at the top, but Safari 18.4 reads them inside `notification`, so they are in both places.
 */
export interface PushPayload {
  web_push: 8030;
  /** Without this, Safari would not run the worker. */
  mutable: true;
  /** The NEEDS YOU count. It is left out for an app with several machines, whose worker adds theirs up. */
  app_badge?: number;
  notification: {
    title: string;
    body: string;
    navigate: string;
    tag: string;
    silent: boolean;
    mutable: true;
    app_badge?: string;
    data: NotificationData;
  };
}
