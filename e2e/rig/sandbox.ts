import { execFile, execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from '@playwright/test';
import { findProgram } from '../../companion/host/run.ts';
import { until } from './wait.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** A file in one of the pinned agent CLIs' packages. */
export const pinned = (path) => join(REPOSITORY, 'e2e/clis/node_modules', path);

/** A program that `npm test` installs from conda-forge. Without it the test is skipped, but never in CI. */
export function condaTool(name, folder = name) {
  const path = join(REPOSITORY, 'e2e/.tools', folder, 'bin', name);
  test.skip(!process.env.CI && !fs.existsSync(path), `needs ${name}: install micromamba, and run npm test`);
  return path;
}

/** A scratch HOME with an environment made from nothing. All that a test starts runs in one, and ends with it. */
export class Sandbox {
  root = fs.mkdtempSync(`${tmpdir()}/`);
  home = join(this.root, 'dev');
  bin = join(this.root, 'bin');
  project = join(this.home, 'my-app');
  env = {
    HOME: this.home,
    PATH: `${this.bin}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    TERM: 'xterm-256color',
    TZ: 'UTC',
    TMPDIR: join(this.root, 'run'),
    TMUX_TMPDIR: join(this.root, 'run'),
    XDG_RUNTIME_DIR: join(this.root, 'run'),
    // Nothing listens here until a test starts a bus, and so no real one is looked for.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.root}/run/bus`,
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${this.root}/run/no-system-bus`,
  };
  /** What to show if the test fails: name → a function that gives text. */
  evidence = new Map();
  closers = [];

  constructor() {
    for (const folder of [this.home, this.bin, this.env.TMPDIR]) fs.mkdirSync(folder, { mode: 0o700 });
    this.link('node', process.execPath);
    this.link('tmux', findProgram('tmux'));
    this.runSync('git', ['init', '-q', '-b', 'main', this.project]);
  }

  /** Puts a program on the PATH. */
  link(name, target) {
    fs.rmSync(join(this.bin, name), { force: true });
    fs.symlinkSync(target, join(this.bin, name));
  }

  /** Relative paths are under HOME. */
  path(path) {
    return resolve(this.home, path);
  }

  write(path, content, mode?) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`, {
      mode,
    });
    return this.path(path);
  }

  read(path) {
    return fs.readFileSync(this.path(path), 'utf8');
  }

  has(path) {
    return fs.existsSync(this.path(path));
  }

  runSync(program, args, options = {}) {
    return execFileSync(program, args, { env: this.env, cwd: this.home, encoding: 'utf8', stdio: 'pipe', ...options });
  }

  /** Resolves to `{ code, stdout, stderr }`, whatever the exit code. */
  run(program, args, { input = '', env = {}, cwd = this.home } = {}) {
    return new Promise((done) => {
      const options = { env: { ...this.env, ...env }, cwd, maxBuffer: 64 * 1024 * 1024 };
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        done({ code: error ? error.code : 0, stdout, stderr }),
      );
      child.stdin.on('error', () => undefined).end(input);
    });
  }

  spawn(program, args, { env = {}, ...options } = {}) {
    return spawn(program, args, { env: { ...this.env, ...env }, cwd: this.home, ...options });
  }

  /** The processes that were started in this sandbox, known by a HOME inside it. */
  processes() {
    return fs.readdirSync('/proc').flatMap((pid) => {
      try {
        const variables = fs.readFileSync(`/proc/${Number(pid)}/environ`, 'utf8').split('\0');
        if (!variables.some((variable) => variable.startsWith(`HOME=${this.root}/`))) return [];
        return { pid: Number(pid), command: fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') };
      } catch {
        return [];
      }
    });
  }

  /** Kills the processes whose command line has these words, and gives how many there were. */
  kill(words = '', signal = 'SIGKILL') {
    const found = this.processes().filter(({ command }) => command.includes(words));
    for (const { pid } of found) {
      try {
        process.kill(pid, signal);
      } catch {
        // It ended with the one before it.
      }
    }
    return found.length;
  }

  onClose(closer) {
    this.closers.unshift(closer);
  }

  async close() {
    for (const closer of this.closers) await closer();
    // A process may start another, or write a file, until it is really gone.
    await until("the sandbox's processes to end", () => this.kill() === 0);
    // A process that is dying can still add a file, and Node's own retries do not list the folder again.
    await until('the sandbox to be removed', () =>
      fs.promises.rm(this.root, { recursive: true, force: true }).then(
        () => true,
        (error) => (error.code === 'ENOTEMPTY' ? false : Promise.reject(error)),
      ),
    );
  }
}
