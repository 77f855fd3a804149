import { type ReactNode, useState } from 'react';
import { Code } from './Code.tsx';

export function Copyable({ text }: { text: string }): ReactNode {
  const [label, setLabel] = useState('Copy');
  const copy = (): void => {
    navigator.clipboard.writeText(text).then(
      () => setLabel('Copied'),
      () => setLabel('Could not copy'),
    );
  };
  return (
    <>
      <Code text={text} />
      {isSecureContext && (
        <button type="button" onClick={copy}>
          {label}
        </button>
      )}
    </>
  );
}
