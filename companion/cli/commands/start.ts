import { hostname } from 'node:os';
import { AGENTS } from '../../agents/index.ts';
import type { Services } from '../../api/trpc.ts';
import { findHome, type Home } from '../../host/home.ts';
import { serveOverTailscale } from '../../host/tailscale.ts';
import { serve } from '../../serve.ts';
import { runningCompanion } from '../client.ts';
import { EXIT, Stop } from '../exit.ts';
import { paint, print } from '../output.ts';
import { agentVariable, isInteractive } from '../person.ts';

interface Options {
  port: number;
  tailscale: boolean;
  publicUrl?: string;
  titleHostname?: string;
}

export async function start({ port, tailscale, publicUrl, titleHostname }: Options): Promise<void> {
  const running = await runningCompanion();
  if (running)
    throw new Stop(
      EXIT.failed,
      `A companion is already running (pid ${running.pid}) at ${running.loopback}. Stop it with: needsyou stop`,
    );

  const home = findHome();
  const machine = titleHostname?.trim() || hostname().replace(/\..*/, '');
  const services = await serve({ home, port, machine, publicUrl, agents: AGENTS, nativeBanners: true });
  const { addresses } = services;
  print(`needsyou is running on ${machine}.`, `  On this machine  ${paint('bold', addresses.loopback)}`);

  const served = tailscale && !publicUrl ? await serveOverTailscale(addresses.port, home.tailscale) : undefined;
  if (served && 'url' in served) addresses.https = served.url;
  if (addresses.https) print(`  On your phone    ${paint('bold', addresses.https)}`);
  else {
    const obstacle = served && 'problem' in served ? served.problem : 'Start without --no-tailscale.';
    print(
      '',
      'A phone needs HTTPS, and there is none yet.',
      `  ${obstacle}`,
      '  Then start again. Or put your own HTTPS proxy in front, and pass --public-url.',
    );
  }
  await welcome(services, home);
}

/** On a first run at a terminal: offers to wire the agents, and shows the way in. */
async function welcome({ devices, addresses }: Services, home: Home): Promise<void> {
  if (!isInteractive() || agentVariable()) {
    if (devices.all().length === 0)
      print('', 'Wire your agents with: needsyou setup', 'Pair a device with: needsyou pair');
    return;
  }
  const { consent, printFindings, survey, wire } = await import('../wiring.ts');
  const findings = await survey(AGENTS, home);
  print('');
  if (findings.length === 0) print('No agent was found on PATH. Once one is installed, run: needsyou setup');
  printFindings(findings);
  if (findings.some(({ edits }) => edits.length > 0)) {
    if (await consent('Make these changes?')) wire(findings, home);
    else print('Nothing was changed. Whenever you like, run: needsyou setup');
  }
  const lacksPhone = addresses.https && !devices.all().some(({ kind }) => kind === 'phone');
  if (devices.all().length === 0 || lacksPhone) await (await import('./pair.ts')).pair({});
}
