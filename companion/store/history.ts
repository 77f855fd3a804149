import type { GivenAnswer, Tokens } from '../../shared/digest.ts';
import type { State } from '../../shared/model.ts';
import type { Mark, Span } from '../core/digest.ts';
import type { SessionRecord } from '../core/records.ts';
import type { Usage } from '../core/usage.ts';
import type { Database } from './database.ts';

/** The journal as the digest reads it, and what is kept for the digest alone. */
export class History {
  constructor(private readonly db: Database) {}

  saveRun({ from, to }: Span): void {
    this.db.run('REPLACE INTO runs VALUES (?, ?)', from, to);
  }

  /** A run that was killed went on at least until the last thing that it wrote. */
  closeLastRun(): void {
    this.db.run(
      'UPDATE runs SET ended_at = max(ended_at, coalesce((SELECT max(at) FROM states), 0)) WHERE started_at = (SELECT max(started_at) FROM runs)',
    );
  }

  runs(since: number): Span[] {
    return this.db.all(
      'SELECT started_at AS "from", ended_at AS "to" FROM runs WHERE ended_at >= ? ORDER BY started_at',
      since,
    );
  }

  offsetIn(path: string): number {
    return (
      this.db.get<{ offset: number }>('SELECT read_to AS "offset" FROM transcripts WHERE path = ?', path)?.offset ?? 0
    );
  }

  saveUsage(sessionId: string, path: string, offset: number, used: Usage[]): void {
    this.db.transaction(() => {
      // A reply is written again as it grows, and a forked conversation repeats its parent's.
      const sql =
        'INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET output = max(output, excluded.output)';
      for (const { id, at, input, output, cached } of used) this.db.run(sql, id, sessionId, at, input, output, cached);
      this.db.run('REPLACE INTO transcripts VALUES (?, ?, ?)', path, offset, Date.now());
    });
  }

  /** The sessions that were open at some time since then, with their changes of state from the last one before it. */
  sessions(since: number): { session: SessionRecord; changes: [number, State][] }[] {
    // As one text: fetching a row costs more than all the rest.
    const sql = `SELECT data, (
        SELECT json_group_array(json_array(at, state)) FROM states WHERE session_id = id
        AND at >= coalesce((SELECT max(at) FROM states WHERE session_id = id AND at <= ?), 0)) AS changes
      FROM sessions WHERE ended_at IS NULL OR ended_at >= ?`;
    return this.db
      .all<{ data: string; changes: string }>(sql, since, since)
      .map(({ data, changes }) => ({ session: JSON.parse(data), changes: JSON.parse(changes) }));
  }

  marks(since: number): ({ sessionId: string } & Record<Mark, number>)[] {
    const counts = ['turns', 'subagents', 'failures', 'limits'].map((mark) => `sum(mark = '${mark}') AS ${mark}`);
    return this.db.all(`SELECT session_id AS sessionId, ${counts.join()} FROM marks WHERE at >= ? GROUP BY 1`, since);
  }

  tokens(since: number): ({ sessionId: string } & Tokens)[] {
    const sql = `SELECT session_id AS sessionId, sum(input) AS input, sum(output) AS output, sum(cached) AS cached
      FROM usage WHERE session_id IN (SELECT id FROM sessions WHERE ended_at IS NULL OR ended_at >= ?) AND at >= ? GROUP BY 1`;
    return this.db.all(sql, since, since);
  }

  answers(since: number): (GivenAnswer & { sessionId: string })[] {
    const sql = `SELECT '[' || coalesce(group_concat(data), '') || ']' AS data FROM (SELECT data FROM answers WHERE at >= ? ORDER BY at)`;
    return this.db.records<(GivenAnswer & { sessionId: string })[]>(sql, since)[0] ?? [];
  }

  forgetBefore(time: number): void {
    this.db.run('DELETE FROM marks WHERE at < ?', time);
    this.db.run('DELETE FROM usage WHERE at < ?', time);
    this.db.run('DELETE FROM runs WHERE ended_at < ?', time);
    this.db.run('DELETE FROM transcripts WHERE read_at < ?', time);
  }
}
