import { appendFileSync, renameSync, statSync } from 'node:fs';
import { revealHidden } from '../../shared/text.ts';
import { attempt } from './files.ts';

const MAX_BYTES = 1024 * 1024;

export type Log = (message: string) => void;

/** Writes to standard error and to a file, of which one older generation is kept. */
export function openLog(path: string): Log {
  return (message) => {
    const line = `${new Date().toISOString()} ${revealHidden(message).replaceAll('\n', ' ')}\n`;
    process.stderr.write(line);
    // A log that cannot be written is no reason to stop relaying prompts.
    attempt(() => {
      appendFileSync(path, line, { mode: 0o600 });
      if (statSync(path).size > MAX_BYTES) renameSync(path, `${path}.1`);
    });
  };
}
