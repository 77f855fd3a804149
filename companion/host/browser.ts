import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { findProgram, isWsl } from './run.ts';

/** False where this machine has no way to open one. */
export async function openInBrowser(url: string): Promise<boolean> {
  const openers =
    process.platform === 'darwin' ? ['open'] : [...(isWsl() ? ['wslview', 'explorer.exe'] : []), 'xdg-open'];
  const opener = openers.map(findProgram).find(Boolean);
  if (!opener) return false;
  // An opener may be the browser itself, and stay.
  const child = spawn(opener, [url], { detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
  return true;
}
