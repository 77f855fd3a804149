import { messageOf } from '../../shared/errors.ts';
import type { Agent } from '../core/agent.ts';
import type { FileEdit, Wiring } from '../core/wiring.ts';
import { readConfig, requireWritable } from '../host/config-file.ts';
import type { Home } from '../host/home.ts';
import type { Log } from '../host/log.ts';
import { thisBuild } from './build.ts';
import { withOurs } from './edits.ts';
import { type Change, Ledger } from './ledger.ts';

/** An installed agent or the login service, and what wiring it would change. */
export interface Finding extends Partial<Wiring> {
  name: string;
  label: string;
  advice?: string;
  changes: Change[];
  /** For each file that has to be left alone: the cause, and the lines to add by hand. */
  problems: string[];
}

export function planEdits(edits: FileEdit[]): Pick<Finding, 'changes' | 'problems'> {
  const plan: Pick<Finding, 'changes' | 'problems'> = { changes: [], problems: [] };
  for (const edit of edits) {
    try {
      const before = readConfig(edit.path);
      const after = withOurs(edit, before ?? '');
      if (after === before) continue;
      requireWritable(edit.path);
      plan.changes.push({ edit, before, after });
    } catch (error) {
      const remedy =
        edit.format === 'own'
          ? 'Mend that, and run setup again.'
          : `Mend that and run setup again, or add this by hand:\n${withOurs(edit, '')}`;
      plan.problems.push(`${edit.path} was left untouched: ${messageOf(error)}. ${remedy}`);
    }
  }
  return plan;
}

export async function survey(agents: readonly Agent[], home: Home): Promise<Finding[]> {
  const findings = agents.map(async (agent): Promise<Finding[]> => {
    const { name, label, advice } = agent;
    try {
      const wiring = await agent.wiring(home);
      return wiring ? [{ name, label, advice, ...wiring, ...planEdits(wiring.edits) }] : [];
    } catch (error) {
      return [{ name, label, changes: [], problems: [messageOf(error)] }];
    }
  });
  return (await Promise.all(findings)).flat();
}

export function wire(findings: Finding[], home: Home): void {
  const ledger = new Ledger(home);
  for (const { name, changes, problems, edits = [] } of findings) {
    for (const change of changes) ledger.apply(name, change);
    for (const edit of problems.length === 0 ? edits : []) ledger.adopt(name, edit);
  }
  ledger.build ??= thisBuild();
  ledger.save();
}

/** After an upgrade, brings up to date the files that the person has already let us into and not taken us out of. */
export async function repair(agents: readonly Agent[], home: Home, log: Log): Promise<void> {
  const known = new Ledger(home);

  const findings = await survey(
    agents.filter(({ name }) => known.entries().some(({ owner }) => owner === name)),
    home,
  );
  const ledger = new Ledger(home);
  for (const { name, changes } of findings) {
    for (const change of changes) {
      if (!change.before?.includes('needsyou') || !ledger.entries().some(({ edit }) => edit.path === change.edit.path))
        continue;
      ledger.apply(name, change);
      log(`brought ${change.edit.path} up to date`);
    }
  }
  ledger.build = thisBuild();
  ledger.save();
}
