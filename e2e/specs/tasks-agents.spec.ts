import { realpathSync, rmSync } from 'node:fs';
import { findProgram } from '../../companion/host/run.ts';
import { say, shell, tool } from '../models/scripted.ts';
import { commitSomething, loginShellHas, starts } from '../rig/login.ts';
import { Terminal } from '../rig/terminal.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

const append = (sandbox, path, text) => sandbox.write(path, sandbox.read(path) + text);
const replace = (sandbox, path, from, to) => sandbox.write(path, sandbox.read(path).replace(from, to));
const trustInCopilot = (sandbox) => sandbox.write('.copilot/config.json', { trusted_folders: [sandbox.project] });
const recalls = (words) => (body) => say(JSON.stringify(body).includes(words) ? 'I remember.' : 'I forget.');
const presenceOf = async (companion) => JSON.parse((await companion.run(['status', '--json'])).stdout).presence;

/** Some tell of a turn's end before they have saved it. */
async function untilSaved(sandbox, folder, words) {
  const isSaved = async () => (await sandbox.run('grep', ['-rq', words, sandbox.path(folder)])).code === 0;
  if (folder) await until('the turn to be saved', isSaved);
}

/** Long enough for an input box to show it as a pasted block. */
const LONG = 'Some more words. '.repeat(300).trim();
const BYPASSING = { permissions: { defaultMode: 'bypassPermissions' }, skipDangerousModePermissionPrompt: true };

/** As by default, it runs any command that no rule names. */
const OPENCODE = {
  denies: 'touch denied.txt',
  arrange: (sandbox) => {
    const path = '.config/opencode/opencode.json';
    sandbox.write(path, { ...JSON.parse(sandbox.read(path)), permission: { bash: { 'touch *': 'deny' } } });
  },
};

/** Each is set up to skip its prompts where its configuration can say so, and has to ask all the same. */
const AGENTS = {
  claude: { options: { settings: BYPASSING }, env: { IS_SANDBOX: '1' }, run: (command) => tool('Bash', { command }) },
  codex: {
    arrange: (sandbox) => replace(sandbox, '.codex/config.toml', /approval_policy.*/, '"approval_policy" = "never"'),
  },
  opencode1: OPENCODE,
  opencode2: OPENCODE,
  gemini: { env: { GEMINI_MODEL: 'gemini-2.5-flash' } },
  qwen: {
    savesIn: '.qwen/projects',
    arrange: (sandbox) => replace(sandbox, '.qwen/settings.json', '"default"', '"yolo"'),
  },
  grok: { arrange: (sandbox) => append(sandbox, '.grok/config.toml', '\n[ui]\npermission_mode = "always-approve"\n') },
  copilot: {
    savesIn: '.copilot',
    env: { COPILOT_ALLOW_ALL: 'true' },
    arrange: (sandbox) => {
      trustInCopilot(sandbox);
      sandbox.write('.copilot/settings.json', { defaultPermissionMode: 'allow-all' });
    },
  },
  pi: {
    asks: false,
    arrange: (sandbox) =>
      sandbox.write('.pi/agent/settings.json', { defaultProvider: 'scripted', defaultModel: 'one' }),
  },
  omp: {
    savesIn: '.omp/agent/sessions',
    arrange: (sandbox) => replace(sandbox, '.omp/agent/config.yml', '"write"', '"yolo"'),
  },
};

