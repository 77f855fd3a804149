import { fileURLToPath } from 'node:url';
import { bash, writePlan } from '../models/anthropic.ts';
import { tool } from '../models/scripted.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

const question = (text, labels, multiSelect = false) => ({
  question: text,
  header: labels[0],
  multiSelect,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
});

test('questions: single choice, multiple choice and free text, and never Approve', async ({ companion, claude }) => {
  const terminal = await claude.launch({ inTmux: false });
  const questions = [
    question('Which database?', ['Postgres', 'SQLite']),
    question('Which checks?', ['Lint', 'Tests', 'Types'], true),
    question('Which branch?', ['main', 'develop']),
  ];
  await terminal.does(tool('AskUserQuestion', { questions }));
  const ask = await companion.ask({ kind: 'question' });
  expect(await companion.ok('show', ask.id)).toContain('- SQLite: Use SQLite');
  expect(await companion.answer(ask, 'approve')).toMatchObject({ code: 3, outcome: 'not-answerable' });
  expect(await companion.answer(ask, 'choose', 'SQLite')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('one answer for each question'),
  });
  expect(await companion.answer(ask, 'choose', 'sqlite', 'Lint, Types', 'a new one, please')).toMatchObject(DELIVERED);
  await companion.ask({ kind: 'idle' });
  for (const given of ['database?\\"=\\"SQLite', 'checks?\\"=\\"Lint, Types', 'a new one, please'])
    expect(claude.model.transcript()).toContain(given);
});

