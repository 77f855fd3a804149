import { readFileSync } from 'node:fs';
import { bash } from '../models/anthropic.ts';
import { never, say } from '../models/scripted.ts';
import { RealAgent } from '../rig/agent.ts';
import { FarSide } from '../rig/far-side.ts';
import { Replay } from '../rig/replay.ts';
import { Sandbox } from '../rig/sandbox.ts';
import { button, strip } from '../rig/screen.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

const json = async (companion, ...args) => JSON.parse((await companion.run([...args, '--json'])).stdout);

const shoot = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/link-${name}.png` });

test('real Claude Code on an SSH host is followed, answered and stopped, through a cut and a restart', async ({
  sandbox,
  companion,
  pushService,
  browse,
}) => {
  test.slow();
  const far = await new FarSide().start(sandbox);
  await companion.ok('link', 'add', 'box', '--ssh', 'box');
  await companion.ok('link', 'add', 'locked', '--ssh', 'locked');
  const { checks } = await json(companion, 'doctor');
  expect(checks.filter(({ name }) => name.startsWith('Link'))).toEqual([
    {
      name: 'Link box',
      result: 'fault',
      text: expect.stringContaining('needsyou is not installed on the linked machine'),
    },
    { name: 'Link locked', result: 'fault', text: expect.stringContaining('wants a password') },
  ]);
  await companion.ok('link', 'remove', 'locked');

  const claude = await new RealAgent(far, far.needsyou, 'claude').prepare();
  const tryNow = () => companion.call('POST', 'doctor.companion');
  await tryNow();
  expect(await json(companion, 'link')).toMatchObject({ links: [{ name: 'box', connected: true }] });
  expect(far.runSync('ss', ['-Hltn']).trim().split('\n')).toEqual([expect.stringContaining(':2222')]);

  const phone = await pushService.newPhone(companion);
  await companion.configure({ toasts: false });
  await far.reach(claude.model.url);
  const terminal = await claude.launch();
  await terminal.does(bash('touch one.txt'), bash('touch two.txt'), bash('touch three.txt'));
  const first = await companion.ask({ kind: 'permission', machine: 'box' });
  const push = await until('the push', () => phone.alerts()[0]);
  expect(push).toMatchObject({ title: expect.stringMatching(/^box · my-app: Claude wants/), body: 'touch one.txt' });
  expect(await companion.answer(first, 'approve')).toEqual(DELIVERED);
  await until('the file', () => far.has('my-app/one.txt'));

  // With the cable out, the ask cannot be pressed, and its terminal works.
  await companion.ask({ detail: 'touch two.txt' });
  const page = await (await browse()).pair(companion);
  await page.goto(companion.url);
  const card = strip(page, 'my-app');
  await expect(button(card, 'Approve')).toBeVisible();
  await shoot(page, 'up');
  far.plug(false);
  sandbox.kill('ssh -F', 'SIGTERM');
  await expect(card).toContainText('box is unreachable');
  await expect(card.getByRole('button')).toHaveCount(0);
  await shoot(page, 'down');
  await card.getByRole('link').first().tap();
  await expect(page.getByText('box is unreachable')).toBeVisible();
  await shoot(page, 'down-ask');
  await page.getByRole('link', { name: 'Open the session' }).tap();
  await expect(page.getByText(/^Unreachable since/)).toBeVisible();
  await shoot(page, 'down-session');
  terminal.press('Enter');
  await until('the file', () => far.has('my-app/two.txt'));
  await terminal.shows(/three\.txt/);

  far.plug(true);
  await tryNow();
  const third = await companion.ask({ detail: 'touch three.txt', answerable: true }, 45_000);
  // One that is in flight at a kill is sent again.
  await until('its push to be on the record', async () =>
    (await companion.why(third)).some(({ channel, action }) => channel === 'push' && action === 'sent'),
  );
  await companion.kill();
  await companion.start();
  await companion.ask({ id: third.id, answerable: true });
  // The link starts the far companion again.
  const { pid } = await far.needsyou.call('GET', 'companion.info');
  far.runSync('kill', ['-KILL', String(pid)]);
  await companion.ask({ id: third.id, unreachable: true });
  await companion.ask({ id: third.id, answerable: true });
  await page.goto(companion.url);
  await button(card, 'Deny').tap();
  const { sessionId: id } = await companion.ask({ kind: 'idle' });
  expect(far.has('my-app/three.txt')).toBe(false);
  expect(phone.alerts().filter(({ body }) => body === 'touch three.txt')).toHaveLength(1);

  let isThinking = false;
  const endless = claude.model.script(() => {
    isThinking = true;
    return never();
  });
  expect(await json(companion, 'reply', id, endless)).toEqual({ outcome: 'delivered' });
  await until('the model to be asked', () => isThinking);
  const words = claude.model.script(say('Changed course.'));
  expect(await json(companion, 'interrupt', id, '--message', words)).toEqual({ outcome: 'delivered' });
  await companion.ask({ kind: 'idle', detail: /Changed course/ });

  const { files } = await json(companion, 'changes', id);
  expect(files.map(({ path }) => path)).toEqual(['one.txt', 'two.txt']);
  await page.goto(`${companion.url}/session/${id}`);
  await expect(page.getByText('Changed course.').first()).toBeVisible();
  await shoot(page, 'session');
  const { entries } = await json(companion, 'history', id);
  expect(entries.map(({ text }) => text)).toEqual(
    expect.arrayContaining([
      'Run touch one.txt',
      'Run a command: touch one.txt (Approved from the command line)',
      'Run a command: touch two.txt (Answered in the terminal)',
    ]),
  );
});

test('--docker runs docker exec, with a stand-in for Docker, and only a person adds a link', async ({
  sandbox,
  companion,
}) => {
  const container = new Sandbox();
  sandbox.onClose(() => container.close());
  container.write(`${container.bin}/needsyou`, `#!/bin/sh\nexec node ${companion.program} "$@"\n`, 0o755);
  const variables = Object.entries(container.env).map((pair) => pair.join('='));
  sandbox.write(
    `${sandbox.bin}/docker`,
    `#!/bin/sh\necho "$@" > ${sandbox.path('docker-args')}\nshift 5\nexec env -i ${variables.join(' ')} "$@"\n`,
    0o755,
  );
  const add = ['link', 'add', 'dev', '--docker', 'my-container', '--user', 'node'];
  expect(await companion.run(add, { env: { CLAUDECODE: '1' } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Only a person'),
  });
  for (const wrong of [[], ['--ssh', '-oProxyCommand=x'], ['--ssh', 'box', '--', 'sh']])
    expect((await companion.run(['link', 'add', 'dev', ...wrong])).code).toBe(2);
  expect(await companion.ok(...add)).toMatch(/^Linked to dev, which has 0 sessions\. No agent is set up/);
  expect(readFileSync(sandbox.path('docker-args'), 'utf8')).toMatch(/^exec -i --user node my-container sh -c /);

  const pairing = await container.run('needsyou', ['pair']);
  expect(pairing).toMatchObject({ code: 1, stderr: expect.stringContaining('another machine’s link') });

  const decision = new Replay(container).wantsToRun('rm -rf ~');
  const ask = await companion.ask({ machine: 'dev' });
  expect(ask.risks).not.toEqual([]);
  expect(await companion.answer(ask, 'deny')).toEqual(DELIVERED);
  expect((await decision).decision.behavior).toBe('deny');

  await companion.ok('link', 'remove', 'dev');
  await until('its command to end', () => !container.processes().some(({ command }) => /link serve/.test(command)));
  expect(await companion.ok('link', 'add', 'none', '--', 'no-such-program', '--flag')).toContain('no no-such-program');
  const prompt = 'printf "Password: "; exec sleep 600';
  expect(await companion.ok('link', 'add', 'asks', '--', 'sh', '-c', prompt)).toContain('wants a password');
  await companion.ok('stop');
  await until('its command to end', () => !sandbox.processes().some(({ command }) => /sleep 600/.test(command)));
});
