import type { ReactNode } from 'react';
import { type Live, live } from '../client/live.ts';
import { useValue, Value } from '../client/value.ts';

const news = new Value('');

function sentencesOf({ asks, sessions }: Live, before: Live): string[] {
  const known = new Set(before.asks.map(({ id }) => id));
  const wasWatching = new Set(before.sessions.filter(({ state }) => state === 'watching').map(({ id }) => id));
  const fresh = asks.filter(({ id, closed }) => !known.has(id) && !closed);
  return sessions.flatMap(({ id, project, agentLabel, state, watching }) => {
    if (state === 'watching') return wasWatching.has(id) ? [] : `${project}: ${agentLabel} is watching ${watching}.`;
    return fresh
      .filter(({ sessionId }) => sessionId === id)
      .map(({ verb, path, detail }) => `${project}: ${agentLabel} ${verb}. ${path ?? detail.slice(0, 120)}`);
  });
}

let before = live.current;
live.subscribe(() => {
  const sentences = before.machine ? sentencesOf(live.current, before) : [];
  before = live.current;
  if (sentences.length > 0) news.set(sentences.join(' '));
});

/** Tells a screen reader of new asks, and of what a session has gone on to watch. */
export function Announcer(): ReactNode {
  return (
    <div className="unseen" role="log" aria-label="News">
      {useValue(news)}
    </div>
  );
}
