import type { Tokens } from '../../shared/digest.ts';
import type { SessionRecord } from './records.ts';

/** One reply from a model. The same `id` is counted once, however often and wherever it is written. */
export interface Usage extends Tokens {
  id: string;
  at: number;
}

/** Where an agent records the tokens that a session has used: a file with one JSON value to a line. */
export interface UsageSource {
  file(session: SessionRecord): string | undefined;
  /** Only lines that hold this are parsed. */
  mark: string;
  read(line: unknown): Usage | undefined;
}
