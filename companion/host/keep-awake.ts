import { type ChildProcess, spawn } from 'node:child_process';
import { findProgram } from './run.ts';

/** Each holds sleep off for as long as `cat` runs, and `cat` ends with its input: when we let go, or die. */
const INHIBITORS = [
  ['caffeinate', '-i', 'cat'],
  ['systemd-inhibit', '--what=idle:sleep', '--who=needsyou', '--why=An agent is working or waiting', 'cat'],
];

export const findInhibitor = (): string[] | undefined => INHIBITORS.find(([program = '']) => findProgram(program));

export class KeepAwake {
  private holder?: ChildProcess | 'none';

  set(awake: boolean): void {
    if (awake && !this.holder) {
      const [program, ...args] = findInhibitor() ?? [];
      this.holder = program
        ? spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => undefined)
        : 'none';
    } else if (!awake) {
      if (this.holder !== 'none') this.holder?.stdin?.destroy();
      this.holder = undefined;
    }
  }
}
