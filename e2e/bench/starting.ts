import { once } from 'node:events';
import { get } from 'node:http';
import { PROGRAM } from '../rig/companion.ts';
import { sleep } from '../rig/wait.ts';
import { end, timed } from './measure.ts';

export const spawnCompanion = (sandbox, port, env = {}) =>
  sandbox.spawn('node', [PROGRAM, 'start', '--no-tailscale', '--port', String(port)], { env });

export async function firstResponse(port) {
  for (;;) {
    const [response] = await once(get({ host: '127.0.0.1', port, agent: false }), 'response').catch(() => []);
    if (response) return response.resume();
    await sleep(2);
  }
}

/** From the spawn until the port has answered a GET. */
export async function timeToAnswer(port, spawn) {
  let child;
  const ms = await timed(() => {
    child = spawn();
    return firstResponse(port);
  });
  await sleep(300);
  await end(child);
  return ms;
}
