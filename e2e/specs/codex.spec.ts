import { fileURLToPath } from 'node:url';
import { code, escalated } from '../models/responses.ts';
import { apiError, never, say, shell, tool } from '../models/scripted.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

const DATABASE = 'Which database?';

test('commands: approve, deny, deny with a reason, always, and the desk, in any terminal', async ({
  companion,
  codex,
  sandbox,
}) => {
  const terminal = await codex.launch({ inTmux: false });
  await terminal.does(...['one', 'two', 'three', 'four', 'five'].map((name) => escalated(`touch ${name}.txt`)));
  const first = await companion.ask({ detail: 'touch one.txt' });
  expect(first).toMatchObject({
    folder: sandbox.project,
    description: 'It has to leave the sandbox',
    lastPrompt: 'do task-0',
  });
  await terminal.shows('Would you like to run');
  expect(await companion.answer(first, 'approve')).toMatchObject(DELIVERED);
  expect(await companion.answer(await companion.ask({ detail: 'touch two.txt' }), 'deny')).toMatchObject(DELIVERED);

  const third = await companion.ask({ detail: 'touch three.txt' });
  await terminal.shows(/\$ touch three/);
  terminal.press('y');
  const fourth = await companion.ask({ detail: 'touch four.txt' });
  expect(await companion.answer(third, 'deny')).toMatchObject({
    code: 3,
    outcome: 'already-answered',
    by: 'the terminal',
  });
  expect(fourth.grants).toEqual(['Commands that start with: touch four.txt, in every project']);
  expect(await companion.answer(fourth, 'always')).toMatchObject(DELIVERED);
  const fifth = await companion.ask({ detail: 'touch five.txt' });
  expect(await companion.answer(fifth, 'deny', '--message', codex.model.script(say('Understood.')))).toEqual(DELIVERED);

  await companion.ask({ kind: 'idle', detail: 'Understood.' });
  expect(['one', 'two', 'three', 'four', 'five'].filter((name) => sandbox.has(`my-app/${name}.txt`))).toEqual([
    'one',
    'three',
    'four',
  ]);
  expect(sandbox.read('.codex/rules/default.rules')).toContain('four.txt');
  expect(new Set(codex.model.headers.map(({ originator }) => originator))).toEqual(new Set(['codex-tui']));
  const { id } = await companion.session({
    agent: 'codex',
    project: 'my-app',
    title: 'Scripted session',
    terminal: /pts/,
  });
  await terminal.submit('/quit');
  expect((await companion.session({ id, state: 'ended' })).resumeCommand).toContain('codex resume ');
});

test('a patch shows its diff and outlives the companion, and both kinds of question are answered', async ({
  companion,
  codex,
  sandbox,
}) => {
  sandbox.write('my-app/a.txt', 'hello\n');
  const terminal = await codex.launch();
  await terminal.does(
    code(['apply_patch', '*** Begin Patch\n*** Update File: a.txt\n@@\n-hello\n+goodbye\n*** End Patch\n']),
    tool('request_user_input_async', { questions: [{ title: DATABASE, options: ['Postgres', 'SQLite'] }] }),
  );
  const patch = await companion.ask({
    format: 'diff',
    path: sandbox.path('my-app/a.txt'),
    detail: /-hello\n\+goodbye/,
  });
  await companion.kill();
  await companion.start();
  expect(await companion.answer(patch, 'approve')).toMatchObject(DELIVERED);

  const later = await companion.ask({ kind: 'question', detail: DATABASE });
  expect(sandbox.read('my-app/a.txt')).toBe('goodbye\n');
  await terminal.shows('Done.');
  await companion.session({ state: 'waiting' });
  expect(await companion.answer(later, 'choose', 'SQLite')).toMatchObject(DELIVERED);
  await expect.poll(() => codex.model.transcript()).toMatch(/question_reply.*SQLite/);

  await companion.ask({ kind: 'idle' });
  terminal.press('BTab');
  await terminal.shows(/Plan mode/i);
  const options = ['Redis', 'Files'].map((label) => ({ label, description: `Use ${label}` }));
  await terminal.does(
    tool('request_user_input', { questions: [{ id: 'cache', header: 'Cache', question: 'Which cache?', options }] }),
  );
  const blocking = await companion.ask({ kind: 'question', detail: 'Which cache?' });
  await companion.session({ state: 'blocked' });
  expect(await companion.answer(blocking, 'choose', 'files')).toMatchObject(DELIVERED);
  await expect.poll(() => codex.model.heard.at(-1)).toMatch(/cache.*Files/);
});

