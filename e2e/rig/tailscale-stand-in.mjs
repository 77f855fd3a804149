#!/usr/bin/env node
// Stands in for the tailscale program. Its state is ~/tailscale.json, and like the real one it overwrites unasked.
import { readFileSync, writeFileSync } from 'node:fs';

const file = `${process.env.HOME}/tailscale.json`;
const state = JSON.parse(readFileSync(file, 'utf8'));
const args = process.argv.slice(2);
const command = args.join(' ');
const port = /--https=(\d+)/.exec(command)?.[1];
const address = `${state.host}:${port}`;

function finish(code, text) {
  writeFileSync(file, JSON.stringify({ ...state, calls: [...state.calls, command] }));
  (code === 0 ? console.log : console.error)(typeof text === 'string' ? text : JSON.stringify(text));
  process.exit(code);
}

if (command === 'status --json') {
  finish(0, {
    BackendState: state.backend,
    CertDomains: state.https ? [state.host] : null,
    Self: { DNSName: `${state.host}.` },
  });
}
if (command === 'serve status --json') finish(0, state.serve);
if (args[0] !== 'serve' || !port) finish(1, `unknown command: ${command}`);
if (!state.operator)
  finish(
    1,
    "sending serve config: Access denied: serve config denied\nUse 'sudo tailscale set --operator=$USER' once.",
  );
if (!state.serveEnabled)
  finish(0, 'Serve is not enabled on your tailnet.\n\n   https://login.tailscale.com/f/serve?node=n1\n');
if (args.at(-1) === 'off') {
  delete state.serve.Web?.[address]?.Handlers['/'];
  if (Object.keys(state.serve.Web?.[address]?.Handlers ?? {}).length === 0) {
    delete state.serve.Web?.[address];
    delete state.serve.TCP?.[port];
  }
  finish(0, '');
}
state.serve.TCP = { ...state.serve.TCP, [port]: { HTTPS: true } };
state.serve.Web = {
  ...state.serve.Web,
  [address]: { Handlers: { ...state.serve.Web?.[address]?.Handlers, '/': { Proxy: args.at(-1) } } },
};
finish(0, 'Serve started and running in the background.');
