import type { SessionRecord } from './records.ts';

/** Where an agent records the tokens that a session has used. */
export interface UsageSource {
  files(session: SessionRecord): string[];
}
