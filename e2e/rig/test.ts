import { test as base } from '@playwright/test';
import { Claude } from './claude.ts';
import { Companion } from './companion.ts';
import { Sandbox } from './sandbox.ts';

export { expect } from '@playwright/test';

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
  claude: ({ sandbox, needsyou }, use) => use(new Claude(sandbox, needsyou)),
});
