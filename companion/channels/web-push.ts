import { createECDH } from 'node:crypto';
import { Refusal } from '../../shared/errors.ts';
import type { PushPayload } from '../../shared/push.ts';
import type { Settings } from '../../shared/settings.ts';
import type { SendResult } from '../core/channel.ts';
import type { DeviceBook, DeviceRecord, PushSubscription } from '../core/devices.ts';
import { exchange, failureOf, resultOf } from './http.ts';

const PUSH_SERVICES =
  /^(fcm\.googleapis\.com|jmt\d+\.google\.com|.+\.(push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com))$/;
/** Apple refuses a subject that is not a real https address. */
const FALLBACK_SUBJECT = 'https://www.w3.org/TR/push-api/';
const DEFAULT_TTL_SECONDS = 60 * 60;

export interface VapidKeys {
  publicKey: string;
  privateKey: string;
}

export function newVapidKeys(): VapidKeys {
  const curve = createECDH('prime256v1');
  const publicKey = curve.generateKeys('base64url');
  return {
    publicKey,
    privateKey: Buffer.from(curve.getPrivateKey('hex').padStart(64, '0'), 'hex').toString('base64url'),
  };
}

/** A device chooses its endpoint, so without this it could have the companion post anywhere. */
export function checkSubscription({ endpoint, keys }: PushSubscription, { pushHosts }: Settings): void {
  const url = URL.parse(endpoint);
  if (url?.protocol !== 'https:' || url.username)
    throw new Refusal('bad-input', 'A push endpoint has to be an https address.');
  const added = pushHosts.some((host) => [url.host, url.hostname].includes(host.toLowerCase()));
  if (!added && !PUSH_SERVICES.test(url.host)) {
    throw new Refusal(
      'bad-input',
      `${url.host} is not a known push service. If you trust it, run: needsyou config pushHosts ${url.host}`,
    );
  }
  if (Buffer.from(keys.p256dh, 'base64url').length !== 65 || Buffer.from(keys.auth, 'base64url').length < 16) {
    throw new Refusal('bad-input', 'The subscription’s keys are not valid.');
  }
}

export const isApple = ({ subscription }: DeviceRecord): boolean =>
  /^https:\/\/[^/]+\.push\.apple\.com\//.test(subscription?.endpoint ?? '');

interface Needs {
  keys: VapidKeys;
  devices: DeviceBook;
  settings(): Settings;
}

/** Encrypts a payload, hands it to a device's push service, and notes on the device how that went. */
export class WebPush {
  private readonly needs: Needs;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  async send(device: DeviceRecord, payload: PushPayload, ttl = DEFAULT_TTL_SECONDS): Promise<SendResult> {
    const { devices } = this.needs;
    const { subscription } = device;
    if (!subscription) return { ok: false, text: 'notifications are not enabled on it.' };
    checkSubscription(subscription, this.needs.settings());
    const { data, tag } = payload.notification;
    const { generateRequestDetails } = await import('web-push');
    const { headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), {
      vapidDetails: {
        ...this.needs.keys,
        subject:
          device.origin.startsWith('https://') && !device.origin.includes('localhost')
            ? device.origin
            : FALLBACK_SUBJECT,
      },
      TTL: ttl,
      // Android's Doze holds back anything less by minutes.
      urgency: data.sticky ? 'high' : 'normal',
      // A withdrawal then replaces its alert at the service, if the phone has not fetched that yet.
      topic: isApple(device) ? undefined : tag,
    });

    let expired = false;
    const result = await exchange({ url: new URL(subscription.endpoint), headers, body: body ?? undefined }).then(
      (reply): SendResult => {
        expired = reply.status === 404 || reply.status === 410;
        return expired
          ? { ok: false, text: 'its subscription has expired. Open the app on it to renew that.' }
          : resultOf(reply, reply.body);
      },
      failureOf,
    );
    if (expired && devices.get(device.id)?.subscription?.endpoint === subscription.endpoint)
      devices.update(device.id, { subscription: undefined });
    if (data.purpose !== 'withdrawal' || !result.ok)
      devices.update(device.id, { lastDelivery: { at: Date.now(), ok: result.ok, text: result.text } });
    return result;
  }
}
