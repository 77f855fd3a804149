import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import { attempt, readIfPresent, realTarget, writeAtomically } from './files.ts';

export interface PlannedEdit {
  path: string;
  before: string | undefined;
  after: string;
}

/** Works out an edit to someone else's file. Nothing if the file already reads that way. */
export function planEdit(path: string, apply: (text: string) => string): PlannedEdit | undefined {
  try {
    const before = readIfPresent(path);
    const after = apply(before ?? '');
    if (after === before) return undefined;
    if (before !== undefined && !isWritable(path)) throw new Error('it is read-only');
    return { path, before, after };
  } catch (error) {
    throw new Error(`${path} was left untouched: ${messageOf(error)}.`);
  }
}

// Root may write anything, so the mode is checked as well.
function isWritable(path: string): boolean {
  return (statSync(path).mode & 0o200) !== 0 && attempt(() => accessSync(path, constants.W_OK) ?? true) === true;
}

/** Writes through any link, keeps the file's mode, and leaves a copy of what was there. */
export function applyEdit({ path, before, after }: PlannedEdit): void {
  if (readIfPresent(path) !== before) throw new Error(`${path} changed just now, and was left untouched. Try again.`);
  const target = realTarget(path);
  mkdirSync(dirname(target), { recursive: true });
  const mode = before === undefined ? 0o600 : statSync(target).mode & 0o777;
  if (before !== undefined) writeAtomically(`${path}.before-needsyou`, before, mode);
  writeAtomically(target, after, mode);
}
