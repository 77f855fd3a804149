import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';

const quantile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
const digits = (value) => Number(value.toPrecision(3));
const spread = (samples, unit) =>
  `median ${digits(quantile(samples, 0.5))} ${unit}, p95 ${digits(quantile(samples, 0.95))} (n=${samples.length})`;

/** Prints a figure, and its floor where it has one. A target is the most that the `ratio`, `median` or `p95` may be. */
export function report(figure, { unit = 'ms', ours, floor, ...target }) {
  const reached = {
    median: quantile(ours, 0.5),
    p95: quantile(ours, 0.95),
    ratio: floor && quantile(ours, 0.5) / quantile(floor, 0.5),
  };
  const verdicts = Object.entries(target).map(
    ([what, most]) => `${what} ≤ ${most}: ${reached[what] <= most ? 'met' : 'MISSED'}`,
  );
  const beside = floor ? [`floor: ${spread(floor, unit)}`, `ratio ${digits(reached.ratio)}`] : [];
  console.log(`\n${figure}\n  ${[spread(ours, unit), ...beside, ...verdicts].join(' | ')}`);
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeated(count, sample) {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await sample(index));
  return samples;
}

/** Takes turns, so that whatever else the machine does falls on both alike. */
export async function inTurns(count, ours, floor) {
  const pairs = await repeated(count, async (index) => [await ours(index), await floor(index)]);
  return { ours: pairs.map(([sample]) => sample), floor: pairs.map(([, sample]) => sample) };
}

/** Milliseconds on a core: all of a process's threads, and the children that it has waited for. */
export function cpuOf({ pid }) {
  const own = readdirSync(`/proc/${pid}/task`).map(
    (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10) / 1e6,
  );
  const children = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13, 15)
    .map((ticks) => Number(ticks) * 10);
  return [...own, ...children].reduce((sum, ms) => sum + ms);
}

/** A bare Node HTTP server, on a port or a socket's path. */
export const bareServer = (sandbox, where) =>
  sandbox.spawn('node', [
    '-e',
    `require('http').createServer((request, response) => request.resume().on('end', () => response.end())).listen(${JSON.stringify(where)})`,
  ]);

export async function end(child) {
  child.kill();
  await once(child, 'exit');
}
