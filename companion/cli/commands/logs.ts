import { statSync } from 'node:fs';
import { readIfPresent } from '../../host/files.ts';
import { findHome } from '../../host/home.ts';
import { print } from '../output.ts';

const LINES = 200;
const ERROR_LINES = 20;
const FOLLOW_MS = 300;

export async function logs({ follow }: { follow?: boolean }): Promise<void> {
  const { log, serviceErrors } = findHome();
  let shown = readIfPresent(log) ?? '';
  const lines = ((readIfPresent(`${log}.1`) ?? '') + shown).split('\n').filter(Boolean);
  const errors = (readIfPresent(serviceErrors) ?? '').split('\n').filter(Boolean);
  if (errors.length > 0) print(`From ${serviceErrors}:`, ...errors.slice(-ERROR_LINES), '');
  if (lines.length > 0 || !follow) print(...(lines.length > 0 ? lines.slice(-LINES) : ['The log is empty.']));
  if (!follow) return;
  // A file watcher would miss a line that came between the first read and its own start.
  let seen = '';
  setInterval(() => {
    const stat = statSync(log, { throwIfNoEntry: false });
    const state = `${stat?.size} ${stat?.mtimeMs}`;
    if (state === seen) return;
    seen = state;
    const text = readIfPresent(log) ?? '';
    process.stdout.write(text.startsWith(shown) ? text.slice(shown.length) : text);
    shown = text;
  }, FOLLOW_MS);
}
