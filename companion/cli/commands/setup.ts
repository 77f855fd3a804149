import { AGENTS } from '../../agents/index.ts';
import type { Agent } from '../../core/agent.ts';
import { findHome } from '../../host/home.ts';
import { serveOverTailscale } from '../../host/tailscale.ts';
import { runningCompanion } from '../client.ts';
import { EXIT, Stop } from '../exit.ts';
import { print } from '../output.ts';
import { isInteractive } from '../person.ts';
import { consent, printDiffs, printFindings, survey, wire } from '../wiring.ts';

interface Options {
  yes?: boolean;
  dryRun?: boolean;
  agents?: string;
  tailscale: boolean;
  port: number;
}

function agentsNamed(list: string): Agent[] {
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((name) => {
      const agent = AGENTS.find((candidate) => candidate.name === name);
      if (!agent)
        throw new Stop(
          EXIT.usage,
          `There is no agent "${name}". The agents are: ${AGENTS.map((known) => known.name).join(', ')}.`,
        );
      return agent;
    });
}

export async function setup({ yes, dryRun, agents, tailscale, port }: Options): Promise<void> {
  const home = findHome();
  const wanted = agents ? agentsNamed(agents) : AGENTS;
  const findings = await survey(wanted, home);
  const missing = wanted.filter((agent) => !findings.some((finding) => finding.agent === agent));
  printFindings(findings);
  if (missing.length > 0 && (agents || findings.length === 0))
    print(`Not found on PATH: ${missing.map(({ name }) => name).join(', ')}.`);
  if (findings.some(({ problem }) => problem) || (agents && missing.length > 0)) process.exitCode = EXIT.failed;
  if (tailscale) print('Tailscale Serve will put HTTPS in front, on a port that is free.');
  if (dryRun) return printDiffs(findings);

  if (!yes && (tailscale || findings.some(({ edits }) => edits.length > 0))) {
    if (!isInteractive()) throw new Stop(EXIT.usage, 'Nothing was changed. Run this at a terminal, or add --yes.');
    if (!(await consent('Make these changes?'))) return print('Nothing was changed.');
  }
  wire(findings, home);
  const running = await runningCompanion();
  if (tailscale) {
    const served = await serveOverTailscale(running ? Number(new URL(running.loopback).port) : port, home.tailscale);
    print('url' in served ? `Tailscale serves ${served.url}` : served.problem);
    if ('url' in served && running && !running.https) print('Restart the companion for it to answer there.');
  }
  print(running ? 'Pair a device with: needsyou pair' : 'Start the companion with: needsyou start');
}
