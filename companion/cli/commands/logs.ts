import { watchFile } from 'node:fs';
import { readIfPresent } from '../../host/files.ts';
import { findHome } from '../../host/home.ts';
import { print } from '../output.ts';

const LINES = 200;

export async function logs({ follow }: { follow?: boolean }): Promise<void> {
  const { log } = findHome();
  let shown = readIfPresent(log) ?? '';
  const lines = ((readIfPresent(`${log}.1`) ?? '') + shown).split('\n').filter(Boolean);
  if (lines.length > 0 || !follow) print(...(lines.length > 0 ? lines.slice(-LINES) : ['The log is empty.']));
  if (!follow) return;
  watchFile(log, { interval: 300 }, () => {
    const text = readIfPresent(log) ?? '';
    process.stdout.write(text.startsWith(shown) ? text.slice(shown.length) : text);
    shown = text;
  });
}
