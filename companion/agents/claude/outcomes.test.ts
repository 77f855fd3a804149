import { describe, expect, test } from 'vitest';
import { playing, withAdapter } from '../kit/testing/race.ts';
import { claude } from './index.ts';
import { defaultConfigFolder } from './registry.ts';
import { ClaudeDouble } from './testing/double.ts';

const play = playing(claude);
const sessionOf = ({ world }) => world.engine.status().sessions[0];
const lastAnswerTo = ({ world }, { id }) => world.engine.sessions.ask(id).ask.lastAnswer;
const NOT_CONFIRMED = { outcome: 'failed', unconfirmed: true };

describe('a command that runs for a minute', () => {
  const answered = async (stage, answer, records, deskInUse) => {
    const cli = await new ClaudeDouble(stage, { runsFor: 60_000, records }).ask();
    cli.typedAt = deskInUse ? Date.now() : Date.now() - 1000;
    const [ask] = stage.prompts();
    return { cli, ask, outcome: await stage.answer(ask, answer) };
  };

  test.each([
    ['approve', 'all', true],
    ['approve', 'results', true],
    ['approve', 'nothing', false],
    ['always', 'all', false],
  ])('%s is confirmed while it runs, where it records %s and the desk in use is %s', (answer, records, inUse) =>
    withAdapter(claude, async (stage) => {
      expect((await answered(stage, answer, records, inUse)).outcome).toEqual({ outcome: 'delivered' });
    }),
  );

  test.each([
    ['always', 'all'],
    ['approve', 'nothing'],
  ])('%s, where it records %s and the desk is in use, is confirmed only when it ends', (answer, records) =>
    withAdapter(claude, async (stage) => {
      const { ask, outcome } = await answered(stage, answer, records, true);
      expect(outcome).toMatchObject(NOT_CONFIRMED);
      await stage.world.wait(65);
      expect(lastAnswerTo(stage, ask)).toMatchObject({ outcome: 'delivered', answer });
    }),
  );

  test.each([false, true])(
    'an Esc that loses the race and stops the command leaves its approval not confirmed, where that is told as a failure: %s',
    (isFailure) =>
      withAdapter(claude, async (stage) => {
        const cli = await new ClaudeDouble(stage, { runsFor: 60_000 }).ask();
        const [ask] = stage.prompts();
        cli.typedAt = Date.now();
        const { id, name, input } = cli.call;
        const failure = {
          tool_use_id: id,
          tool_name: name,
          tool_input: input,
          error: 'Command aborted before execution',
        };
        if (isFailure)
          setTimeout(() => cli.fire('PostToolUse.Bash', { ...failure, hook_event_name: 'PostToolUseFailure' }), 100);
        setTimeout(() => cli.fire('Interrupt.user.permission_denied', { reason: 'stop' }), 300);
        expect(await stage.answer(ask, 'approve')).toMatchObject({
          ...NOT_CONFIRMED,
          message: expect.stringContaining('stopped'),
        });
        await stage.world.wait(10);
        expect(lastAnswerTo(stage, ask)).toMatchObject(NOT_CONFIRMED);
      }),
  );

  test(
    'Always is corrected when the result shows that the desk had said a plain Yes',
    play(async (stage) => {
      const cli = await new ClaudeDouble(stage, { runsFor: 60_000 }).ask();
      const [ask] = stage.prompts();
      setTimeout(() => cli.answerAtDesk('approve'), 1);
      expect(await stage.answer(ask, 'always')).toMatchObject(NOT_CONFIRMED);
      await stage.world.wait(65);
      expect(lastAnswerTo(stage, ask)).toMatchObject({ outcome: 'already-answered', by: 'the terminal' });
    }),
  );
});

test(
  'an answer that leaves its dialog up is not confirmed, and an earlier run of the same command is no evidence',
  play(async (stage) => {
    const cli = await new ClaudeDouble(stage, { runsFor: 50, typedAt: 0 }).ask();
    await stage.answer(stage.prompts()[0], 'approve');
    await cli.ask();
    cli.decide = () => undefined;
    expect(await stage.answer(stage.prompts()[0], 'approve')).toMatchObject(NOT_CONFIRMED);
    expect(stage.prompts()).toHaveLength(1);
  }),
);

