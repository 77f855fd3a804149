import { api, errorText, readToken, refusalOf, saveToken } from './api.ts';
import { connect, disconnect } from './connection.ts';
import { deviceName, isPhone } from './platform.ts';

/** Takes a code, or a whole pairing link. */
export async function pair(typed: string): Promise<void> {
  const code = typed.replace(/^.*#pair=/s, '');
  const { token } = await api.pair.redeem.mutate({ code, name: deviceName(), kind: isPhone ? 'phone' : 'desktop' });
  await saveToken(token);
  void navigator.storage?.persist?.();
  connect();
}

async function isStillPaired(): Promise<boolean> {
  return api.push.key.query().then(
    () => true,
    (error: unknown) => refusalOf(error) !== 'not-paired',
  );
}

/** Connects, pairing first if the link has a code and this browser needs one. */
export async function enter(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('pair');
  if (code) history.replaceState(null, '', location.pathname);
  if ((await readToken()) && (!code || (await isStillPaired()))) connect();
  else if (code) await pair(code).catch((error: unknown) => disconnect(errorText(error)));
  else disconnect();
}
