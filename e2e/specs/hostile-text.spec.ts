import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { tool } from '../models/scripted.ts';
import { DESKTOP } from '../rig/browser.ts';
import { expect, test } from '../rig/test.ts';
import { listen, until } from '../rig/wait.ts';

const MARKUP = '<img src=x onerror=alert(1)>![a](//evil.example)[b](javascript:alert(1))';
const SHELL = `'"$(touch ~/ran)\`touch ~/ran\`;touch ~/ran;'`;
const TMUX = '#(touch ~/ran)#{pane_id}\u001b[201~\u001b]0;x\u0007;';
const CHAT = '<!channel>@everyone';
const HOSTILE = CHAT + MARKUP + SHELL + TMUX;

test('markup, shell, tmux and chat syntax stay text, in every field that an agent controls', async ({
  companion,
  replay,
  sandbox,
  browse,
  tray,
}) => {
  const posted = [];
  const slack = createServer(
    (request, response) => void json(request).then((body) => response.end(String(posted.push(body)))),
  );
  await companion.ok('webhook', 'set', 'slack', `http://127.0.0.1:${await listen(slack, sandbox)}/`);
  await companion.configure({ holdEditor: true });
  const browser = await browse({ device: DESKTOP });
  await companion.pairDevice();

  const project = `${CHAT}<b>'"$(touch ran)\u001b[2J`;
  mkdirSync(sandbox.path(project));
  const session = replay(project, { CLAUDE_CODE_ENTRYPOINT: 'claude-vscode', CLAUDE_PROJECT_DIR: '' });
  await session.starts(HOSTILE, { session_title: HOSTILE });
  const options = [{ label: HOSTILE, description: HOSTILE }];
  const grant = {
    type: 'addRules',
    behavior: 'allow',
    destination: 'session',
    rules: [{ toolName: HOSTILE, ruleContent: HOSTILE }],
  };
  const prompts = [
    [
      'PermissionRequest.Bash',
      {
        tool_input: { command: HOSTILE, description: HOSTILE },
        agent_id: 'a',
        agent_type: HOSTILE,
        permission_suggestions: [grant],
      },
    ],
    ['PermissionRequest.Edit', { tool_input: { file_path: HOSTILE, old_string: 'a', new_string: HOSTILE } }],
    ['PermissionRequest.mcp', { tool_name: `mcp__${HOSTILE}__${HOSTILE}`, tool_input: { [HOSTILE]: HOSTILE } }],
    ['PermissionRequest.ExitPlanMode', { tool_input: { plan: HOSTILE } }],
    [
      'PermissionRequest.AskUserQuestion.multi',
      { tool_input: { questions: [{ question: HOSTILE, header: HOSTILE, options }] } },
    ],
    [
      'Elicitation',
      {
        mcp_server_name: HOSTILE,
        message: HOSTILE,
        requested_schema: { properties: { [HOSTILE]: { type: 'string', title: HOSTILE, enum: [HOSTILE] } } },
      },
    ],
    ['Elicitation', { message: HOSTILE, url: 'javascript:alert(1)' }],
  ];
  for (const [name, fields] of prompts) void session.send(name, fields);
  await replay().finishes(HOSTILE);
  await replay().send('StopFailure.rate_limit.usage_limit', { error: 'unknown', last_assistant_message: HOSTILE });
  await expect.poll(async () => (await companion.status()).asks.length).toBe(prompts.length + 2);
  const { asks, sessions } = await companion.status();

  await until('chat and banners', () => posted.length > 0 && tray.history.length > 0);
  expect(posted.filter(({ text }) => /[<>]/.test(text))).toEqual([]);
  expect(tray.history.filter(({ body }) => body.includes('<'))).toEqual([]);
  for (const args of [['status'], ['why'], ['digest'], ['logs'], ...asks.map(({ id }) => ['show', id])])
    expect(await companion.ok(...args), args[0]).not.toMatch(/(?!\n)\p{Cc}/u);

  const page = await browser.pair(companion);
  for (const path of [
    '/digest',
    '/activity',
    ...asks.map(({ id }) => `/ask/${id}`),
    ...sessions.map(({ id }) => `/session/${id}`),
  ]) {
    await page.goto(companion.url + path);
    await expect(page.locator('main')).toContainText('@everyone');
    await expect(page.getByText('Loading')).toHaveCount(0);
    expect(await page.locator('main').locator('img, script, iframe, a[href^="javascript"]').count(), path).toBe(0);
  }
  expect(browser.complaints).toEqual([]);

  await session.hook('SessionEnd', JSON.stringify({ session_id: session.id }));
  const { resumeCommand } = await companion.session({ state: 'ended' });
  sandbox.write('../bin/claude', '#!/bin/sh\npwd\n', 0o700);
  expect((await sandbox.run('sh', ['-c', resumeCommand])).stdout).toBe(`${sandbox.path(project)}\n`);
  expect(sandbox.has('ran')).toBe(false);
});

test('the same text, sent as a reply or through a tool, reaches the model and the person as it is', async ({
  companion,
  claude,
  sandbox,
}) => {
  const terminal = await claude.launch();
  await terminal.does(tool('mcp__needsyou__notify_user', { title: CHAT, message: HOSTILE }));
  const { sessionId } = await companion.ask({ kind: 'request', detail: `${CHAT}\n${HOSTILE}` });
  await terminal.shows('Done.');
  await companion.ok('reply', sessionId, `!${HOSTILE}`);
  await expect
    .poll(() => claude.model.transcript())
    .toContain(JSON.stringify(HOSTILE.replace(/\p{Cc}/gu, '')).slice(1, -1));
  expect(sandbox.has('ran')).toBe(false);
});