test.each([
  ['hook', { outcome: 'already-answered', by: 'another hook' }],
  ['config', { outcome: 'failed', message: 'Claude Code’s own rules turned it down. Not here' }],
])('an approval that the user’s %s overrules is not delivered', (source, outcome) =>
  withAdapter(claude, async (stage) => {
    const cli = await new ClaudeDouble(stage, { typedAt: 0 }).ask();
    setTimeout(() => cli.decide('own', 'deny', source, 'Not here'), 1);
    expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual(outcome);
  }),
);

describe('replies', () => {
  const idle = async (stage, traits?) => {
    const cli = new ClaudeDouble(stage, traits);
    await stage.world.wait(1);
    return cli;
  };
  const working = async (stage, traits?) => {
    const cli = await idle(stage, traits);
    cli.submit('user', 'Go on');
    await stage.world.wait(1);
    return cli;
  };
  const WAYS = [
    [true, 'user'],
    [false, 'peer'],
  ];

  test.each(WAYS)('with tmux %s, one arrives as a %s’s and leaves the draft', (inTmux, as) =>
    withAdapter(claude, async (stage) => {
      const cli = await idle(stage, { inTmux, draft: 'half a thought' });
      const { outcome, queued } = await stage.reply('Ship it');
      expect([outcome, queued, sessionOf(stage).state]).toEqual(['delivered', undefined, 'working']);
      expect([cli.told, cli.draft]).toEqual([[{ as, text: 'Ship it' }], 'half a thought']);
    }),
  );

  test.each(WAYS)('with tmux %s, one that is sent in mid-turn is queued, and then read as a %s’s', (inTmux, as) =>
    withAdapter(claude, async (stage) => {
      const cli = await working(stage, { inTmux });
      expect(await stage.reply('/ship it', true)).toMatchObject({ outcome: 'delivered', queued: true });
      await stage.world.restart(20);
      expect(sessionOf(stage).lastReply.queued).toBe(true);
      cli.endTurn();
      await stage.world.wait(5);
      expect(cli.told.at(-1)).toEqual({ as, text: 'Message: /ship it' });
      const { outcome, queued } = sessionOf(stage).lastReply;
      expect([outcome, queued]).toEqual(['delivered', undefined]);
    }),
  );

  test.each(WAYS)(
    'with tmux %s, those to a working session wait here, and each starts a turn as a %s’s',
    (inTmux, as) =>
      withAdapter(claude, async (stage) => {
        const cli = await working(stage, { inTmux });
        for (const text of ['yes', 'yes']) await stage.reply(text);
        expect([cli.queued, cli.told.length]).toEqual([[], 1]);
        for (const left of [1, 0]) {
          cli.endTurn();
          await stage.world.wait(10);
          expect([sessionOf(stage).queue.length, sessionOf(stage).unread, stage.world.asks()]).toEqual([
            left,
            undefined,
            [],
          ]);
        }
        expect(cli.told.slice(1)).toEqual([
          { as, text: 'yes' },
          { as, text: 'yes' },
        ]);
      }),
  );

  test(
    'one that waits is not sent after an Esc that only the transcript shows',
    play(async (stage) => {
      const cli = await working(stage);
      await stage.reply('Ship it');
      cli.record({ type: 'user', message: { content: [{ type: 'text', text: '[Request interrupted by user]' }] } });
      cli.setStatus('idle');
      await stage.world.wait(10);
      expect([cli.told.length, sessionOf(stage).unread]).toMatchObject([1, [{ problem: 'Its turn was stopped.' }]]);
    }),
  );

  test.each([true, false])('with tmux %s, one that the user’s own hook turns down leaves its ask open', (inTmux) =>
    withAdapter(claude, async (stage) => {
      const cli = await working(stage, { inTmux });
      cli.endTurn();
      await stage.world.wait(1);
      const [ask] = stage.world.asks();
      cli.rejectsPrompts = true;
      const message = 'A hook of your own turned it down: No secrets.';
      expect(await stage.reply('Ship it')).toEqual({ outcome: 'failed', message });
      await stage.world.wait(10);
      expect(stage.world.asks()).toMatchObject([{ id: ask.id }]);
    }),
  );

  test(
    'nor does it start a turn when that hook is quicker than ours, and the desk’s next prompt still does',
    play(async (stage) => {
      const cli = await working(stage);
      cli.endTurn();
      await stage.world.wait(1);
      const [ask] = stage.world.asks();
      Object.assign(cli, { rejectsPrompts: true, unheard: [] });
      expect(await stage.reply('Ship it')).toMatchObject({ outcome: 'failed' });
      await stage.world.wait(1);
      for (const hear of cli.unheard) hear();
      await stage.world.wait(1);
      expect(stage.world.asks()).toMatchObject([{ id: ask.id }]);

      Object.assign(cli, { rejectsPrompts: false, unheard: undefined });
      cli.submit('user', 'Ship it');
      await stage.world.wait(0.25);
      expect([stage.world.asks(), sessionOf(stage).state]).toEqual([[], 'working']);
    }),
  );

  test(
    'a queued one that is turned down when its turn comes is corrected',
    play(async (stage) => {
      const cli = await working(stage, { inTmux: false });
      await stage.reply('Ship it', true);
      cli.rejectsPrompts = true;
      cli.endTurn();
      await stage.world.wait(5);
      expect(sessionOf(stage).lastReply).toMatchObject({
        outcome: 'failed',
        message: expect.stringContaining('turned it down'),
      });
    }),
  );

  test(
    'a queued one that is taken back at the desk is no longer called queued',
    play(async (stage) => {
      const cli = await working(stage);
      await stage.reply('Ship it', true);
      cli.record({ type: 'queue-operation', operation: 'popAll', content: 'Ship it' });
      await stage.world.wait(5);
      expect(sessionOf(stage).lastReply).toMatchObject(NOT_CONFIRMED);
    }),
  );

  test(
    'none is sent as a peer’s where the settings refuse those',
    play(async (stage) => {
      const cli = await idle(stage, { inTmux: false });
      stage.host.write(`${defaultConfigFolder()}/settings.json`, '{"crossSessionInbound": "refuse"}');
      const { outcome, message } = await stage.reply('Ship it');
      expect([outcome, message, cli.told]).toEqual([
        'not-answerable',
        expect.stringContaining('crossSessionInbound'),
        [],
      ]);
    }),
  );

  test(
    'one that Claude Code holds for acceptance is not confirmed until it is accepted',
    play(async (stage) => {
      const cli = await idle(stage, { inTmux: false });
      const content = 'Held peer message — from an unidentified session; preview: «Ship it» — not delivered to Claude';
      cli.submit = () => cli.record({ type: 'system', content });
      expect(await stage.reply('Ship it')).toMatchObject({
        ...NOT_CONFIRMED,
        message: expect.stringContaining('accepted'),
      });
      cli.read('peer', 'Ship it');
      await stage.world.wait(5);
      expect(sessionOf(stage).lastReply.outcome).toBe('delivered');
    }),
  );

  test(
    'with no transcript, one is confirmed by its turn going on',
    play(async (stage) => {
      const cli = await idle(stage, { records: 'nothing' });
      setTimeout(() => cli.endTurn(), 3000);
      expect(await stage.reply('Ship it')).toEqual({ outcome: 'delivered' });
      expect(sessionOf(stage).state).toBe('waiting');
    }),
  );
});

