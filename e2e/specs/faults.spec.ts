import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { bash } from '../models/anthropic.ts';
import { FORBIDDEN, tool } from '../models/scripted.ts';
import { Direct, RETRY_MS } from '../rig/direct.ts';
import { memoryOf } from '../rig/memory.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { certificateOf } from '../rig/tls.ts';
import { listen, sleep, until } from '../rig/wait.ts';

const DATABASE = '.needsyou/needsyou.db';
/** Longer than a hook waits where its waiting would show. */
const STALL_MS = 5000;
const BEHAVIOR = { approve: 'allow', deny: 'deny' };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('200 kills under load lose no ask and give no wrong answer', async ({ companion, replay }) => {
  test.setTimeout(720_000);
  const patient = times(3, (index) => replay(`patient-${index}`).wantsToRun(`patient ${index}`));
  await until('the installed hooks to wait', async () => (await companion.status()).asks.length === 3);
  const before = (await companion.status()).asks;

  const prompts = [];
  let running = true;
  const load = async (session) => {
    while (running) {
      const prompt = { command: `make ${prompts.length}`, type: prompts.length % 2 ? 'approve' : 'deny' };
      prompts.push(prompt);
      try {
        const { printed } = await session.hold(prompt.command);
        prompt.held = true;
        void printed.then((output) => Object.assign(prompt, { output }));
        prompt.id = (await companion.status()).asks.find(({ detail }) => detail === prompt.command)?.id ?? 'lost';
        Object.assign(
          prompt,
          await companion.call('POST', 'ask.answer', {
            id: prompt.id,
            answer: { type: prompt.type, message: prompt.command },
          }),
        );
      } catch {
        await sleep(100);
      }
    }
  };
  const loads = times(3, (index) => load(new Direct(companion, replay(`busy-${index}`))));
  const delivered = () => prompts.filter(({ outcome }) => outcome === 'delivered').length;
  for (let kills = 0; kills < 200; kills++) {
    // Some lives see an answer through, however slow the machine.
    const earlier = delivered();
    if (kills % 8 === 0) await until('an answer to be delivered', () => delivered() > earlier);
    await sleep(60 + ((kills * 37) % 120));
    await companion.kill();
    // Nothing here speaks TLS, and an extra certificate has Node load all its own at each start.
    await companion.start(undefined, { NODE_EXTRA_CA_CERTS: undefined });
  }
  running = false;
  await Promise.all(loads);
  await sleep(2 * RETRY_MS);

  for (const ask of before) expect((await companion.answer(ask, 'approve')).outcome).toBe('delivered');
  expect((await Promise.all(patient)).map(({ decision }) => decision.behavior)).toEqual(['allow', 'allow', 'allow']);
  const open = (await companion.status()).asks.map(({ detail }) => detail);
  const commandsOf = (isWrong) => prompts.filter(isWrong).map(({ command }) => command);
  const isItsOwn = ({ output, type, command }) => {
    const { behavior, message = command } = JSON.parse(output).hookSpecificOutput.decision;
    return behavior === BEHAVIOR[type] && message.endsWith(command);
  };
  expect({
    lost: commandsOf(({ id, held, output, command }) => id === 'lost' || (held && !output && !open.includes(command))),
    wrong: commandsOf((prompt) => prompt.output && !(prompt.id && isItsOwn(prompt))),
    falselyDelivered: commandsOf(({ outcome, output }) => outcome === 'delivered' && !output),
    askedTwice: open.filter((command, index) => open.indexOf(command) !== index),
  }).toEqual({ lost: [], wrong: [], falselyDelivered: [], askedTwice: [] });
  expect(delivered()).toBeGreaterThan(20);
  expect(commandsOf(({ held, outcome }) => held && !outcome).length).toBeGreaterThan(20);
});

