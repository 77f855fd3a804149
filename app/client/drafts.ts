import { useState } from 'react';

const STORED = 'drafts';
const KEPT_DRAFTS = 50;

const readAll = (): Record<string, unknown> => JSON.parse(localStorage.getItem(STORED) ?? '{}');

/** State that survives navigation, a reload and an update. Setting `undefined` forgets it. */
export function useDraft<Draft>(key: string, empty: Draft): [Draft, (next: Draft | undefined) => void] {
  const [draft, setDraft] = useState(() => readAll()[key] as Draft | undefined);
  const save = (next: Draft | undefined): void => {
    setDraft(next);
    const others = Object.entries(readAll()).filter(([other]) => other !== key);
    localStorage.setItem(STORED, JSON.stringify({ ...Object.fromEntries(others.slice(-KEPT_DRAFTS)), [key]: next }));
  };
  return [draft ?? empty, save];
}
