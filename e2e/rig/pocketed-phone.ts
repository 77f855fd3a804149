import { Tailscale } from './tailscale.ts';
import { expect } from './test.ts';

/** A phone that has paired over the tailnet, enabled notifications, and closed the app. */
export async function pocketedPhone({ sandbox, needsyou, browse, pushService }) {
  const tailscale = new Tailscale(sandbox);
  const companion = await needsyou.start([]);
  await companion.ok('config', 'nativeBanners', 'off');
  await companion.ok('away', 'on');
  const phone = await browse({ tailnetPort: await tailscale.startProxy() });
  const page = await phone.pair(companion);
  expect(page.url()).toBe('https://box.tail1234.ts.net/');
  const inbox = await phone.enablePush(companion, pushService);
  await page.close();
  await phone.stopWorker();
  return { companion, phone, inbox, tailscale };
}
