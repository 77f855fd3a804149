import { PROGRAM } from './companion.ts';
import { until } from './wait.ts';

/** Starts `needsyou demo`, and resolves to its process and its pairing link. */
export async function startDemo(sandbox) {
  const process = sandbox.spawn('node', [PROGRAM, 'demo', '--no-open']);
  let output = '';
  process.stdout.on('data', (chunk) => {
    output += chunk;
  });
  return { process, url: await until('the demo to start', () => /http\S+/.exec(output)?.[0]) };
}
