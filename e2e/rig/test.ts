import { test as base } from '@playwright/test';
import { RealAgent } from './agent.ts';
import { Browser } from './browser.ts';
import { Companion } from './companion.ts';
import { startTray } from './desktop.ts';
import { PushService } from './push-service.ts';
import { Replay } from './replay.ts';
import { Sandbox } from './sandbox.ts';

export { expect } from '@playwright/test';

/** What `companion.answer` resolves to when the agent has the answer. */
export const DELIVERED = { code: 0, outcome: 'delivered' };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  sandbox: async ({}, use, info) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    for (const [name, gather] of info.status === info.expectedStatus ? [] : sandbox.evidence) {
      const text = await Promise.resolve().then(gather).catch(String);
      console.log(`--- ${name}\n${text.replace(/\n\s*\n/g, '\n').slice(-3000)}`);
    }
    await sandbox.close();
  },
  /** The program, not yet started. */
  needsyou: ({ sandbox }, use) => use(new Companion(sandbox)),
  /** The same, running. */
  companion: async ({ needsyou }, use) => use(await needsyou.start()),
  pushService: async ({ sandbox }, use) => use(await new PushService().start(sandbox)),
  tray: async ({ sandbox }, use) => use(await startTray(sandbox)),
  /** The whole of Chromium. Its headless shell takes a third less CPU, but shows no notifications. */
  notifies: [true, { option: true }],
  /** Launches a browser. */
  browse: ({ sandbox, notifies }, use) => use((options) => new Browser().launch(sandbox, { notifies, ...options })),
  /** Starts a session of recorded events. */
  replay: ({ sandbox }, use) => use((project, env) => new Replay(sandbox, project, env)),
  claude: ({ sandbox, needsyou }, use) => use(new RealAgent(sandbox, needsyou, 'claude')),
  codex: ({ sandbox, needsyou }, use) => use(new RealAgent(sandbox, needsyou, 'codex')),
  /** Any other real CLI, by its recipe's name. */
  agent: ({ sandbox, needsyou }, use) => use((name) => new RealAgent(sandbox, needsyou, name)),
});
