import { fileURLToPath } from 'node:url';
import { readIfPresent, writeAtomically } from './files.ts';
import type { Home } from './home.ts';
import { shellQuote } from './run.ts';

/** Other programs' files name this script, and not Node or the checkout, either of which may move. */
export function installLauncher({ launcher, folder }: Home): void {
  const program = fileURLToPath(new URL(/* @vite-ignore */ 'needsyou.js', import.meta.url));
  const command = [process.execPath, program].map(shellQuote).join(' ');
  const script = `#!/bin/sh\n# Written by needsyou at each start.\nNEEDSYOU_HOME=${shellQuote(folder)} exec ${command} "$@"\n`;
  if (readIfPresent(launcher) !== script) writeAtomically(launcher, script, 0o700);
}
