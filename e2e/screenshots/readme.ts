import { join } from 'node:path';
import { ANDROID, DESKTOP } from '../rig/browser.ts';
import { startDemo } from '../rig/demo.ts';
import { REPOSITORY } from '../rig/sandbox.ts';
import { expect, test } from '../rig/test.ts';

const PICTURES = {
  phone: { device: { ...ANDROID, viewport: { width: 390, height: 720 } }, colorScheme: 'dark' },
  desktop: { device: { ...DESKTOP, viewport: { width: 1100, height: 720 } }, colorScheme: 'light' },
};

for (const [name, options] of Object.entries(PICTURES)) {
  test(name, async ({ sandbox, browse }) => {
    const browser = await browse({ ...options, deviceScaleFactor: 2, reducedMotion: 'reduce' });
    const page = await browser.open((await startDemo(sandbox)).url);
    await expect(page.getByRole('button', { name: 'Approve' }).first()).toBeEnabled();
    await page.screenshot({ path: join(REPOSITORY, `docs/${name}.png`) });
  });
}
