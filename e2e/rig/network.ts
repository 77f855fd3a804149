import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test } from '@playwright/test';
import { findProgram } from '../../companion/host/run.ts';
import { Browser } from './browser.ts';
import { sandboxBeside } from './machines.ts';
import { until } from './wait.ts';

const PORT = 4747;
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** A network namespace that lasts as long as the sandbox. */
export async function newNamespace(sandbox) {
  const { pid } = sandbox.spawn(findProgram('unshare'), ['--net', 'sleep', '3600']);
  await until('a network namespace', () => readlinkSync(`/proc/${pid}/ns/net`) !== readlinkSync('/proc/self/ns/net'));
  const enter = `${findProgram('nsenter')} --target ${pid} --net`;
  const ip = (...commands) =>
    sandbox.runSync('sh', ['-c', `${enter} ${findProgram('ip')} -batch -`], { input: `${commands.join('\n')}\n` });
  ip('link set lo up');
  /** A program that runs this one inside it. */
  const wrap = (program) => sandbox.write(`../in-${pid}`, `#!/bin/sh\nexec ${enter} '${program}' "$@"\n`, 0o755);
  return { pid, ip, wrap };
}

/**
 * A browser and machines, each in a network namespace of its own, with a veth pair from the browser to each machine.
 * The tests' common namespace is left alone: any Chromium in it would drop its connections at each new interface.
 */
export class Network {
  machines = [];
  cables = 0;

  static async beside(sandbox) {
    test.skip(!process.env.IN_NAMESPACES && !process.env.CI, 'needs network namespaces');
    return Object.assign(new Network(), { sandbox, browserSide: await newNamespace(sandbox) });
  }

  /** `prepare` is given the machine before its companion starts. */
  async machine(name, { host = `${name}.tail1234.ts.net`, clockShift = 0, prepare = (_machine) => undefined } = {}) {
    const subnet = `10.77.${++this.cables}`;
    const cable = `to${this.cables}`;
    const machine = { ...sandboxBeside(this.sandbox, name), host, address: `${subnet}.2`, origin: `https://${host}` };
    const { sandbox, companion } = machine;
    const own = await newNamespace(sandbox);
    this.browserSide.ip(
      `link add ${cable} type veth peer name eth0 netns ${own.pid}`,
      `link set ${cable} addrgenmode none`,
      `address add ${subnet}.1/24 dev ${cable}`,
      `link set ${cable} up`,
    );
    own.ip(`address add ${subnet}.2/24 dev eth0`, 'link set eth0 up');
    Object.assign(companion, { node: own.wrap(process.execPath), port: PORT });
    const tls = [sandbox.path('../tls.key'), sandbox.path('../tls.crt')];
    const front = sandbox.spawn(companion.node, [beside('tls-front.mjs'), ...tls, String(PORT)]);
    const isListening = once(front.stdout, 'data');
    prepare(machine);
    const clock = { NODE_OPTIONS: `--require ${beside('shifted-clock.cjs')}`, CLOCK_SHIFT: String(clockShift) };
    await companion.start(['--public-url', machine.origin, '--title-hostname', name], clockShift ? clock : {});
    await isListening;
    this.machines.push(machine);
    return Object.assign(machine, {
      /** Nothing comes back from it, not even a refusal. */
      sleep: () => own.ip(`route add blackhole ${subnet}.1/32`),
      wake: () => own.ip(`route del blackhole ${subnet}.1/32`),
    });
  }

  /** Call it once all the machines are there. */
  async browse(options = {}) {
    const { wrap } = this.browserSide;
    const browser = await new Browser().launch(this.sandbox, { machines: this.machines, wrap, ...options });
    browser.context.setDefaultTimeout(30_000);
    return browser;
  }
}