describe('with neither the mod nor a hook after each call', () => {
  test(
    'Approve is confirmed while the desk is in use',
    play(async (stage) => {
      await new ClaudeDouble(stage, { tellsOfCalls: false, typedAt: Date.now() }).ask();
      expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual({ outcome: 'delivered' });
    }),
  );

  test(
    'a prompt that is answered in an editor closes while its command runs',
    play(async (stage) => {
      const traits = { tellsOfCalls: false, hasRegistry: false, runsFor: 60_000 };
      const cli = await new ClaudeDouble(stage, { ...traits, env: { CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' } }).ask();
      await stage.world.wait(5);
      expect(stage.prompts()).toHaveLength(1);
      cli.answerAtDesk('approve');
      await stage.world.wait(5);
      expect(stage.prompts()).toEqual([]);
    }),
  );

  test(
    'a refusal whose call later ran is gone when the turn ends',
    play(async (stage) => {
      const cli = new ClaudeDouble(stage, { tellsOfCalls: false });
      cli.submit('user', 'Go on');
      await stage.world.wait(1);
      for (const command of ['make a', 'make b'])
        cli.fire('PostToolUse.Bash', { hook_event_name: 'PermissionDenied', cwd: '/app', tool_input: { command } });
      await stage.world.wait(1);
      cli.record({ type: 'call-started', toolUseId: 'again', name: 'Bash', input: { command: 'make a' } });
      await stage.world.wait(1);
      cli.fire('Stop', { cwd: '/app' });
      await stage.world.wait(1);
      expect(stage.world.engine.status().asks).toMatchObject([{ kind: 'refusal', detail: 'make b' }]);
    }),
  );
});
