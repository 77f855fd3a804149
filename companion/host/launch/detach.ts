import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { Command, Environment } from '../../core/tasks/ports.ts';
import { type Ran, run, shellQuote } from '../run.ts';

const IN_A_SCOPE = ['--user', '--scope', '--quiet', '--collect', '--description=Started by needsyou', '--'];
const MAX_OUTPUT = 4 * 1024 * 1024;
/** For what it printed last to come through. A daemon that it left behind may keep the pipe open for good. */
const DRAINING_MS = 250;

export const WOULD_END_WITH_US =
  'The companion runs as a service, and systemd-run --user does not work there, so the session would end with it.';

interface Options {
  env: Environment;
  folder?: string;
  input?: string;
  timeoutMs: number;
}

/** Runs a program with this environment alone, in a process session of its own, so that no signal to ours reaches it. */
export function runDetached(
  [program = '', ...args]: string[],
  { env, folder, input, timeoutMs }: Options,
): Promise<Ran> {
  return new Promise((resolve) => {
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, args, { env, cwd: folder, detached: true, stdio: [stdin, 'pipe', 'pipe'] });
    // A program that exits before it has read its input says why in what it prints.
    child.stdin?.on('error', () => undefined).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name]?.setEncoding('utf8').on('data', (text: string) => {
        if (output[name].length < MAX_OUTPUT) output[name] += text;
      });
    const timer = setTimeout(() => {
      output.stderr += `\nIt did not finish in ${timeoutMs / 1000} s.`;
      child.kill('SIGKILL');
    }, timeoutMs);
    const finish = (): void => {
      clearTimeout(timer);
      resolve({ ok: child.exitCode === 0, ...output });
    };
    child.on('error', (error) => {
      output.stderr = messageOf(error);
      finish();
    });
    child.on('close', finish).on('exit', () => setTimeout(finish, DRAINING_MS));
  });
}

/**
 * What to put before a command so that it outlives us. systemd ends all that is in a service's control group, however
 * it was detached, so there it needs a scope of its own. Nothing if we are a service and no scope is to be had.
 */
export async function scopePrefix(): Promise<string[] | undefined> {
  const { INVOCATION_ID, SYSTEMD_EXEC_PID } = process.env;
  if (!INVOCATION_ID) return [];
  const { ok, stdout } = await run('/bin/sh', [
    '-c',
    'systemd-run "$@" true && command -v systemd-run',
    '',
    ...IN_A_SCOPE,
  ]);
  if (ok) return [stdout.trim(), ...IN_A_SCOPE];
  // A terminal that is itself a service hands these variables down to all that is typed in it.
  return SYSTEMD_EXEC_PID === String(process.pid) ? undefined : [];
}

/**
 * A private script that deletes itself and runs the command. So keys are on no command line, and the task's text does not
 * pass through tmux, which reads `;` and `#` in its arguments, or systemd-run, which reads `$`.
 */
export async function asScript({
  program,
  args,
  folder,
  env,
}: Command): Promise<{ script: string; remove(): Promise<void> }> {
  const scratch = await mkdtemp(join(tmpdir(), 'needsyou-start-'));
  // With `command`, a variable that this shell holds read-only is skipped, and does not end it.
  const exports = Object.entries(env).flatMap(([name, value]) =>
    value !== undefined && /^[A-Za-z_]\w*$/.test(name) ? `command export ${name}=${shellQuote(value)} 2>/dev/null` : [],
  );
  const last = `cd ${shellQuote(folder)} && exec ${[program, ...args].map(shellQuote).join(' ')}\n`;
  const script = join(scratch, 'start.sh');
  await writeFile(script, [`rm -r ${shellQuote(scratch)}`, ...exports, last].join('\n'), { mode: 0o600 });
  return { script, remove: () => rm(scratch, { recursive: true, force: true }) };
}