test('a plan is sent back with feedback, then approved with edits accepted', async ({ companion, claude, sandbox }) => {
  const terminal = await claude.launch({ mode: 'plan' });
  const leave = tool('ExitPlanMode', {});
  await terminal.does(
    writePlan('# Limit requests\n\n1. Add a bucket\n'),
    leave,
    leave,
    tool('Write', { file_path: sandbox.path('my-app/bucket.ts'), content: 'x' }),
  );
  const first = await companion.ask({ kind: 'plan', format: 'markdown', detail: /^# Limit requests/ });
  expect(await companion.answer(first, 'deny', '--message', 'Add tests too')).toMatchObject(DELIVERED);
  const second = await companion.ask({ kind: 'plan' });
  expect(claude.model.transcript()).toContain('Add tests too');
  expect(await companion.answer(second, 'accept-edits')).toMatchObject(DELIVERED);
  await until('the edit, with no prompt for it', () => sandbox.has('my-app/bucket.ts'));
});

test('a plan that is plainly approved still asks before each edit', async ({ companion, claude, sandbox }) => {
  const terminal = await claude.launch({ mode: 'plan' });
  await terminal.does(
    writePlan('# Plan\n'),
    tool('ExitPlanMode', {}),
    tool('Write', { file_path: sandbox.path('my-app/a.ts'), content: 'x' }),
  );
  expect(await companion.answer(await companion.ask({ kind: 'plan' }), 'approve')).toMatchObject(DELIVERED);
  await companion.ask({ kind: 'permission', title: 'Write a file' });
  expect(claude.model.transcript()).toContain('approved your plan');
});

test('an MCP tool shows its arguments, and its form and link are answered', async ({ companion, claude }) => {
  const server = fileURLToPath(new URL('../rig/mcp-server.mjs', import.meta.url));
  await claude.prepare({
    settings: { permissions: { allow: ['mcp__deploy__link'] } },
    state: { mcpServers: { deploy: { command: 'node', args: [server] } } },
  });
  await companion.pairDevice();
  const terminal = await claude.launch({ env: { ENABLE_TOOL_SEARCH: 'false' } });
  await terminal.does(
    tool('mcp__deploy__form', { note: 'first' }),
    tool('mcp__deploy__link', {}),
    tool('mcp__deploy__link', {}),
  );
  const permission = await companion.ask({ title: 'Use a tool' });
  expect(permission.detail).toBe('deploy: form\n{\n  "note": "first"\n}');
  terminal.walkAway();
  await companion.answer(permission, 'approve');

  const form = await companion.ask({ kind: 'form', detail: 'Where to?' });
  expect(await companion.answer(form, 'accept', 'env=moon')).toMatchObject({
    code: 2,
    stderr: '"env" takes one of: staging, prod.\n',
  });
  expect(await companion.answer(form, 'accept', 'env=prod', 'replicas=3', 'dry=no')).toMatchObject(DELIVERED);
  const link = await companion.ask({ kind: 'form', link: 'https://login.example.com/start' });
  expect(claude.model.transcript()).toContain(
    JSON.stringify('{"action":"accept","content":{"env":"prod","replicas":3,"dry":false}}').slice(1, -1),
  );
  expect(await companion.answer(link, 'deny')).toMatchObject(DELIVERED);
  const again = await companion.ask({ kind: 'form' });
  expect(claude.model.transcript()).toContain('decline');

  // Someone at the desk is never left facing a hidden dialog.
  expect(await companion.answer(again, 'terminal')).toMatchObject(DELIVERED);
  await terminal.shows('Sign in first');
  await companion.ask({ id: again.id, kind: 'dialog' });
  terminal.press('Escape');
  await companion.closed(again);
});

const helper = (claude, ...steps) =>
  tool('Agent', { description: 'Help out', subagent_type: 'general-purpose', prompt: claude.model.script(...steps) });

test('a background subagent is held while nobody is at the terminal, and released on any key', async ({
  companion,
  claude,
  sandbox,
}) => {
  await companion.pairDevice();
  await companion.ok('away', 'on');
  const terminal = await claude.launch({ inTmux: true });
  const unattended = (step) => () => {
    terminal.walkAway();
    return step;
  };
  await terminal.does(
    helper(claude, unattended(bash('touch first.txt')), bash('touch second.txt'), bash('touch third.txt')),
  );
  const first = await companion.ask({ detail: 'touch first.txt' });
  expect(first).toMatchObject({ subagent: 'general-purpose', hiddenInTerminal: true, answerable: true });
  expect(terminal.screen()).not.toContain('Do you want to proceed');
  expect(await companion.answer(first, 'approve')).toMatchObject(DELIVERED);

  const second = await companion.ask({ detail: 'touch second.txt', hiddenInTerminal: true });
  expect(sandbox.has('my-app/first.txt')).toBe(true);
  terminal.press('End');
  await terminal.shows('Do you want to proceed');
  await companion.ask({ id: second.id, hiddenInTerminal: undefined, kind: 'permission' });
  expect(await companion.answer(second, 'deny', '--message', 'not the second')).toMatchObject(DELIVERED);

  // The key was a moment ago, so this one is not held at all.
  const third = await companion.ask({ detail: 'touch third.txt' });
  expect(claude.model.transcript()).toContain('not the second');
  expect(third.hiddenInTerminal).toBeUndefined();
  await terminal.shows(/touch third.txt\s+╌+\s+Do you want/);
  terminal.tmux('copy-mode', '-t', terminal.pane);
  expect(await companion.answer(third, 'approve')).toMatchObject(DELIVERED);
  await until('the third file', () => sandbox.has('my-app/third.txt'));
  expect(sandbox.has('my-app/second.txt')).toBe(false);
});

test('a frozen companion does not keep a subagent’s dialog hidden', async ({ companion, claude }) => {
  await companion.pairDevice();
  const terminal = await claude.launch({ inTmux: false });
  await terminal.does(
    helper(claude, () => {
      terminal.walkAway();
      return bash('touch a.txt');
    }),
  );
  const ask = await companion.ask({ hiddenInTerminal: true });
  companion.process.kill('SIGSTOP');
  await terminal.shows('Do you want to proceed');
  companion.process.kill('SIGCONT');
  await companion.ask({ id: ask.id, kind: 'dialog', answerable: false });
  await terminal.choose('1');
  await companion.closed(ask);
});

test('nor does one that was frozen before the subagent asked', async ({ companion, claude }) => {
  const terminal = await claude.launch({ inTmux: false });
  companion.process.kill('SIGSTOP');
  await terminal.does(helper(claude, bash('touch a.txt')));
  await terminal.shows('Do you want to proceed');
  expect(companion.hookProcesses().filter(({ command }) => command.includes('PermissionRequest'))).toEqual([]);
});

test('a foreground subagent is always held, since its dialog shows', async ({ companion, claude, sandbox }) => {
  const terminal = await claude.launch({ inTmux: false, env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } });
  await terminal.does(helper(claude, bash('touch a.txt')));
  const ask = await companion.ask({ subagent: 'general-purpose' });
  await terminal.shows('Do you want to proceed');
  expect(await companion.answer(ask, 'approve')).toMatchObject(DELIVERED);
  await until('the file', () => sandbox.has('my-app/a.txt'));
});

test('prompts raised while the companion was down are answered by keystroke in tmux, and are dialogs elsewhere', async ({
  needsyou,
  claude,
  sandbox,
}) => {
  const folders = ['my-app', 'plain', 'asking', 'planning'].map((name) => sandbox.path(name));
  for (const folder of folders) sandbox.write(`${folder}/README`, '');
  await claude.prepare({ folders });
  const narrow = await claude.launch({ inTmux: true, columns: 45 });
  await narrow.does(bash('touch a.txt'));
  const plain = await claude.launch({ inTmux: false, cwd: folders[1] });
  await plain.does(bash('touch b.txt'));
  const asking = await claude.launch({ inTmux: true, cwd: folders[2] });
  await asking.does(tool('AskUserQuestion', { questions: [question('Which database?', ['Postgres', 'SQLite'])] }));
  const planning = await claude.launch({ inTmux: true, cwd: folders[3], mode: 'plan' });
  await planning.does(writePlan('# A plan\n'), tool('ExitPlanMode', {}));
  await Promise.all([
    narrow.shows('proceed'),
    plain.shows('proceed'),
    asking.shows('SQLite'),
    planning.shows('proceed'),
  ]);
  expect(narrow.screen()).not.toMatch(/hook|needsyou/i);

  const companion = await needsyou.start();
  const ask = await companion.ask({ kind: 'permission', detail: 'touch a.txt', fromScreen: true });
  const dialog = await companion.ask({ kind: 'dialog', answerable: false });
  await companion.session({ id: dialog.sessionId, project: 'plain', state: 'blocked' });
  expect(await companion.answer(ask, 'approve')).toMatchObject(DELIVERED);
  expect(await companion.answer(await companion.ask({ kind: 'question' }), 'choose', 'SQLite')).toMatchObject(
    DELIVERED,
  );
  expect(
    await companion.answer(await companion.ask({ kind: 'plan' }), 'deny', '--message', 'Think again'),
  ).toMatchObject(DELIVERED);
  await until('the file', () => sandbox.has('my-app/a.txt'));
  await expect.poll(() => claude.model.transcript()).toContain('database?\\"=\\"SQLite');
  await expect.poll(() => claude.model.transcript()).toContain('Think again');
  await plain.choose('1');
  await companion.closed(dialog);
});

test('a sandboxed command’s network prompt, which has no hook, is answered by keystroke', async ({
  companion,
  claude,
}) => {
  await claude.prepare({
    settings: { sandbox: { enabled: true, autoAllowBashIfSandboxed: true, enableWeakerNestedSandbox: true } },
  });
  const terminal = await claude.launch({ inTmux: true, columns: 45 });
  const reach = (host) => bash(`curl -sS http://${host}.invalid/`);
  await terminal.does(reach('first'));
  const first = await companion.ask({ kind: 'permission', detail: 'Allow first.invalid in the sandbox?' });
  await companion.ask({ kind: 'idle' });
  expect(await companion.run(['reply', first.sessionId, 'go on'])).toMatchObject({ code: 3 });
  expect(await companion.answer(first, 'approve')).toMatchObject(DELIVERED);
  await expect.poll(() => claude.model.heard.at(-1)).toMatch(/now allows.*first\.invalid/);

  await companion.session({ state: 'waiting' });
  await terminal.does(reach('second'));
  const second = await companion.ask({ detail: /second\.invalid/ });
  terminal.press('C-x', 'd');
  expect((await companion.closed(second)).reason).toBe('answered-in-terminal');
});