for (const [name, { options, env, arrange, savesIn, denies, asks = true, run = shell }] of Object.entries(AGENTS)) {
  test(`${name}: a new task stays text, asks as usual, and is resumed once it has ended`, async ({
    companion,
    agent,
    sandbox,
  }) => {
    test.slow();
    const { model, command, env: keys } = await agent(name).prepare(options);
    loginShellHas(sandbox, { ...keys, ...env });
    arrange?.(sandbox);
    sandbox.write('my-app/old.txt', '');
    const text = `!touch ran.txt; --help $(touch ran.txt) #{pane_id};\n${LONG}\n${model.script(...(denies ? [run(denies)] : []), run('rm -f old.txt'), say('Removed.'))}`;
    const first = await starts(companion, 'new', command, '--in', sandbox.project, '--', text);
    expect(first).toMatchObject(DELIVERED);
    const { sessionId } = first;
    expect(sandbox.runSync('ps', ['-ww', '-e', '-o', 'args='])).not.toContain('Message: !touch');
    expect(await presenceOf(companion)).toBe('away');
    if (name === 'omp') {
      await companion.ask({ detail: 'Allow bash?', sessionId }, 45_000);
      await until('its dialog', () => first.tmux('capture-pane', '-p').includes('Approve'));
      first.tmux('send-keys', 'Enter');
    } else if (asks) {
      const ask = await companion.ask({ kind: 'permission', sessionId }, 45_000);
      expect(ask.detail).toContain('rm -f old.txt');
      expect([sandbox.has('my-app/old.txt'), sandbox.has('my-app/denied.txt')]).toEqual([true, false]);
      expect(await companion.answer(ask, 'approve')).toMatchObject(DELIVERED);
    }
    await companion.ask({ kind: 'idle', detail: /Removed/, sessionId }, 45_000);
    expect(model.transcript()).toContain('Message: !touch ran.txt; --help $(touch ran.txt) #{pane_id};');
    expect(model.transcript()).toContain(LONG);
    expect(sandbox.has('my-app/ran.txt')).toBe(false);

    await untilSaved(sandbox, savesIn, 'Removed');
    first.tmux('kill-session');
    await companion.session({ id: sessionId, state: 'ended' }, 45_000);
    const second = await starts(companion, 'resume', sessionId, model.script(recalls('Removed.')));
    expect(second).toMatchObject({ ...DELIVERED, sessionId, attachCommand: expect.any(String) });
    await companion.ask({ kind: 'idle', detail: 'I remember.', sessionId }, 45_000);
    expect(await presenceOf(companion)).toBe('away');
  });
}

/** The flags with which each skips its prompts at the desk. */
const SKIPPING = {
  codex: ['-a', 'never', '-s', 'danger-full-access'],
  grok: ['--always-approve'],
  copilot: ['--allow-all'],
  qwen: ['--yolo'],
};

for (const [name, args] of Object.entries(SKIPPING))
  test(`${name}: a session that skipped its prompts at the desk asks once it is resumed`, async ({
    companion,
    agent,
    sandbox,
  }) => {
    test.slow();
    const real = await agent(name).prepare();
    loginShellHas(sandbox, real.env);
    if (name === 'copilot') trustInCopilot(sandbox);
    const desk = await real.launch({ args, ready: name === 'copilot' ? /^❯/m : undefined });
    await desk.does(say('Begun.'));
    const { sessionId } = await companion.ask({ kind: 'idle', detail: /Begun/ }, 45_000);
    await untilSaved(sandbox, AGENTS[name].savesIn, 'Begun');
    sandbox.runSync('tmux', ['kill-server']);
    await companion.session({ id: sessionId, state: 'ended' }, 45_000);
    sandbox.write('my-app/old.txt', '');
    const words = real.model.script(shell('rm -f old.txt'), say('Removed.'));
    expect(await starts(companion, 'resume', sessionId, words)).toMatchObject(DELIVERED);
    await companion.ask({ kind: 'permission', sessionId }, 45_000);
    expect(sandbox.has('my-app/old.txt')).toBe(true);
    expect(real.model.transcript()).not.toContain('/allow-all off');
  });

