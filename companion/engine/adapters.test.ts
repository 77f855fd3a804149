import { expect, test } from 'vitest';
import { World } from './testing/world.ts';

const throwing = (what) => () => {
  throw new Error(`${what} broke`);
};

test('an adapter that throws is logged, and affects no other', async () => {
  const broken = (name, start) => ({ name, label: name, variables: [], configPaths: [], start });
  const others = [
    broken('one', throwing('start')),
    broken('two', () => ({ tick: throwing('tick'), stop: throwing('stop') })),
  ];
  const world = new World({ channels: ['push'], others });
  const ask = world.prompts('app');
  await world.wait(2);
  expect(await world.answer(ask, 'approve')).toEqual({ outcome: 'delivered' });
  expect(world.timeline()).toEqual(['0 push app: Agent wants to run']);
  expect(new Set(world.logged)).toEqual(new Set(['one: start broke', 'two: tick broke']));
});

test('an answer that its adapter throws on has failed, and the ask stays', async () => {
  const world = new World({ channels: [] });
  world.adapter.answer = throwing('answer');
  const ask = world.prompts('app');
  expect(await world.answer(ask, 'approve')).toEqual({ outcome: 'failed', message: 'answer broke' });
  expect(world.asks()).toEqual([ask]);
});
