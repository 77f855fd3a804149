import type { ReactNode } from 'react';

export function Checks(): ReactNode {
  return null;
}
