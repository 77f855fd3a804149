import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../shared/settings.ts';
import { payloadFor } from './payload.ts';
import { checkSubscription } from './web-push.ts';

const keys = { p256dh: Buffer.alloc(65).toString('base64url'), auth: Buffer.alloc(16).toString('base64url') };
const check = (endpoint) => () => checkSubscription({ endpoint, keys }, { pushHosts: ['push.example:8443'] });

test.each([
  'https://fcm.googleapis.com/fcm/send/x',
  'https://jmt17.google.com/fcm/send/x',
  'https://web.push.apple.com/x',
  'https://updates.push.services.mozilla.com/x',
  'https://wns2-par02p.notify.windows.com/x',
  'https://push.example:8443/x',
])('%s is a push service', (endpoint) => expect(check(endpoint)).not.toThrow());

test.each([
  'http://fcm.googleapis.com/x',
  'https://fcm.googleapis.com.example/x',
  'https://fcm.googleapis.com@example.com/x',
  'https://fcm.googleapis.com:8443/x',
  'https://push.example/x',
  'nonsense',
])('%s is not', (endpoint) => expect(check(endpoint)).toThrow(/https address|not a known push service/));

test('a push that is sent late says when its list of open asks was true', () => {
  const notice = { tag: 'a1', title: 'app', body: '', path: '/ask/a1', open: { count: 1, tags: ['a1'], at: 5 } };
  const { data } = payloadFor(notice, { kind: 'phone', origin: 'https://box.example' }, DEFAULT_SETTINGS).notification;
  expect(data).toMatchObject({ openTags: ['a1'], openAt: 5 });
});

test('the largest notice fits in a push, and a desktop’s names the machine', () => {
  const notice = {
    tag: 'a'.repeat(16),
    title: '"'.repeat(1000),
    body: '\\'.repeat(5000),
    machine: 'studio',
    path: `/ask/${'a'.repeat(16)}`,
    open: { count: 40, tags: Array(40).fill('b'.repeat(16)), at: Date.now() },
  };
  const payload = payloadFor(
    notice,
    { kind: 'desktop', origin: `https://${'x'.repeat(100)}.ts.net` },
    DEFAULT_SETTINGS,
  );
  expect(Buffer.byteLength(JSON.stringify(payload))).toBeLessThanOrEqual(3993);
  expect(payload.notification.title).toMatch(/ · studio$/);
});

test.each([
  [{}, 'app', '/ask/a1', 2],
  [{ namedAs: '' }, 'app', '/ask/a1', 2],
  [{ namedAs: 'studio', kind: 'desktop' }, 'studio · app', '/ask/a1', undefined],
  [{ addedAs: 'k1' }, 'studio · app', '/ask/k1~a1', undefined],
  [{ addedAs: 'k1', namedAs: 'studio 2' }, 'studio 2 · app', '/ask/k1~a1', undefined],
])('a push to %j is right as it stands, since Safari shows it so', (device, title, path, badge) => {
  const notice = {
    tag: 'a1',
    title: 'app',
    body: '',
    machine: 'studio',
    path: '/ask/a1',
    open: { count: 2, tags: [] },
  };
  const { app_badge, notification } = payloadFor(notice, { origin: 'https://box', ...device }, DEFAULT_SETTINGS);
  expect(notification).toMatchObject({ title, navigate: `https://box${path}`, data: { count: 2 } });
  expect([app_badge, notification.app_badge]).toEqual([badge, badge?.toString()]);
});