test('Claude Code: a trust prompt is an ask that holds the task back, and a worktree is trusted with its repository', async ({
  companion,
  claude,
  sandbox,
}) => {
  test.slow();
  const { model, env } = await claude.prepare({ folders: [] });
  loginShellHas(sandbox, env);
  commitSomething(sandbox);
  const task = ['new', 'claude', '--in', sandbox.project, model.script(say('Begun.'))];
  const first = await starts(companion, ...task);
  expect(first).toMatchObject({ code: 1, outcome: 'failed', unconfirmed: true });
  await companion.ask({ id: first.askId, title: 'Trust this folder?' });
  await companion.kill();
  await companion.start();
  expect(await starts(companion, ...task)).toMatchObject({ repeated: true, attachCommand: first.attachCommand });
  expect(model.heard).toEqual([]);

  if (/❯.*No, exit/.test(first.tmux('capture-pane', '-p'))) first.tmux('send-keys', 'Down');
  await until('Yes to be chosen', () => /❯.*Yes/.test(first.tmux('capture-pane', '-p')));
  first.tmux('send-keys', 'Enter');
  const { sessionId } = await companion.ask({ kind: 'idle', detail: 'Begun.' }, 45_000);
  expect(await starts(companion, ...task)).toMatchObject({ ...DELIVERED, sessionId, repeated: true });

  new Terminal(sandbox, first.attachCommand.split(' '), { inTmux: false });
  await until('the person who attached to count as at the desk', async () => {
    first.tmux('send-keys', 'x');
    return (await presenceOf(companion)) === 'desk';
  });

  // A word that is also one of its subcommands.
  const second = await starts(companion, 'new', 'claude', '--in', sandbox.project, '--worktree', 'doctor');
  expect(second).toMatchObject(DELIVERED);
  await companion.session({
    id: second.sessionId,
    branch: /^task\/doctor-/,
    folder: /my-app\/\.worktrees\/my-app-doctor-/,
  });
});

test('Claude Code with no tmux starts and resumes in its background mode', async ({ needsyou, claude, sandbox }) => {
  test.slow();
  const { model, env } = await claude.prepare();
  rmSync(`${sandbox.bin}/tmux`);
  for (const name of ['sh', 'bash', 'rm', 'git', 'curl', 'cat', 'env', 'ps', 'openssl'])
    sandbox.link(name, findProgram(name));
  const real = realpathSync(`${sandbox.bin}/claude`);
  sandbox.link('claude', sandbox.write('noting', `#!/bin/sh\necho "$*" >> ~/arguments\nexec ${real} "$@"\n`, 0o700));
  sandbox.env.PATH = sandbox.bin;
  loginShellHas(sandbox, env);
  const companion = await needsyou.start();
  const text = `!touch ran.txt; --help $(touch ran.txt) größe\n${LONG}\n${model.script(say('Begun.'))}`;
  const first = await starts(companion, 'new', 'claude', '--in', sandbox.project, '--', text);
  expect(first).toMatchObject({ ...DELIVERED, attachCommand: expect.stringMatching(/^claude attach \w{8}$/) });
  const { sessionId } = first;
  await companion.ask({ kind: 'idle', detail: 'Begun.', sessionId }, 45_000);
  expect(model.transcript()).toContain(JSON.stringify(text).slice(1, -1));
  expect(sandbox.has('my-app/ran.txt')).toBe(false);
  expect(await presenceOf(companion)).toBe('away');
  await sandbox.run('claude', ['stop', first.attachCommand.slice(-8)], { env });
  await companion.session({ id: sessionId, state: 'ended' }, 45_000);
  // It may go on under a new id, so the outcome has to name the session that has the conversation.
  const second = await starts(companion, 'resume', sessionId, `/clear größe\n${model.script(recalls('Begun.'))}`);
  expect(second).toMatchObject(DELIVERED);
  await companion.ask({ kind: 'idle', detail: 'I remember.', sessionId: second.sessionId }, 45_000);
  // Every user of the machine can read a program's arguments.
  expect(sandbox.read('arguments').match(/--bg|größe/g)).toEqual(['--bg', '--bg']);
});
