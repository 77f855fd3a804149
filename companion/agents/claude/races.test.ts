import { describe, expect, test, vi } from 'vitest';
import { AGREEING, DIFFERING, EVERY_PAIR, faultsInRaces, playing, withAdapter } from '../kit/testing/race.ts';
import { claude } from './index.ts';
import { ClaudeDouble } from './testing/double.ts';

const play = playing(claude);
const command = (stage) => new ClaudeDouble(stage).ask();
const question = (stage) => new ClaudeDouble(stage).ask('AskUserQuestion');
const CHOICES = [['Postgres', 'SQLite']];

describe('the desk races the phone', () => {
  test.each([0, 30])('answers that agree are reported truly, with the registry %i ms behind', async (lag) => {
    const open = (stage) => new ClaudeDouble(stage).ask('Bash', lag);
    expect(await faultsInRaces(claude, open, AGREEING)).toEqual([]);
  });

  test.each(['all', 'results', 'nothing'])('answers that differ are too, where it records %s', async (records) => {
    const open = (stage) => new ClaudeDouble(stage, { records }).ask();
    // With no transcript, a denial that the desk may have raced is not confirmed.
    const pairs = records === 'nothing' ? [['deny', 'approve']] : DIFFERING;
    expect(await faultsInRaces(claude, open, pairs)).toEqual([]);
  });

  test('a choice that the model did not get is not reported as delivered', async () => {
    expect(await faultsInRaces(claude, question, CHOICES)).toEqual([]);
  });

  test('a plain Yes at the desk is not taken for Always, nor one way to approve a plan for the other', async () => {
    expect(await faultsInRaces(claude, command, [['approve', 'always']])).toEqual([]);
    const plan = (stage) => new ClaudeDouble(stage).ask('ExitPlanMode');
    const pairs = [
      ['approve', 'accept-edits'],
      ['accept-edits', 'approve'],
    ];
    expect(await faultsInRaces(claude, plan, pairs)).toEqual([]);
  });

  test('once its hook has gone, a prompt is answered by keystroke, and truly', async () => {
    const open = async (stage) => {
      const cli = await command(stage);
      cli.killHook();
      await stage.world.wait(1);
      return cli;
    };
    expect(await faultsInRaces(claude, open, EVERY_PAIR)).toEqual([]);
  });
});

test.for(EVERY_PAIR)(
  'the desk’s %s lands while the key for %s is on its way: the outcome is still true',
  ([desk, phone]) =>
    withAdapter(claude, async (stage) => {
      const cli = await command(stage);
      cli.killHook();
      await stage.world.wait(1);
      const onKey = cli.onKey.bind(cli);
      cli.onKey = (key) => {
        cli.answerAtDesk(desk);
        onKey(key);
      };
      const { outcome } = await stage.answer(stage.prompts()[0], phone);
      expect(outcome).toBe(desk === phone ? 'delivered' : 'already-answered');
      expect(cli.decisions).toEqual([{ by: 'desk', answer: desk }]);
    }),
);

test(
  'a held prompt is answered after a restart',
  play(async (stage) => {
    const cli = await command(stage);
    await stage.world.restart(1);
    cli.waitOn(cli.hold);
    expect(await stage.answer(stage.prompts()[0], 'approve')).toMatchObject({ outcome: 'delivered' });
    expect(cli.decisions).toEqual([{ by: 'phone', answer: 'approve' }]);
  }),
);

test(
  'a suspended session is refused an answer, which does not run when it resumes',
  play(async (stage) => {
    const cli = await command(stage);
    cli.onResume = [];
    const refusal = { outcome: 'not-answerable', message: expect.stringContaining('suspended') };
    expect(await stage.answer(stage.prompts()[0], 'approve')).toMatchObject(refusal);
    expect(await stage.reply('Ship it')).toMatchObject(refusal);
    for (const resume of cli.onResume) resume();
    expect([cli.decisions, cli.queued]).toEqual([[], []]);
    cli.onResume = undefined;
    expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual({ outcome: 'delivered' });
  }),
);

test(
  'a key waits until a dialog that was just drawn will take it',
  play(async (stage) => {
    const cli = await command(stage);
    cli.killHook();
    await stage.world.wait(1);
    cli.drawnAt = Date.now();
    expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual({ outcome: 'delivered' });
    expect(cli.decisions).toEqual([{ by: 'phone', answer: 'approve' }]);
  }),
);

test(
  'a prompt that is heard of only after its turn has ended does not stay open',
  play(async (stage) => {
    const cli = await command(stage);
    cli.answerAtDesk('approve');
    await stage.world.wait(5);
    cli.fire('PermissionRequest.Bash', { tool_input: { command: 'touch late.txt' } });
    await stage.world.wait(10);
    expect(stage.prompts()).toEqual([]);
    expect(stage.session().state).toBe('waiting');
  }),
);

