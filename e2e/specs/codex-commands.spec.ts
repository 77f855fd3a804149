import { realpathSync } from 'node:fs';
import { openWebSocket } from '../../companion/host/sockets.ts';
import { apiError, never, say } from '../models/scripted.ts';
import { DELIVERED, expect, test } from '../rig/test.ts';
import { gate, queuedThenReplied, reply } from '../rig/turns.ts';
import { until } from '../rig/wait.ts';

test('a queued and a refused reply, /compact, /new, and why our own name is not given', async ({
  companion,
  codex,
  sandbox,
}) => {
  await codex.prepare();
  const command = 'grep -q SECRET && echo "No secrets please" >&2 && exit 2; exit 0';
  sandbox.write('.codex/hooks.json', { hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] } });
  const terminal = await codex.launch({ ready: /Trust all/ });
  // Codex drops a key that comes as its first dialog is drawn.
  await expect(async () => {
    terminal.press('Down');
    await terminal.shows(/› 2/, 3000);
  }).toPass({ timeout: 25_000 });
  terminal.press('Enter');
  await terminal.shows(codex.recipe.ready);
  await terminal.does(say('First.'));
  const { sessionId: id } = await companion.ask({ kind: 'idle', detail: 'First.' });
  expect(await reply(companion, id, 'My SECRET')).toMatchObject({
    outcome: 'failed',
    message: 'It was turned down: No secrets please',
  });
  await companion.session({ id, state: 'waiting' });
  await queuedThenReplied(companion, codex.model, id);

  const before = await companion.ask({ kind: 'idle' });
  await terminal.submit('/compact');
  await companion.closed(before);
  const after = await companion.ask({ kind: 'idle', detail: 'Read it.' });
  await expect.poll(async () => (await companion.why(after)).map(({ reason }) => reason)).toContain('seen');

  const { terminal: place } = await companion.session({ id });
  await terminal.submit('/new');
  await terminal.shows('Use current Git worktree');
  terminal.press('Enter');
  await companion.session({ id, state: 'ended' });
  const fresh = await companion.session({ state: 'ready', terminal: place });
  await companion.kill();
  await companion.start();
  expect(await reply(companion, fresh.id, codex.model.script(say('Afresh.')))).toEqual(DELIVERED);
  await companion.ask({ detail: 'Afresh.' });
  expect((await companion.status()).asks).toHaveLength(1);

  // Should this fail, Codex no longer passes a client's name on, and the companion can go by its own.
  const userAgent = () => codex.model.headers.at(-1)['user-agent'];
  expect(userAgent()).not.toContain('needsyou');
  const client = await openWebSocket(realpathSync(sandbox.path('.codex/app-server-control/app-server-control.sock')));
  await new Promise((resolve) => {
    client.listen(resolve, resolve);
    client.send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'needsyou', version: '1' } } });
  });
  await terminal.does(say('Named.'));
  await companion.ask({ detail: 'Named.' });
  client.close();
  expect(userAgent()).toContain('needsyou');
});

test('codex exec shows while it works, and its failure and its crash ring', async ({ companion, codex, sandbox }) => {
  const { model, env } = await codex.prepare();
  async function run(step) {
    const prompt = model.script(step);
    void sandbox.run('codex', ['exec', prompt], { env, cwd: sandbox.project });
    return companion.session({ agent: 'codex', project: 'my-app', state: 'working', title: prompt });
  }
  const [finishes, fails] = [gate(), gate()];
  const { id } = await run(finishes.step);
  await finishes.open(say('All done.'));
  await companion.session({ id, state: 'ended' });
  expect((await companion.status()).asks).toEqual([]);

  await run(fails.step);
  await fails.open(apiError(400));
  await companion.ask({ kind: 'failure', detail: /Scripted error/ });

  await run(never);
  const own = () => sandbox.processes().find(({ command }) => /vendor.*codex exec do task-2/.test(command));
  process.kill((await until('its process', own)).pid, 'SIGKILL');
  await companion.ask({ title: 'Crashed' });
});
