import { launchFirefox, startAutopush } from '../rig/firefox.ts';
import { expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

test('Firefox subscribes, decrypts a push with no page open, and its buttons answer', async ({
  companion,
  sandbox,
  tray,
  replay,
}) => {
  const { host, socketUrl } = await startAutopush(sandbox);
  await companion.configure({ pushHosts: [host], nativeBanners: false });
  const send = await launchFirefox(sandbox, { origin: companion.url, socketUrl });
  const { context } = await send('browsingContext.create', { type: 'tab' });
  await send('browsingContext.navigate', { context, url: JSON.parse(await companion.ok('pair', '--json')).url });
  await until('a subscription', async () => (await companion.call('GET', 'devices.list'))[0]?.push, 60_000);
  await send('browsingContext.close', { context });

  for (const [button, behavior] of [
    ['Approve', 'allow'],
    ['Deny', 'deny'],
  ]) {
    const decision = replay().wantsToRun(`make ✓ ${behavior}`);
    const notification = await tray.find(new RegExp(`Claude wants to run.*make ✓ ${behavior}`, 's'));
    expect(notification.app).toMatch(/firefox/i);
    tray.click(notification, button);
    expect((await decision).decision.behavior).toBe(behavior);
  }
});
