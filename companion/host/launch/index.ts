import { createReadStream } from 'node:fs';
import { access, constants, readdir, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Refusal } from '../../../shared/errors.ts';
import type { Launcher } from '../../core/tasks/ports.ts';
import { describeFolder } from '../folders.ts';
import { expandTilde } from '../home.ts';
import { run } from '../run.ts';
import { forgetInput } from '../terminals/input.ts';
import { asScript, runDetached, scopePrefix, WOULD_END_WITH_US } from './detach.ts';
import { loginEnvironment } from './login-environment.ts';
import { inTmux, look, releasePane } from './tmux-session.ts';
import { addWorktree, mainCheckoutOf } from './worktree.ts';

const DETACHING_MS = 60_000;
const HELP_MS = 30_000;
const MAX_READ = 4 * 1024 * 1024;

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

async function topOf(folder: string): Promise<string | undefined> {
  if (await succeeds(access(join(folder, '.git')))) return folder;
  // A repository of dotfiles does not hold every folder under the home.
  return [folder, homedir()].includes(dirname(folder)) ? undefined : topOf(dirname(folder));
}

/** The real machine. Every read is asynchronous, since macOS can block one on a privacy prompt. */
export const launcher: Launcher = {
  loginEnvironment,
  addWorktree,
  inTmux,
  look,
  releasePane,
  forgetInput,
  read: (path) =>
    stat(path)
      .then(({ size }) => text(createReadStream(path, { start: Math.max(0, size - MAX_READ) })))
      .catch(() => ''),

  async findProgram(name, { PATH = '' }) {
    for (const path of PATH.split(delimiter)
      .filter(isAbsolute)
      .map((folder) => join(folder, name)))
      if ((await succeeds(access(path, constants.X_OK))) && (await stat(path)).isFile()) return path;
    return undefined;
  },

  async helpOf(program, env) {
    const { ok, stdout, stderr } = await run(program, ['--help'], { env, timeoutMs: HELP_MS });
    if (!ok) throw new Refusal('cannot-proceed', `${program} --help failed. ${stderr.slice(-300)}`.trim());
    return stdout + stderr;
  },

  async lookAt(path) {
    const whole = expandTilde(path);
    const folder = isAbsolute(whole) && (await realpath(whole).catch(() => undefined));
    if (!folder || !(await stat(folder)).isDirectory()) return undefined;
    const top = await topOf(folder);
    if (!top) return { folder, isRepository: false, isTop: false };
    const [main, place] = await Promise.all([mainCheckoutOf(top), describeFolder(top)]);
    const inMainCheckout = main && main + folder.slice(top.length);
    return { folder, isRepository: true, isTop: top === folder, branch: place?.branch, inMainCheckout };
  },

  async foldersIn(folder) {
    const names = await readdir(folder).catch(() => []);
    return names
      .filter((name) => !name.startsWith('.'))
      .sort((a, b) => a.localeCompare(b))
      .map((name) => join(folder, name));
  },

  async runUntilDetached(command, input) {
    const before = await scopePrefix();
    if (!before) throw new Refusal('cannot-proceed', `${WOULD_END_WITH_US} Install tmux, and start it yourself.`);
    const { script, remove } = await asScript(command);
    const options = { env: command.env, input, timeoutMs: DETACHING_MS };
    const { stdout, stderr } = await runDetached([...before, '/bin/sh', script], options);
    await remove();
    return `${stdout}\n${stderr}`;
  },
};
