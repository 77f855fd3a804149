import { randomBytes } from 'node:crypto';
import { Refusal } from '../../shared/errors.ts';

export const newId = (): string => randomBytes(8).toString('hex');

/** The one id among those that a prefix matched; nothing if it matched none. */
export function onlyMatch(prefix: string, matches: string[]): string | undefined {
  if (matches.length > 1) throw new Refusal('bad-input', `More than one id starts with "${prefix}". Give more of it.`);
  return matches[0];
}
