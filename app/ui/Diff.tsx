import type { ReactNode } from 'react';
import { Revealed } from './Code.tsx';
import './diff.css';

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

export default function Diff({ text }: { text: string }): ReactNode {
  return (
    <pre className="diff">
      {text.split(/\r?\n/).map((line, number) => (
        <span key={number} className={KINDS[line.charAt(0)]}>
          <Revealed text={line || ' '} />
        </span>
      ))}
    </pre>
  );
}
