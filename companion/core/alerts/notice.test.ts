import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../shared/settings.ts';
import { alertsFor, newAlert } from './alert.ts';
import { buttonsFor, noticeOf, withoutDetails } from './notice.ts';
import { maskSecrets } from './secrets.ts';

const session = { id: 's', project: 'app', agentLabel: 'Agent' };
const plain = {
  id: 'a',
  kind: 'permission',
  detail: 'make',
  risks: [],
  answerable: true,
  answers: ['approve', 'deny'],
};

function notice(changes) {
  const ask = { ...plain, ...changes };
  return noticeOf(newAlert(alertsFor(ask, session, DEFAULT_SETTINGS).at(-1), 'id', 0), 'studio', ask, session);
}

test.each([
  ['a short command', {}, 'safe', ['approve', 'deny']],
  ['one that is cut', { detail: 'x'.repeat(161) }, 'safe', ['review', 'deny']],
  ['one of many lines', { detail: 'a\nb\nc\nd\ne' }, 'safe', ['review', 'deny']],
  ['one that is masked', { detail: 'deploy --token abc123' }, 'safe', ['review', 'deny']],
  ['one with a risk', { risks: [{}] }, 'safe', ['review', 'deny']],
  ['one with a note', { notes: ['Runs outside the sandbox'] }, 'safe', ['review', 'deny']],
  ['one with a risk', { risks: [{}] }, 'all', ['approve', 'deny']],
  ['a short command', {}, 'off', []],
  ['a question', { kind: 'question', answers: ['choose', 'deny'] }, 'all', ['review']],
  ['a dialog', { kind: 'dialog', answerable: false }, 'all', []],
  ['a finished turn', { kind: 'idle', answers: ['reply', 'dismiss'] }, 'safe', ['reply', 'dismiss']],
])('buttons for %s %j with lockScreen %s', (_name, changes, lockScreen, buttons) => {
  expect(buttonsFor(notice(changes), { lockScreen })).toEqual(buttons);
});

test('with the details kept off the lock screen there is no blind Approve', () => {
  const bare = withoutDetails(notice({}));
  expect(`${bare.title} ${bare.body}`).not.toMatch(/make|app:/);
  expect(buttonsFor(bare, { lockScreen: 'safe' })).toEqual(['review', 'deny']);
});

test.each([
  ['curl -H "Authorization: Bearer abcdefgh12345678" x', 'curl -H "Authorization: Bearer •••" x'],
  ['DB_PASSWORD="two words" npm start', 'DB_PASSWORD=••• npm start'],
  ['psql postgres://dev:hunter2@db/app', 'psql postgres://dev:•••@db/app'],
  [`echo ghp_${'a'.repeat(36)}`, 'echo •••'],
  ['curl -u dev:hunter2 x', 'curl -u dev:••• x'],
  [
    'npm run task-with-a-long-name && git push -u origin main',
    'npm run task-with-a-long-name && git push -u origin main',
  ],
])('likely secrets are masked in %s', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});
