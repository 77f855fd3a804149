import { AnthropicModel } from '../models/anthropic.ts';
import { pinned } from './sandbox.ts';
import { Terminal } from './terminal.ts';

const DUMMY_KEY = 'dummy-key-for-a-scripted-model';

export function installClaude(sandbox) {
  sandbox.link('claude', pinned(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`));
}

/** The real Claude Code, past its first-run questions, wired by `needsyou setup`, and talking to a scripted model. */
export class Claude {
  constructor(sandbox, companion) {
    Object.assign(this, { sandbox, companion });
  }

  async prepare({ settings = {}, state = {}, folders = [this.sandbox.project] } = {}) {
    const { sandbox } = this;
    installClaude(sandbox);
    sandbox.write('.claude/settings.json', settings);
    sandbox.write('.claude.json', {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      hasResetAutoModeOptInForDefaultOffer: true,
      customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
      projects: Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
      ...state,
    });
    await this.companion.ok('setup', '--yes', '--agents', 'claude', '--no-service', '--no-tailscale');
    this.model = await new AnthropicModel().start(sandbox);
    this.env = {
      ANTHROPIC_BASE_URL: this.model.url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      DISABLE_AUTOUPDATER: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_TMPDIR: sandbox.env.TMPDIR,
    };
    return this;
  }

  /** Resolves to its terminal, whose `does(...steps)` submits a prompt that has the model take those steps. */
  async launch({ mode = 'manual', args = [], env = {}, ...options } = {}) {
    if (!this.model) await this.prepare();
    const terminal = new Terminal(this.sandbox, ['claude', '--permission-mode', mode, ...args], {
      ...options,
      env: { ...this.env, ...env },
    });
    await terminal.shows(/for shortcuts|mode on|edits on/, 60_000);
    return Object.assign(terminal, { does: (...steps) => terminal.submit(this.model.script(...steps)) });
  }
}
