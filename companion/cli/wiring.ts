import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { messageOf } from '../../shared/errors.ts';
import { installHookScript } from '../agents/hook-script.ts';
import type { Agent } from '../core/agent.ts';
import { applyEdit, type PlannedEdit, planEdit } from '../host/config-file.ts';
import { type Home, prepareHome } from '../host/home.ts';
import { installLauncher } from '../host/launcher.ts';
import { print } from './output.ts';

/** An installed agent, and what wiring it would change. */
export interface Finding {
  agent: Agent;
  version?: string;
  edits: (PlannedEdit & { purpose: string })[];
  problem?: string;
}

export async function survey(agents: readonly Agent[], home: Home): Promise<Finding[]> {
  const findings = agents.map(async (agent): Promise<Finding[]> => {
    try {
      const wiring = await agent.wiring(home);
      const edits = wiring?.edits.flatMap(({ path, purpose, apply }) => {
        const edit = planEdit(path, apply);
        return edit ? { ...edit, purpose } : [];
      });
      return wiring && edits ? [{ agent, version: wiring.version, edits }] : [];
    } catch (error) {
      return [{ agent, edits: [], problem: messageOf(error) }];
    }
  });
  return (await Promise.all(findings)).flat();
}

export function printFindings(findings: Finding[]): void {
  for (const { agent, version, edits, problem } of findings) {
    if (problem) print(`${agent.label} cannot be wired. ${problem}`);
    else if (edits.length === 0) print(`${agent.label} ${version} is wired.`);
    else print(`Found ${agent.label} ${version}.`, ...edits.map(({ path, purpose }) => `  ${path}: ${purpose}`));
  }
}

export function printDiffs(findings: Finding[]): void {
  for (const { path, before = '', after } of findings.flatMap(({ edits }) => edits)) {
    print(createTwoFilesPatch(path, path, before, after, undefined, undefined, { headerOptions: FILE_HEADERS_ONLY }));
  }
}

export async function consent(message: string): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message })) === true;
}

export function wire(findings: Finding[], home: Home): void {
  prepareHome(home);
  installHookScript(home);
  installLauncher(home);
  for (const { agent, edits } of findings.filter((finding) => finding.edits.length > 0)) {
    edits.forEach(applyEdit);
    print(`Wired ${agent.label}.`);
  }
}
