import { createECDH, randomBytes, verify } from 'node:crypto';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import ece from 'http_ece';
import { certificateOf } from './tls.ts';
import { listen } from './wait.ts';

function isSignedBy(header = '') {
  const [, signed, signature, key] = /^vapid t=([^.]+\.[^.]+)\.(\S+), k=(\S+)$/.exec(header) ?? [];
  const point = Buffer.from(key ?? '', 'base64url');
  const jwk = { kty: 'EC', crv: 'P-256', x: point.toString('base64url', 1, 33), y: point.toString('base64url', 33) };
  return (
    signed &&
    verify(
      'sha256',
      Buffer.from(signed),
      { key: jwk, format: 'jwk', dsaEncoding: 'ieee-p1363' },
      Buffer.from(signature, 'base64url'),
    ) &&
    key
  );
}

/** Stands in for a push service over HTTPS. It checks VAPID and the size limit, and decrypts as a browser would. */
export class PushService {
  inboxes = [];

  async start(sandbox) {
    const server = createServer(certificateOf(sandbox), (request, response) => void this.handle(request, response));
    this.host = `127.0.0.1:${await listen(server, sandbox)}`;
    return this;
  }

  /** An inbox has the `subscription`, the `pushes` it got, and `refusals` to give first: lists of status and headers. */
  newInbox(deliver = () => undefined) {
    const [curve, secret] = [createECDH('prime256v1'), randomBytes(16)];
    const keys = { p256dh: curve.generateKeys('base64url'), auth: secret.toString('base64url') };
    const inbox = {
      subscription: { endpoint: `https://${this.host}/${this.inboxes.length}`, keys },
      curve,
      secret,
      deliver,
      pushes: [],
      refusals: [],
    };
    inbox.alerts = () => inbox.pushes.filter(({ data }) => data.purpose === 'alert');
    this.inboxes.push(inbox);
    return inbox;
  }

  /** A paired phone with no browser behind it. */
  async newPhone(companion, name = 'Pixel') {
    const inbox = this.newInbox();
    await companion.configure({ pushHosts: [this.host] });
    inbox.token = await companion.pairDevice(name);
    await companion.post('push.subscribe', inbox.subscription, inbox.token);
    return inbox;
  }

  async handle(request, response) {
    const inbox = this.inboxes[request.url.slice(1)];
    const body = await buffer(request);
    const key = isSignedBy(request.headers.authorization);
    if (!key || (inbox.serverKey && inbox.serverKey !== key)) return response.writeHead(403).end();
    if (body.length > 4096) return response.writeHead(413).end();
    if (inbox.refusals.length > 0) return response.writeHead(...inbox.refusals.shift()).end();
    const text = ece
      .decrypt(body, { version: 'aes128gcm', privateKey: inbox.curve, authSecret: inbox.secret })
      .toString();
    inbox.pushes.push({ ...JSON.parse(text).notification, headers: request.headers });
    await Promise.resolve(inbox.deliver(text)).catch(() => undefined);
    return response.writeHead(201).end();
  }
}
