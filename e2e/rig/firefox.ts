import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';
import { certificateOf } from './tls.ts';
import { listen, until } from './wait.ts';

/** Mozilla's push service, as far as Firefox needs it. It only passes ciphertext on: Firefox has the keys. */
export async function startAutopush(sandbox) {
  let browser;
  const tell = (message) => browser.send(JSON.stringify(message));
  const forward = async (request, response) => {
    const data = (await buffer(request)).toString('base64url');
    const headers = { encoding: request.headers['content-encoding'] };
    tell({ messageType: 'notification', channelID: request.url.slice(1), version: randomUUID(), data, headers });
    response.writeHead(201).end();
  };
  const host = `127.0.0.1:${await listen(
    createServer(certificateOf(sandbox), (...exchange) => void forward(...exchange)),
    sandbox,
  )}`;

  const server = createPlainServer();
  new WebSocketServer({ server }).on('connection', (socket) => {
    browser = socket.on('message', (text) => {
      const { messageType, channelID, uaid } = JSON.parse(text);
      const particulars = {
        hello: { uaid: uaid || randomUUID().replaceAll('-', ''), use_webpush: true },
        register: { pushEndpoint: `https://${host}/${channelID}` },
        unregister: {},
      }[messageType];
      if (particulars) tell({ messageType, channelID, status: 200, ...particulars });
    });
  });
  return { host, socketUrl: `ws://127.0.0.1:${await listen(server, sandbox)}/` };
}

/** A real Firefox in which `origin` may already show notifications. Resolves to a function that sends it a WebDriver BiDi command. */
export async function launchFirefox(sandbox, { origin, socketUrl }) {
  const grants = sandbox.write('firefox/grants', `origin\tdesktop-notification\t1\t${origin}\n`);
  const preferences = {
    'permissions.manager.defaultsUrl': `file://${grants}`,
    'dom.push.serverURL': socketUrl,
    'dom.push.connection.enabled': true,
    'dom.push.testing.allowInsecureServerURL': true,
    'dom.serviceWorkers.idle_timeout': 500,
    'remote.prefs.recommended': false,
    // With loopback alone it would take itself to be offline, and its own traffic has to stay there too.
    'network.manage-offline-status': false,
    'network.dns.forceResolve': '127.0.0.1',
    'browser.aboutwelcome.enabled': false,
    'termsofuse.bypassNotification': true,
    'datareporting.policy.dataSubmissionEnabled': false,
  };
  sandbox.write(
    'firefox/user.js',
    Object.entries(preferences)
      .map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
      .join(''),
  );
  const firefox = sandbox.spawn('firefox-esr', [
    '--headless',
    '--no-remote',
    '--remote-debugging-port=0',
    '--profile',
    sandbox.path('firefox'),
  ]);
  let output = '';
  firefox.stderr.on('data', (chunk) => {
    output += chunk;
  });
  const socket = new WebSocket(
    `${await until('Firefox to start', () => /ws:\/\/\S+/.exec(output)?.[0], 60_000)}/session`,
  );
  await once(
    socket.on('error', () => undefined),
    'open',
  );
  const send = async (method, params) => {
    socket.send(JSON.stringify({ id: 1, method, params }));
    return JSON.parse((await once(socket, 'message'))[0]).result;
  };
  await send('session.new', { capabilities: {} });
  return send;
}
