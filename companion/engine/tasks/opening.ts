import { createHash } from 'node:crypto';
import { Refusal } from '../../../shared/errors.ts';
import type { Project, TaskChoices } from '../../../shared/tasks.ts';
import { cut } from '../../../shared/text.ts';
import { type Agent, marksOfAgents } from '../../core/agent.ts';
import type { Clock } from '../../core/host.ts';
import type { SessionRecord } from '../../core/records.ts';
import { projectName } from '../../core/sessions/naming.ts';
import { type Launched, promptStartOf } from '../../core/tasks/launches.ts';
import type { Environment, Launcher, Opening, Starter } from '../../core/tasks/ports.ts';
import { newId } from '../ids.ts';

export const digestOf = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

/**
 * The folders that agents have worked in, the latest first, and then those of `projectFolders`.
 * Work in a worktree counts for its main checkout, or the next task would start from the last one's unmerged commits.
 */
export async function listProjects(
  launcher: Launcher,
  sessions: SessionRecord[],
  listed: string[],
): Promise<Pick<TaskChoices, 'projects' | 'missingFolders'>> {
  const workedIn = new Map<string, string>();
  for (const { folder, agent, inside } of sessions.toSorted((a, b) => b.updatedAt - a.updatedAt))
    if (folder && !inside && !workedIn.has(folder)) workedIn.set(folder, agent);
  const worked = await Promise.all([...workedIn.keys()].map((folder) => launcher.lookAt(folder)));
  const lastAgents = new Map<string, string | undefined>();
  for (const [at, agent] of [...workedIn.values()].entries()) {
    const folder = worked[at]?.inMainCheckout ?? worked[at]?.folder;
    if (folder && !lastAgents.has(folder)) lastAgents.set(folder, agent);
  }

  const missingFolders: string[] = [];
  for (const entry of listed) {
    const found = await launcher.lookAt(entry);
    if (!found) missingFolders.push(entry);
    for (const folder of !found ? [] : found.isTop ? [found.folder] : await launcher.foldersIn(found.folder))
      if (!lastAgents.has(folder)) lastAgents.set(folder, undefined);
  }

  const looks = [...lastAgents].map(async ([folder, lastAgent]) => {
    const found = await launcher.lookAt(folder);
    return found ? [{ ...found, lastAgent }] : [];
  });
  // Two paths can lead to one folder.
  const places = (await Promise.all(looks))
    .flat()
    .filter(({ folder }, index, all) => all.findIndex((other) => other.folder === folder) === index);
  const projects = places.map(({ folder, isRepository, branch, lastAgent }): Project => {
    return { id: digestOf(folder), name: projectName({ folder }, places), folder, isRepository, branch, lastAgent };
  });
  return { projects, missingFolders };
}

const LAST_LINES = 8;

export interface LaunchPlan extends Pick<Opening, 'text' | 'folder' | 'resumes' | 'mode' | 'model'> {
  agent: Agent;
  starter: Starter;
  worktree?: boolean;
}

export const cannotStart = ({ label, advice }: Agent): string =>
  `No way is known to hand ${label} a task as it opens. ${advice ?? ''}`.trim();

/** The end of what a terminal showed, for a message. */
export function lastLinesOf(screen: string): string {
  const lines = screen.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line));
  return lines
    .slice(-LAST_LINES)
    .map((line) => cut(line.trim().replace(/ {3,}/g, '  '), 200))
    .join('\n');
}

/** The agent's program and whether there is a tmux, or a refusal that names what is missing. */
export async function findPrograms(
  launcher: Launcher,
  { label }: Agent,
  { programs, background }: Starter,
  env: Environment,
): Promise<{ program: string; hasTmux: boolean }> {
  const [tmux, ...found] = await Promise.all(['tmux', ...programs].map((name) => launcher.findProgram(name, env)));
  const program = found.find(Boolean);
  if (!program) throw new Refusal('not-found', `${programs[0]} is not on your login shell’s PATH.`);
  if (!tmux && !background)
    throw new Refusal('cannot-proceed', `${label} is started in tmux, which is not on your login shell’s PATH.`);
  return { program, hasTmux: tmux !== undefined };
}

/** A few of its words, fit for a branch or a tmux session, and something to tell it from the next. */
function nameFrom(text: string): string {
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return `${words.slice(0, 3).join('-').slice(0, 20).replace(/-$/, '') || 'task'}-${newId().slice(0, 4)}`;
}

/** Runs the agent. `undo` takes back the worktree that was made for it. */
export async function open(
  { agent, starter, text, resumes, mode, model, ...plan }: LaunchPlan,
  launcher: Launcher,
  agents: readonly Agent[],
  clock: Clock,
): Promise<{ running: Launched; undo?(): Promise<void> }> {
  const login = await launcher.loginEnvironment();
  const marks = marksOfAgents(agents);
  const usual = Object.fromEntries(Object.entries(login.env).filter(([name]) => !marks.includes(name)));
  const { program, hasTmux } = await findPrograms(launcher, agent, starter, usual);
  const worktree = plan.worktree ? await launcher.addWorktree(plan.folder, nameFrom(text), usual) : undefined;
  try {
    const { folder } = worktree ?? plan;
    const help = (): Promise<string> => launcher.helpOf(program, usual);
    const {
      args,
      prompt,
      typed = prompt,
      env,
    } = await starter.invoke({
      text,
      folder,
      resumes,
      mode,
      model,
      env: usual,
      read: launcher.read,
      help,
    });
    const command = { program, args, folder, env: { ...usual, ...env } };
    const hint = login.caveats.join(' ');
    const known = { at: clock.now(), folder, promptStart: promptStartOf(prompt), hint, about: worktree?.about };
    if (hasTmux || !starter.background) {
      const terminal = await launcher.inTmux(command, nameFrom(plan.folder.replace(/.*\//, '')));
      const untyped = starter.typist || starter.byReply ? typed : undefined;
      return { running: { ...known, ...terminal, untyped }, undo: worktree?.undo };
    }
    const printed = await launcher.runUntilDetached(
      { ...command, args: [...starter.background.flags, ...args] },
      prompt,
    );
    const job = starter.background.read(printed);
    if (job) return { running: { ...known, ...job } };
    throw new Refusal('cannot-proceed', `${agent.label} said:\n${lastLinesOf(printed)}`);
  } catch (error) {
    await worktree?.undo();
    throw error;
  }
}
