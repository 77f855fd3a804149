import type { ReactNode } from 'react';

interface Props {
  placeholder: string;
  value: string;
  onChange(text: string): void;
}

export function ReasonBox({ placeholder, value, onChange }: Props): ReactNode {
  return (
    <textarea
      rows={1}
      dir="auto"
      aria-label={placeholder}
      aria-keyshortcuts="r"
      placeholder={placeholder}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
