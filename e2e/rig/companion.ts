import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect } from '@playwright/test';
import { WebSocket } from 'ws';
import { REPOSITORY } from './sandbox.ts';
import { certificateOf } from './tls.ts';
import { until } from './wait.ts';

export const PROGRAM = join(REPOSITORY, 'dist/companion/needsyou.cjs');

/** The built program, run as a user would run it. */
export class Companion {
  output = '';
  port = 0;
  node = process.execPath;
  program = PROGRAM;

  constructor(sandbox) {
    this.sandbox = sandbox;
    this.socket = sandbox.path('.needsyou/companion.sock');
    sandbox.evidence.set('companion output', () => this.output);
    sandbox.evidence.set('status', async () => JSON.stringify(await this.status(), null, 1));
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** A restart keeps the port. */
  async start(args = ['--no-tailscale'], env = {}) {
    const from = this.output.length;
    const trusting = { NODE_EXTRA_CA_CERTS: certificateOf(this.sandbox).path, ...env };
    this.process = this.sandbox.spawn(
      this.node,
      [this.program, 'start', '--port', String(this.port), '--title-hostname', 'studio', ...args],
      { env: trusting },
    );
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on('data', (chunk) => {
        this.output += chunk;
      });
    }
    const started = () => /On your phone|A phone needs/.test(this.output.slice(from));
    await until('the companion to start', () => started() || this.process.exitCode !== null);
    expect(started(), this.output).toBe(true);
    this.port = Number(/127\.0\.0\.1:(\d+)/.exec(this.output.slice(from))[1]);
    return this;
  }

  async kill() {
    this.process.kill('SIGKILL');
    await once(this.process, 'exit');
  }

  /** Runs a command, and resolves to `{ code, stdout, stderr }`. */
  run(args, options?) {
    return this.sandbox.run(this.node, [this.program, ...args], options);
  }

  /** Runs a command that has to succeed, and resolves to what it printed. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.run(args);
    expect(code, `needsyou ${args.join(' ')}: ${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  /** `needsyou answer`, resolving to its outcome and exit code. */
  async answer(ask, ...args) {
    const { code, stdout, stderr } = await this.run(['answer', ask.id, ...args, '--json']);
    return { code, ...(stdout ? JSON.parse(stdout) : { stderr }) };
  }

  /** One API call over the socket. It spares a test that polls a process for each look. */
  async call(method, path, input?) {
    const text = input === undefined ? undefined : JSON.stringify(input);
    const query = method === 'GET' && text ? `?input=${encodeURIComponent(text)}` : '';
    const options = {
      socketPath: this.socket,
      method,
      path: `/trpc/${path}${query}`,
      headers: { 'content-type': 'application/json' },
      agent: false,
      signal: AbortSignal.timeout(30_000),
    };
    const [response] = await once(request(options).end(method === 'GET' ? undefined : text), 'response');
    const { result, error } = await json(response);
    if (error) throw new Error(error.message);
    return result.data;
  }

  status() {
    return this.call('GET', 'status');
  }

  configure(settings) {
    return this.call('POST', 'settings.update', settings);
  }

  why(ask) {
    return this.call('GET', 'alerts.why', { id: ask.id });
  }

  /** Waits for an open ask with these fields. */
  ask(fields = {}, ms?) {
    return until(
      `an ask like ${JSON.stringify(fields)}`,
      async () => (await this.status()).asks.find(having(fields)),
      ms,
    );
  }

  /** Waits for a session with these fields. */
  session(fields = {}, ms?) {
    return until(
      `a session like ${JSON.stringify(fields)}`,
      async () => (await this.status()).sessions.find(having(fields)),
      ms,
    );
  }

  /** Waits for an ask to close, and resolves to how it did. */
  closed(ask, ms?) {
    return until('the ask to close', async () => (await this.call('GET', 'ask.get', { id: ask.id })).ask.closed, ms);
  }

  /** Pairs a device with no browser behind it, and resolves to its token. */
  async pairDevice(name = 'Pixel', kind = 'phone') {
    const { code } = await this.call('POST', 'pair.issue', {});
    return (await this.post('pair.redeem', { code, name, kind })).data.token;
  }

  /** One API mutation over the web port. */
  async post(path, input, token?, headers = {}) {
    const all = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const response = await fetch(`${this.url}/trpc/${path}`, {
      method: 'POST',
      headers: all,
      body: JSON.stringify(input),
    });
    const text = await response.text();
    return { status: response.status, text, data: response.ok ? JSON.parse(text).result.data : undefined };
  }

  /** The live subscription, as the app opens it: its `messages` so far, and the code that it is `closed` with. */
  subscribe(token, onMessage = () => undefined) {
    const socket = new WebSocket(`ws://127.0.0.1:${this.port}/trpc?connectionParams=1`);
    const messages = [];
    socket
      .on('error', () => undefined)
      .on('open', () => {
        socket.send(JSON.stringify({ method: 'connectionParams', data: { token } }));
        socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path: 'live' } }));
      });
    socket.on('message', (data: Buffer) => {
      if (String(data) === 'PING') return socket.send('PONG');
      const message = JSON.parse(data).result?.data;
      return message && onMessage(message, messages.push(message));
    });
    return { socket, messages, closed: new Promise((done) => socket.on('close', done)) };
  }

  hookProcesses() {
    return this.sandbox.processes().filter(({ command }) => /needsyou-hook|companion\.sock/.test(command));
  }
}

const having = (fields) => (item) =>
  Object.entries(fields).every(([key, wanted]) =>
    wanted instanceof RegExp ? wanted.test(item[key] ?? '') : item[key] === wanted,
  );
