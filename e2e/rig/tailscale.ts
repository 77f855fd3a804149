import { request } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { fileURLToPath } from 'node:url';
import { certificateOf, TAILNET_HOST } from './tls.ts';
import { listen } from './wait.ts';

/** A stand-in `tailscale` on the PATH, and a real TLS proxy that does what its serve config says. */
export class Tailscale {
  /** While false, connections to the proxy are cut, as they are with the VPN off. */
  reachable = true;
  sockets = new Set();

  constructor(sandbox, state = {}) {
    this.sandbox = sandbox;
    sandbox.link('tailscale', fileURLToPath(new URL('tailscale-stand-in.mjs', import.meta.url)));
    sandbox.write('tailscale.json', {
      host: TAILNET_HOST,
      backend: 'Running',
      https: true,
      operator: true,
      serveEnabled: true,
      serve: {},
      calls: [],
      ...state,
    });
  }

  get state() {
    return JSON.parse(this.sandbox.read('tailscale.json'));
  }

  change(changes) {
    this.sandbox.write('tailscale.json', { ...this.state, ...changes });
  }

  /** Resolves to the loopback port that stands for the tailnet's port 443. */
  async startProxy() {
    const backend = () => new URL(this.state.serve.Web[`${TAILNET_HOST}:443`].Handlers['/'].Proxy);
    const forwarded = ({ headers }) => ({
      ...headers,
      'x-forwarded-host': headers.host,
      'x-forwarded-proto': 'https',
      'x-forwarded-for': '100.64.0.9',
      'tailscale-user-login': 'dev@example.com',
    });
    const server = createServer(certificateOf(this.sandbox), (incoming, outgoing) => {
      const onward = request(
        backend(),
        { method: incoming.method, path: incoming.url, headers: forwarded(incoming) },
        (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(onward.on('error', () => outgoing.writeHead(502).end()));
    });
    server.on('upgrade', (incoming, socket) => {
      const head = Object.entries(forwarded(incoming)).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      const onward = connect(Number(backend().port), '127.0.0.1');
      onward.write(`GET ${incoming.url} HTTP/1.1\r\n${head.join('')}\r\n`);
      socket
        .on('error', () => onward.destroy())
        .pipe(onward.on('error', () => socket.destroy()))
        .pipe(socket);
      this.tunnels = [...(this.tunnels ?? []), [socket, onward]];
    });
    server.on('connection', (socket) => (this.reachable ? this.sockets.add(socket) : socket.destroy()));
    this.sandbox.onClose(() => this.cut());
    this.port = await listen(server, this.sandbox);
    return this.port;
  }

  cut() {
    this.reachable = false;
    for (const socket of this.sockets) socket.destroy();
  }

  /** Leaves the open WebSockets half open: both ends stay, and nothing passes. */
  stall() {
    for (const [socket, onward] of this.tunnels.splice(0)) {
      socket.unpipe();
      onward.unpipe();
    }
  }
}
