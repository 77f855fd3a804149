import { DESKTOP } from '../rig/browser.ts';
import { Direct } from '../rig/direct.ts';
import { memoryOf } from '../rig/memory.ts';
import { test } from '../rig/test.ts';
import { sleep } from '../rig/wait.ts';
import { cpuOf, end, repeated, report } from './measure.ts';

const SECONDS = 20;

async function crowdOf(size, { needsyou, replay }) {
  const sessions = await repeated(size, (index) => new Direct(needsyou, replay(`project-${index}`)));
  for (const session of sessions) await session.hold('make');
  return sessions;
}

/** Each event is a prompt that changes its session's title, so that every app has to hear of it. */
async function sendEvents(sessions, perSecond, seconds, sentAt = new Map()) {
  const start = performance.now();
  const sending = [];
  for (let index = 0; index < perSecond * seconds; index++) {
    const title = `event ${sentAt.size}`;
    await sleep(start + (index * 1000) / perSecond - performance.now());
    sentAt.set(title, performance.now());
    sending.push(sessions[index % sessions.length].send('UserPromptSubmit', { session_title: title }));
  }
  await Promise.all(sending);
}

async function underLoad(size, { needsyou, replay }) {
  await needsyou.start();
  const sessions = await crowdOf(size, { needsyou, replay });
  const [sentAt, delays] = [new Map(), []];
  for (let app = 0; app < size / 20; app++) {
    needsyou.subscribe(await needsyou.pairDevice(), ({ change }) => {
      const at = sentAt.get(change?.sessions?.[0]?.title);
      if (at) delays.push(performance.now() - at);
    });
  }
  const costs = await repeated(SECONDS / 2, async () => {
    const before = cpuOf(needsyou.process);
    await sendEvents(sessions, size, 2, sentAt);
    return (cpuOf(needsyou.process) - before) / (size * 2);
  });
  const memory = memoryOf(needsyou.process, 'VmHWM');
  await end(needsyou.process);
  await needsyou.ok('uninstall', '--yes', '--purge');
  return { delays, costs, memory };
}

test('load', async ({ needsyou, replay }) => {
  const [tenth, full] = [await underLoad(20, { needsyou, replay }), await underLoad(200, { needsyou, replay })];
  console.log('\n200 sessions, 200 held asks, 10 apps and 200 events a second, beside a tenth of each:');
  report('From an event to an app', { ours: full.delays, floor: tenth.delays, p95: 50 });
  report('CPU for an event', { ours: full.costs, floor: tenth.costs, ratio: 1.5 });
  report('Memory at its highest', { unit: 'MB', ours: [full.memory], floor: [tenth.memory], median: 120 });
});

test('the app with 200 sessions', async ({ companion, replay, browse }) => {
  const sessions = await crowdOf(200, { needsyou: companion, replay });
  const page = await (await browse({ device: DESKTOP })).pair(companion);
  const frames = page.evaluate(async () => {
    const times = [];
    while (times.length < 300) {
      times.push(await new Promise(requestAnimationFrame));
      document.querySelector('.pane').scrollBy(0, 40);
    }
    return times.slice(1).map((time, index) => time - times[index]);
  });
  await sendEvents(sessions, 20, 5);
  report('Frame time while scrolling 200 asks, with 20 changes a second', { ours: await frames, p95: 34 });
});