test('an MCP tool and its form are answered, and a subagent’s prompt names it', async ({
  companion,
  codex,
  sandbox,
}) => {
  const server = fileURLToPath(new URL('../rig/mcp-server.mjs', import.meta.url));
  // Without `required`, a turn can begin before the server has listed its tools.
  await codex.prepare({ more: `[mcp_servers.deploy]\nrequired = true\ncommand = "node"\nargs = ["${server}"]\n` });
  const terminal = await codex.launch();
  const task = { task_name: 'helper', message: codex.model.script(escalated('touch child.txt')), fork_turns: 'none' };
  await terminal.does(code(['mcp__deploy__form', {}]), tool('collaboration.spawn_agent', task));
  expect(
    await companion.answer(await companion.ask({ kind: 'permission', detail: /^deploy: form/ }), 'approve'),
  ).toMatchObject(DELIVERED);
  expect(
    await companion.answer(await companion.ask({ kind: 'form', detail: 'Where to?' }), 'accept', 'env=prod'),
  ).toMatchObject(DELIVERED);

  const ask = await companion.ask({ detail: 'touch child.txt', subagent: /\w/ });
  expect(codex.model.transcript()).toMatch(/came back.*prod/);
  const parent = await companion.session({ parentId: undefined, state: 'watching', watching: '1 child agent' });
  await companion.session({ id: ask.sessionId, parentId: parent.id });
  expect(await companion.answer(ask, 'approve')).toMatchObject(DELIVERED);
  await until('the file', () => sandbox.has('my-app/child.txt'));
  await companion.session({ id: parent.id, state: 'waiting' });
});

test('replies, watching, and going on when a usage limit resets', async ({ companion, codex, sandbox }) => {
  const terminal = await codex.launch();
  await terminal.does(escalated('until [ -e go ]; do sleep 0.2; done', { yield_time_ms: 300 }));
  await companion.answer(await companion.ask({ kind: 'permission' }), 'approve');
  const { id } = await companion.session({ state: 'watching', watching: '1 shell' });
  sandbox.write('my-app/go', '');
  await companion.session({ id, state: 'waiting' });

  const resets_at = Math.floor(Date.now() / 1000) + 5;
  const headers = {
    'x-codex-primary-used-percent': '100',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': String(resets_at),
  };
  const steps = [
    apiError(429, headers, { type: 'usage_limit_reached', code: undefined, plan_type: 'plus', resets_at }),
    say('Carrying on.'),
  ];
  await companion.ok(
    'reply',
    id,
    codex.model.script(() => steps.shift()),
  );
  const limit = await companion.ask({ title: 'Usage limit', resetsAt: resets_at * 1000 });
  expect(await companion.answer(limit, 'resume')).toMatchObject(DELIVERED);
  await companion.kill();
  await companion.start();
  await companion.ask({ kind: 'idle', detail: 'Carrying on.' }, 60_000);
  expect(codex.model.heard.at(-1)).toContain('The usage limit has reset');
});

test('it reconnects when the daemon restarts, and an old answer reaches no new prompt', async ({
  companion,
  codex,
  sandbox,
}) => {
  await codex.prepare({ firstRun: true });
  const terminal = await codex.launch();
  await terminal.does(escalated('touch old.txt'));
  const old = await companion.ask({ detail: 'touch old.txt' });
  expect(sandbox.kill('app-server')).toBeGreaterThan(0);
  const second = await codex.launch();
  await second.does(escalated('touch new.txt'));
  const fresh = await companion.ask({ detail: 'touch new.txt' });
  expect((await companion.answer(old, 'approve')).outcome).not.toBe('delivered');
  expect(sandbox.has('my-app/new.txt')).toBe(false);
  expect(await companion.answer(fresh, 'approve')).toMatchObject(DELIVERED);
  await until('the file', () => sandbox.has('my-app/new.txt'));
  await companion.closed(old, 40_000);
  expect(sandbox.has('my-app/old.txt')).toBe(false);
  expect(new Set(codex.model.headers.map(({ originator }) => originator))).toEqual(new Set(['codex-tui']));
  expect(codex.model.headers.map((headers) => headers['user-agent']).join()).not.toContain('needsyou');
});

test('outside the daemon it is read and answered from the screen, at 45 columns and in copy mode', async ({
  companion,
  codex,
  sandbox,
}) => {
  await codex.prepare({ folders: [] });
  const terminal = await codex.launch({ args: ['--no-daemon'], columns: 45, ready: /Trust this folder/ });
  const trust = await companion.ask({ title: 'Trust this folder?' });
  expect(await companion.call('GET', 'session.screen', { id: trust.sessionId })).toContain('Trust and continue');
  terminal.press('Enter');
  await companion.closed(trust);

  await terminal.shows('Ask Codex');
  await terminal.does(escalated('touch one.txt'), shell('true'), escalated('touch two.txt'));
  const first = await companion.ask({ detail: 'touch one.txt', fromScreen: true });
  terminal.tmux('copy-mode', '-t', terminal.pane);
  expect(await companion.answer(first, 'approve')).toMatchObject(DELIVERED);
  expect(await companion.answer(await companion.ask({ detail: 'touch two.txt' }), 'deny')).toMatchObject(DELIVERED);
  expect([sandbox.has('my-app/one.txt'), sandbox.has('my-app/two.txt')]).toEqual([true, false]);
  await terminal.does(never);
  await companion.session({ state: 'working' });
  await terminal.shows(/do task-1.*esc to interrupt/s);
  terminal.press('Escape');
  await companion.session({ state: 'waiting' });
});
