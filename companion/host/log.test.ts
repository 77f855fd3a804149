import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openLog } from './log.ts';
import { scratchFolder } from './testing/scratch.ts';

test('the log keeps two bounded files, with one line for each message', () => {
  const quiet = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => quiet.mockRestore());
  const folder = scratchFolder();
  const log = openLog(join(folder, 'log'));
  for (let count = 0; count < 500; count++) log('x'.repeat(10_000));
  log('the\nend\u001b[2J');
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).size < 1024 * 1024 + 11_000)).toEqual([
    true,
    true,
  ]);
  expect(readFileSync(join(folder, 'log'), 'utf8')).toMatch(/Z the end‹U\+001B›\[2J\n$/);
});
