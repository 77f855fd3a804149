import { randomUUID } from 'node:crypto';
import type { Launcher, Starter } from '../core/tasks/ports.ts';

/** By agent: how its adapter begins a sample session. */
export const sampleBeginnings = new Map<string, (session: string, folder: string, text: string) => void>();

export const sampleStarter = (label: string): Starter => ({
  programs: [label],
  invoke: async ({ text, resumes }) => ({ args: [resumes?.conversation ?? randomUUID()], prompt: text }),
  background: { flags: [], read: (keyStart) => ({ keyStart, attachCommand: 'echo This is a sample session.' }) },
});

const noTmux = (): never => {
  throw new Error('The demo has no tmux.');
};

/** Runs nothing and reads nothing: a new task is one more sample session. */
export const SAMPLE_LAUNCHER: Launcher = {
  loginEnvironment: async () => ({ env: {}, caveats: [] }),
  findProgram: async (name) => (sampleBeginnings.has(name) ? name : undefined),
  lookAt: async (folder) => (folder.startsWith('/sample/') ? { folder, isRepository: true, isTop: true } : undefined),
  foldersIn: async () => [],
  read: async () => '',
  addWorktree: async (folder, name) => ({ folder: `${folder}-${name}`, about: {}, undo: async () => undefined }),
  inTmux: noTmux,
  look: noTmux,
  releasePane: noTmux,
  forgetInput: () => undefined,
  helpOf: async () => '',
  async runUntilDetached({ program, folder, args: [session = ''] }, text) {
    sampleBeginnings.get(program)?.(session, folder, text);
    return session;
  },
};