test('with the companion frozen the terminal still works, and a late answer is refused', async ({
  companion,
  claude,
  sandbox,
}) => {
  const terminal = await claude.launch();
  await terminal.does(bash('touch one.txt'), bash('touch two.txt'));
  const held = await companion.ask({ detail: 'touch one.txt' });
  companion.process.kill('SIGSTOP');
  for (const file of ['one', 'two']) {
    await terminal.shows(new RegExp(`touch ${file}\\.txt\\s+╌+\\s+Do you want to proceed`));
    await terminal.choose('1');
    await until(file, () => sandbox.has(`my-app/${file}.txt`));
  }
  await terminal.shows('Done.');
  expect(terminal.screen()).not.toMatch(/hook error|needsyou/i);
  expect(await companion.run(['status'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('may be suspended'),
  });
  companion.process.kill('SIGCONT');
  expect((await companion.answer(held, 'deny')).code).toBe(3);
  await companion.session({ state: 'waiting' });
});

test('a prompt raised while the companion stalls, as on a loaded machine, is still answered from afar', async ({
  companion,
  claude,
  sandbox,
}) => {
  const terminal = await claude.launch({ inTmux: false, mode: 'auto' });
  const options = ['Postgres', 'SQLite'].map((label) => ({ label, description: 'A database' }));
  const questions = [{ question: 'Which?', header: 'Store', multiSelect: false, options }];
  await companion.session({ state: 'ready' });
  companion.process.kill('SIGSTOP');
  await terminal.does(bash(`touch refused.txt ${FORBIDDEN}`), tool('AskUserQuestion', { questions }));
  await terminal.shows('Postgres');
  await sleep(STALL_MS);
  companion.process.kill('SIGCONT');
  const question = await companion.ask({ kind: 'question' });
  expect(await companion.answer(question, 'choose', 'SQLite')).toMatchObject(DELIVERED);
  await companion.ask({ kind: 'refusal', detail: /refused\.txt/ });
  expect([claude.model.heard.at(-1), sandbox.has('my-app/refused.txt')]).toEqual([
    expect.stringContaining('SQLite'),
    false,
  ]);
});

test('after a stall, only the prompt that the desk has not answered is left to answer', async ({
  companion,
  claude,
  sandbox,
}) => {
  const terminal = await claude.launch({ inTmux: false });
  const dialogFor = (file) => terminal.shows(new RegExp(`touch ${file}\\s+╌+\\s+Do you want to proceed`));
  await companion.session({ state: 'ready' });
  companion.process.kill('SIGSTOP');
  await terminal.does(bash('touch desk.txt'), bash('touch phone.txt'));
  await dialogFor('desk.txt');
  await terminal.choose('1');
  await dialogFor('phone.txt');
  await sleep(STALL_MS);
  companion.process.kill('SIGCONT');
  const ask = await companion.ask({ detail: 'touch phone.txt' });
  await expect.poll(async () => (await companion.status()).asks.map(({ id }) => id)).toEqual([ask.id]);
  expect(await companion.answer(ask, 'approve')).toMatchObject(DELIVERED);
  await until('the file', () => sandbox.has('my-app/phone.txt'));
  await until('no hook to be left', () => companion.hookProcesses().length === 0);
});

test('on a full disk prompts ring and are answered, everything says that it is full, and room is noticed', async ({
  needsyou,
  claude,
  sandbox,
  browse,
  pushService,
}) => {
  test.skip(!process.env.CI && !process.env.IN_NAMESPACES, 'needs a mount namespace');
  expect(process.env.IN_NAMESPACES).toBe('1');
  sandbox.write('.needsyou/filler', '');
  sandbox.runSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', sandbox.path('.needsyou')]);
  sandbox.onClose(() => sandbox.runSync('umount', ['--lazy', sandbox.path('.needsyou')]));
  await needsyou.start();
  await needsyou.ok('away', 'on');
  const inbox = await pushService.newPhone(needsyou);
  const page = await (await browse()).pair(needsyou);
  const terminal = await claude.launch();
  expect(() => writeFileSync(sandbox.path('.needsyou/filler'), Buffer.alloc(8 * 1024 * 1024))).toThrow('ENOSPC');

  await terminal.does(bash('touch one.txt'), bash('touch two.txt'));
  const rang = (words) => until(words, () => inbox.alerts().some(({ title, body }) => (title + body).includes(words)));
  await rang('touch one.txt');
  await rang('The disk is full');
  expect((await needsyou.answer(await needsyou.ask({ detail: 'touch one.txt' }), 'approve')).outcome).toBe('delivered');
  const second = await needsyou.ask({ detail: 'touch two.txt' });
  const warning = page.getByRole('alert').filter({ hasText: 'Free some space' }).filter({ hasText: 'disk is full' });
  await expect(warning).toBeVisible();
  expect((await needsyou.run(['status'])).stdout).toContain('The disk is full');
  expect(await needsyou.run(['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ Storage: .*disk is full.*Free some space/),
  });

  rmSync(sandbox.path('.needsyou/filler'));
  await expect(warning).toBeHidden({ timeout: 20_000 });
  await needsyou.kill();
  await needsyou.start();
  expect((await needsyou.answer(second, 'approve')).outcome).toBe('delivered');
  await until('both files', () => sandbox.has('my-app/one.txt') && sandbox.has('my-app/two.txt'));
});

for (const [where, from] of [
  ['its header', 0],
  ['its tables', 4096],
]) {
  test(`a database that is corrupt in ${where} is kept aside, whole, and a new one is begun`, async ({
    browse,
    companion,
    replay,
    sandbox,
  }) => {
    await replay().finishes();
    await companion.configure({ passkey: 'risky', remoteStart: false });
    await companion.ok('stop');
    const damaged = readFileSync(sandbox.path(DATABASE)).fill('damage', from);
    writeFileSync(sandbox.path(DATABASE), damaged);
    await companion.start();
    const [, aside] = /is corrupt\. It was kept as (\S+), and a new one was begun/.exec(companion.output);
    expect(readFileSync(aside).equals(damaged)).toBe(true);
    expect(await companion.call('GET', 'settings.get')).toMatchObject({ passkey: 'risky', remoteStart: false });
    expect((await companion.run(['doctor'])).stdout).toMatch(/! Database: .*settings were restored/);
    await replay().finishes('Still here.');
    await companion.ask({ detail: 'Still here.' });
    const page = await (await browse()).pair(companion);
    const notice = page.getByRole('region', { name: /^The database of/ });
    await expect(notice).toContainText('settings were restored');
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/lost-database.png` });
    await notice.getByRole('button').click();
    await expect(notice).toHaveCount(0);
  });
}

test('a database from a newer version is refused, and not a byte of its data changes', async ({
  companion,
  sandbox,
}) => {
  await companion.ok('stop');
  const newer = readFileSync(sandbox.path(DATABASE));
  // Where SQLite keeps user_version.
  newer.writeUInt32BE(999, 60);
  writeFileSync(sandbox.path(DATABASE), newer);
  // The -shm file holds SQLite's locks, which every reader takes.
  const hashes = () =>
    readdirSync(sandbox.path('.needsyou'))
      .filter((name) => !name.endsWith('-shm'))
      .map(
        (name) =>
          name +
          createHash('sha256')
            .update(readFileSync(sandbox.path(`.needsyou/${name}`)))
            .digest('hex'),
      );
  const before = hashes();
  expect(await companion.run(['start', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('written by a newer needsyou'),
  });
  expect(hashes()).toEqual(before);
});

const TROUBLES = {
  hangs: [() => undefined, 'timed out after 10 s'],
  resets: [(request) => request.socket.destroy(), 'the connection was reset'],
  'returns 429': [(_, response) => response.writeHead(429, { 'retry-after': '1' }).end(), 'HTTP 429'],
};

for (const [trouble, [misbehave, text]] of Object.entries(TROUBLES)) {
  test(`a push service and a webhook that each ${trouble} hold up no other phone and no answer, and are tried again`, async ({
    companion,
    pushService,
    replay,
    sandbox,
  }) => {
    const tries = { '/push': 0, '/webhook': 0 };
    const onRequest = (request, response) =>
      tries[request.url]++ === 0 ? misbehave(request, response) : response.end();
    const host = `127.0.0.1:${await listen(createServer(certificateOf(sandbox), onRequest), sandbox)}`;
    await companion.configure({ pushHosts: [host] });
    await companion.post(
      'push.subscribe',
      { ...pushService.newInbox().subscription, endpoint: `https://${host}/push` },
      await companion.pairDevice('Troubled'),
    );
    const phone = await pushService.newPhone(companion);
    await companion.configure({ pushHosts: [host, pushService.host] });
    await companion.ok(
      'webhook',
      'set',
      'generic',
      `http://127.0.0.1:${await listen(createPlainServer(onRequest), sandbox)}/webhook`,
    );

    void replay().wantsToRun('make');
    const ask = await companion.ask();
    await until('the other phone', () => phone.alerts().length === 1);
    const story = async () => (await companion.why(ask)).map((line) => line.text).join('\n');
    await expect.poll(story, { timeout: 40_000 }).toMatch(/(?=.*Troubled: delivered)(?=.*generic: delivered)/s);
    const lines = await story();
    for (const label of ['Troubled', 'generic'])
      expect(lines).toContain(`${label}: ${String(text)}. It will be tried again.`);
    expect(lines.indexOf('Pixel: delivered')).toBeLessThan(lines.indexOf('Troubled: delivered'));
    expect([(await companion.answer(ask, 'approve')).outcome, tries['/webhook']]).toEqual(['delivered', 2]);
  });
}

test('a client that stops reading is dropped, and the others miss nothing', async ({ companion, replay }) => {
  const token = await companion.pairDevice();
  const [stalled, reading] = [companion.subscribe(token), companion.subscribe(token)];
  await until('snapshots', () => stalled.messages.length * reading.messages.length > 0);
  stalled.socket.pause();
  const session = new Direct(companion, replay());
  for (let count = 0; count < 100; count++) await session.send('UserPromptSubmit', { session_title: `${count}` });
  const question = (count) => ({ question: `${count}`, options: [{ label: 'x', description: 'x'.repeat(250_000) }] });
  for (let count = 0; count < 60; count++) {
    await session.send('PermissionRequest.AskUserQuestion.multi', { tool_input: { questions: [question(count)] } });
    await session.send('Stop');
  }
  await session.send('Stop', { last_assistant_message: 'The last word.' });
  await until('the reader', () =>
    reading.messages.some(({ change }) => change?.asks?.[0]?.detail === 'The last word.'),
  );
  stalled.socket.resume();
  expect(await stalled.closed).toBe(1006);
  expect(stalled.messages.length).toBeLessThan(reading.messages.length);
  expect(memoryOf(companion.process, 'VmHWM')).toBeLessThan(250);
});

test('200 agents killed mid-prompt leave no process, and memory stays flat', async ({ companion, replay }) => {
  test.slow();
  await companion.configure({ nativeBanners: false });
  const memory = [];
  for (let round = 0; round < 10; round++) {
    const sessions = times(20, (index) => replay(`project-${index}`));
    const hooks = [];
    for (const [index, session] of sessions.entries()) {
      hooks.push(session.wantsToRun(`make ${index}`));
      await companion.ask({ detail: `make ${index}` });
    }
    for (const { process } of sessions) process.kill('SIGKILL');
    expect(await Promise.all(hooks)).toEqual(Array(20).fill(undefined));
    const { asks } = await companion.status();
    expect(asks.map(({ title }) => title)).toEqual(Array(20).fill('Crashed'));
    for (const { id } of asks) await companion.call('POST', 'ask.answer', { id, answer: { type: 'dismiss' } });
    memory.push(memoryOf(companion.process));
  }
  expect(companion.hookProcesses()).toEqual([]);
  expect((await companion.status()).sessions.length).toBeLessThanOrEqual(50);
  expect(Math.min(...memory.slice(-3)) - Math.max(...memory.slice(1, 4)), memory.join()).toBeLessThan(15);
});
