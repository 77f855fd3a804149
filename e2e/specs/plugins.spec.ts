import { apiError, say, shell, tool } from '../models/scripted.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

const question = (text, labels, multiple) => ({
  question: text,
  header: labels[0],
  multiple,
  options: labels.map((label) => ({ label, description: label })),
});

for (const version of [1, 2]) {
  test(`OpenCode ${version}: permissions, questions, replies, errors and child sessions`, async ({
    companion,
    agent,
    sandbox,
  }) => {
    test.slow();
    const opencode = agent(`opencode${version}`);
    const terminal = await opencode.launch({ inTmux: false });
    const { model } = opencode;
    const path = sandbox.path('my-app/b.txt');
    await terminal.does(
      shell('touch one.txt && touch two.txt'),
      shell('touch denied.txt'),
      tool('write', { filePath: path, path, content: 'hello\n' }),
      tool('question', {
        questions: [
          question('Which database?', ['Postgres', 'SQLite']),
          question('Which checks?', ['Lint', 'Types'], true),
        ],
      }),
      say('What next?'),
    );
    const first = await companion.ask({ detail: 'touch one.txt && touch two.txt', lastPrompt: 'do task-0' }, 60_000);
    await companion.kill();
    await companion.start();
    expect(await companion.answer(first, 'approve')).toMatchObject(DELIVERED);
    expect(
      await companion.answer(await companion.ask({ detail: 'touch denied.txt' }), 'deny', '--message', 'not that one'),
    ).toMatchObject(DELIVERED);
    const edit = await companion.ask({ format: 'diff', detail: /\+hello/ });
    await terminal.shows(/Allow once/);
    terminal.press('Enter');
    const questions = await companion.ask({ kind: 'question' });
    expect(await companion.answer(edit, 'deny')).toMatchObject({ code: 3, outcome: 'already-answered' });
    expect(await companion.answer(questions, 'choose', 'SQLite', 'Lint,Types')).toMatchObject(DELIVERED);
    const { sessionId } = await companion.ask({ kind: 'idle', detail: 'What next?' });
    expect(['two.txt', 'denied.txt', 'b.txt'].map((name) => sandbox.has(`my-app/${name}`))).toEqual([
      true,
      false,
      true,
    ]);
    expect(model.transcript()).toMatch(/not that one.*SQLite.*Lint, Types/s);

    await companion.ok('reply', sessionId, model.script(apiError(400)));
    await companion.ask({ kind: 'failure', detail: /Scripted error/ });
    const task = {
      description: 'Help out',
      prompt: model.script(shell('touch child.txt')),
      subagent_type: 'general',
      agent: 'general',
    };
    await companion.ok('reply', sessionId, model.script(tool(version === 1 ? 'task' : 'subagent', task)));
    const childs = await companion.ask({ detail: 'touch child.txt', subagent: /Help out/ });
    await companion.session({ id: childs.sessionId, parentId: sessionId });
    expect(await companion.answer(childs, 'always')).toMatchObject(DELIVERED);
    await companion.ask({ kind: 'idle', sessionId });
    expect(sandbox.has('my-app/child.txt')).toBe(true);
    expect((await companion.status()).sessions).toMatchObject([{ agent: 'opencode', title: 'Scripted session' }]);
  });
}

test('Pi: state, a prompt as a dialog, a reply, a failure and its end', async ({ companion, agent, sandbox }) => {
  const gate = `export default (pi) => pi.on('tool_call', async (event, { ui }) => void (await ui.confirm('Allow command?', event.input.command)));`;
  sandbox.write('.pi/agent/extensions/gate.js', gate);
  const pi = agent('pi');
  const terminal = await pi.launch();
  const { id } = await companion.session({ agent: 'pi', state: 'ready', replyAs: 'typed' });
  await terminal.does(shell('touch a.txt'), say('What next?'));
  const dialog = await companion.ask({
    kind: 'dialog',
    detail: 'Allow command?',
    answerable: false,
    lastPrompt: 'do task-0',
  });
  terminal.press('Enter');
  await companion.ask({ kind: 'idle', detail: 'What next?' });
  expect((await companion.closed(dialog)).reason).toBe('answered-in-terminal');
  await companion.ok('reply', id, pi.model.script(apiError(400)));
  await companion.ask({ kind: 'failure', detail: /Scripted error/ });
  terminal.press('C-d');
  await companion.session({ id, state: 'ended' });
});

test('OMP’s documented events give state and a dialog', async ({ companion, sandbox }) => {
  sandbox.write('../bin/omp', '#!/bin/sh\necho omp/17.0.0\n', 0o700);
  await companion.ok('setup', '--yes', '--agents', 'omp', '--no-service', '--no-tailscale');
  const host = `
    const listeners = {};
    const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => 'one' } };
    (await import('./.omp/agent/extensions/needsyou.js')).default({ on: (name, listener) => (listeners[name] = listener) });
    for await (const line of (await import('node:readline')).createInterface(process.stdin)) {
      const event = JSON.parse(line);
      listeners[event.type](event, context);
    }`;
  const omp = sandbox.spawn('node', [sandbox.write('host.mjs', host)]);
  const emit = (type, more) => omp.stdin.write(`${JSON.stringify({ type, ...more })}\n`);
  emit('agent_start');
  await companion.session({ agent: 'omp', state: 'working' });
  emit('tool_approval_requested', { toolCallId: 'c1', toolName: 'bash' });
  const ask = await companion.ask({ kind: 'dialog', detail: 'Allow bash?' });
  emit('tool_approval_resolved', { toolCallId: 'c1' });
  await companion.closed(ask);
  emit('agent_end', { messages: [{ role: 'assistant', content: [{ type: 'text', text: 'All done.' }] }] });
  await companion.ask({ kind: 'idle', detail: 'All done.' });
  omp.stdin.end();
  await until('the plugin to keep nothing alive', () => omp.exitCode === 0);
});
