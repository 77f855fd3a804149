import { expect, test } from 'vitest';
import { World } from './testing/world.ts';

const BUSY = { ok: false, text: 'HTTP 503.', retry: true };
const never = () => new Promise(() => undefined);
const times = (world) => world.sent.map(({ at }) => at);

test('retries are bounded, and each is on the record', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = Array(10).fill(BUSY);
  const ask = world.prompts('app');
  await world.wait(500);
  expect(times(world)).toEqual([0, 2, 12, 42, 162]);
  expect(world.reasons(ask, 'push')).toEqual(['queued due', ...Array(4).fill('failed retrying'), 'failed gave-up']);
});

test('Retry-After pauses all that goes to that target', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = [{ ...BUSY, retryAfterMs: 45_000 }];
  world.prompts('app');
  await world.wait(5);
  world.prompts('docs');
  await world.wait(100);
  expect(times(world)).toEqual([0, 45, 45]);
});

test('a refusal is not tried again', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = [{ ok: false, text: 'HTTP 403.' }];
  world.prompts('app');
  await world.wait(500);
  expect(times(world)).toEqual([0]);
});

test('nothing is sent for an ask that has closed', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = [BUSY];
  const ask = world.prompts('app');
  await world.wait(1);
  world.answersAtDesk('app');
  await world.wait(500);
  expect([times(world), world.reasons(ask, 'push').at(-1)]).toEqual([[0], 'dropped closed']);
});

test('a channel that hangs or throws delays no other, and no answer', async () => {
  const world = new World();
  world.results.desktop = [never];
  world.results.push = [() => Promise.reject(new Error('broken'))];
  const ask = world.prompts('app');
  await world.wait(0);
  expect(world.reasons(ask, 'webhook')).toContain('sent delivered');
  expect(await world.answer(ask, 'approve')).toEqual({ outcome: 'delivered' });
});

test('a retry, and a withdrawal that is owed, survive a restart', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = [BUSY];
  const ask = world.prompts('app');
  await world.wait(1);
  await world.restart(10);
  await world.restart(10);
  await world.answer(ask, 'deny');
  await world.wait(1);
  expect(times(world)).toEqual([0, 11]);
  expect(world.withdrawn).toMatchObject([{ notice: { tag: ask.id, ask: { closed: { answer: 'deny' } } } }]);
});

test('what lands after its ask has closed is withdrawn at once', async () => {
  const world = new World({ channels: ['push'] });
  world.results.push = [() => new Promise((done) => setTimeout(done, 4000, { ok: true, text: '', handle: 'h' }))];
  world.prompts('app');
  world.answersAtDesk('app');
  await world.wait(10);
  expect(world.withdrawn).toMatchObject([{ at: 4 }]);
});