describe('one conversation in two terminals', () => {
  const twice = async (stage) => {
    await command(stage);
    const second = new ClaudeDouble(stage);
    await stage.world.wait(5);
    return second;
  };

  test(
    'the first keeps its prompt',
    play(async (stage) => {
      await twice(stage);
      expect(stage.prompts()).toHaveLength(1);
    }),
  );

  test(
    'each answer goes to its own process, though both want the same command',
    play(async (stage) => {
      const first = await command(stage);
      const [forFirst] = stage.prompts();
      const second = await command(stage);
      const forSecond = stage.prompts().find(({ id }) => id !== forFirst.id);
      expect(await stage.answer(forSecond, 'approve')).toEqual({ outcome: 'delivered' });
      await stage.world.wait(5);
      expect(await stage.answer(forFirst, 'deny')).toEqual({ outcome: 'delivered' });
      expect([first, second].map(({ decisions }) => decisions.map(({ answer }) => answer))).toEqual([
        ['deny'],
        ['approve'],
      ]);
    }),
  );

  test(
    'the result that the second makes up for the first’s call is not taken for an answer at the desk',
    play(async (stage) => {
      const first = await command(stage);
      const content = [{ type: 'tool_result', tool_use_id: first.call.id, is_error: true, content: '[Interrupted]' }];
      new ClaudeDouble(stage).record({ type: 'user', message: { content }, toolCallEnded: 'end_unknown' });
      await stage.world.wait(0.5);
      expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual({ outcome: 'delivered' });
    }),
  );

  test(
    'quitting the second leaves the first listed',
    play(async (stage) => {
      (await twice(stage)).quit();
      await stage.world.wait(5);
      expect(stage.world.engine.status().sessions.filter(({ state }) => state !== 'ended')).toHaveLength(1);
    }),
  );
});

describe('a companion that stalls', () => {
  /** Opens a prompt, and gives the means to let its script come for the answer. */
  async function beforeItsScriptWaits(stage) {
    const cli = new ClaudeDouble(stage, { inTmux: false });
    const waitOn = cli.waitOn.bind(cli);
    cli.waitOn = (hold) => Object.assign(cli, { hold });
    await cli.ask();
    return () => waitOn(cli.hold);
  }

  test(
    'keeps the hold of a script that came meanwhile',
    play(async (stage) => {
      const comes = await beforeItsScriptWaits(stage);
      vi.setSystemTime(Date.now() + 30_000);
      await stage.world.wait(2);
      comes();
      expect(await stage.answer(stage.prompts()[0], 'approve')).toEqual({ outcome: 'delivered' });
    }),
  );

  test(
    'still gives up a script that never comes',
    play(async (stage) => {
      await beforeItsScriptWaits(stage);
      await stage.world.wait(6);
      expect(stage.prompts()).toMatchObject([{ answerable: false }]);
    }),
  );

  test(
    'counts auto mode’s two minutes from when the dialog showed',
    play(async (stage) => {
      const cli = new ClaudeDouble(stage, { inTmux: false });
      const fire = (more) => cli.fire('PermissionRequest.Bash', { permission_mode: 'auto', ...more });
      for (const tool_use_id of ['first', 'second']) {
        await stage.world.wait(1);
        fire({ hook_event_name: 'PermissionDenied', tool_use_id });
      }
      await stage.world.wait(1);
      cli.unheard = [];
      const raisedAt = Date.now();
      fire();
      await stage.world.wait(40);
      cli.setStatus('waiting');
      for (const hear of cli.unheard) hear();
      await stage.world.wait(1);
      const { expiresAt } = stage.prompts().find(({ kind }) => kind === 'permission');
      expect(Math.ceil((expiresAt - raisedAt) / 1000)).toBe(120);
    }),
  );

  test.for(['approve', 'deny'])('does not ask about a prompt that the desk has met with %s', (answer) =>
    withAdapter(claude, async (stage) => {
      const cli = new ClaudeDouble(stage, { inTmux: false, runsFor: 60_000 });
      await stage.world.wait(1);
      cli.unheard = [];
      await cli.ask();
      cli.answerAtDesk(answer);
      await stage.world.wait(3);
      // The same command again, which is the one that waits.
      await cli.ask();
      await stage.world.wait(3);
      for (const hear of cli.unheard) hear();
      await stage.world.wait(1);
      expect(stage.prompts()).toMatchObject([{ kind: 'permission', detail: 'touch one.txt' }]);
    }),
  );
});
