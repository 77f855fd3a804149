import { type ReactNode, useState } from 'react';
import type { Risk } from '../../shared/model.ts';
import { HIDDEN_CHARACTERS, nameOfCharacter } from '../../shared/text.ts';

/** Laying out megabytes at once would freeze a phone. */
const PAGE_CHARACTERS = 50_000;

/** Text in which no character can go unseen. */
export function Revealed({ text }: { text: string }): ReactNode {
  const parts: ReactNode[] = [];
  let from = 0;
  for (const { 0: character, index } of text.matchAll(HIDDEN_CHARACTERS)) {
    parts.push(
      text.slice(from, index),
      <span key={index} className="hidden-character">
        {nameOfCharacter(character)}
      </span>,
    );
    from = index + character.length;
  }
  return [...parts, text.slice(from)];
}

export function Paged({ text, children }: { text: string; children: (shown: string) => ReactNode }): ReactNode {
  const [length, setLength] = useState(PAGE_CHARACTERS);
  return (
    <>
      {children(text.slice(0, length))}
      {text.length > length && (
        <button type="button" onClick={() => setLength(length * 3)}>
          Show more ({(text.length - length).toLocaleString()} characters left)
        </button>
      )}
    </>
  );
}

export function Code({ text, risks = [], className }: { text: string; risks?: Risk[]; className?: string }): ReactNode {
  const parts: ReactNode[] = [];
  let from = 0;
  for (const [start, end] of risks.flatMap(({ spans }) => spans).sort(([a], [b]) => a - b)) {
    if (end <= from || start >= text.length) continue;
    parts.push(
      <Revealed key={`before ${end}`} text={text.slice(from, Math.max(from, start))} />,
      <mark key={end}>
        <Revealed text={text.slice(Math.max(from, start), end)} />
      </mark>,
    );
    from = end;
  }
  return (
    <pre className={className}>
      {parts}
      <Revealed text={text.slice(from)} />
    </pre>
  );
}
